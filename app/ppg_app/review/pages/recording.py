"""One recording: its findings and main numbers, its waveform, and making a report."""

import numpy as np
import streamlit as st

from ppg_app import wording
from ppg_app.archive.records import Patient, Recording, StoredEpisode
from ppg_app.archive.store import Archive, open_archive
from ppg_app.reports import diagnosis, excerpt, figures, similarity
from ppg_app.reports.evidence import Context
from ppg_app.review.pages import history
from ppg_app.review.pages.context import AppContext, errors_shown, go_to, in_address, put_in_address
from ppg_app.review.pages.scroller import Scroller
from ppg_sdk import Priority

_MEDIANS = {
    "Median, bpm": "heart_rate_bpm",
    "Breaths a minute": "respiratory_rate_bpm",
    "RMSSD, ms": "rmssd_ms",
}


def _overview(archive: Archive, recording: Recording) -> None:
    details, episodes = archive.details(recording), archive.episodes(recording)
    findings, vitals = details.findings, archive.vitals(recording)
    read_as = f"Read as: {wording.how_read(recording.rate_hz, details.settings)}."
    if started := wording.moment(details.settings.get("started")):
        read_as += f" Started {started}."
    st.text(f"{history.summary(recording)}\n{read_as}")
    with st.container(border=True):
        if any(each.priority is Priority.HIGH for each in diagnosis.ranked(findings, episodes)):
            st.error("This recording has urgent findings.")
        st.text("\n".join(diagnosis.sentences(recording, details, episodes)))

    numbers = {}
    for label, name in _MEDIANS.items():
        given = vitals[name][np.isfinite(vitals[name])]
        numbers[label] = f"{np.median(given):.0f}" if len(given) else "-"
    for label, rate in ("Lowest, bpm", findings.slowest), ("Highest, bpm", findings.fastest):
        numbers[label] = f"{rate.value:.0f}" if rate else "-"
    numbers["Time with a rate"] = wording.share(findings.rated_s / recording.duration_s)
    for column, (label, value) in zip(st.columns(len(numbers)), numbers.items(), strict=True):
        column.metric(label, value)
    st.image(figures.overview(vitals, episodes, findings), width="stretch")


def _report(
    app: AppContext,
    archive: Archive,
    patient: Patient,
    recording: Recording,
    episode: StoredEpisode | None,
) -> None:
    st.subheader("Report")
    reporter = app.reporter
    with st.container(horizontal=True, vertical_alignment="center"):
        wanted = st.button("Make a report", type="primary")
        one_episode = episode is not None and st.checkbox("This episode alone")
        waveform_only = st.checkbox(
            "Waveform only", help="No patient, similar patients or guidelines."
        )
    if reporter.narrator:
        st.text(f"The evidence and plot go to {reporter.narrator.host}, with no name or id.")
    if wanted:
        with st.spinner("Writing the report"):
            context = None
            if not waveform_only:
                alike = similarity.neighbours(archive, patient, reporter.unet)
                context = Context(patient, alike, reporter.notes)
            made = reporter.make(archive, recording, episode if one_episode else None, context)
            put_in_address("report", archive.add_report(recording, made.subject, made.html).key)
    for report in archive.reports(recording):
        if report.key == in_address("report"):
            history.show_report(archive, patient, report)


@st.fragment
def _closer_look(app: AppContext, patient: Patient, recording: Recording) -> None:
    """This is a fragment, so scrolling redraws only this part of the page."""
    with errors_shown(), open_archive(app.archive_file) as archive:
        if recording not in archive.recordings(patient):  # another tab has deleted it
            go_to()
        details, episodes = archive.details(recording), archive.episodes(recording)
        st.subheader("Waveform")
        scroller = Scroller(recording, details, episodes)
        scroller.jumps()
        episode = scroller.episode()
        picture = st.empty()
        shown = excerpt.read(archive, recording, scroller.start_s(), app.reporter.unet)
        picture.image(figures.waveform(shown, episodes, details.findings), width="stretch")
        _report(app, archive, patient, recording, episode)


def show(app: AppContext, archive: Archive, patient: Patient) -> None:
    recordings = {each.key: each for each in archive.recordings(patient)}
    if not recordings:
        st.info("This patient has no recording yet.")
        if st.button("Add one"):
            go_to(page="Add a recording")
        return
    names = {key: history.title(each) for key, each in recordings.items()}
    if st.session_state.get(widget := f"recording-{patient.key}") not in names:
        remembered = in_address("recording")
        st.session_state[widget] = remembered if remembered in names else next(iter(names))
    key = st.selectbox("Recording", names, format_func=names.__getitem__, key=widget)
    put_in_address("recording", key)
    _overview(archive, recordings[key])
    _closer_look(app, patient, recordings[key])
