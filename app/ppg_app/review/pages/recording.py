"""One recording: its vital signs, its episodes on the waveform, and making a report."""

from collections.abc import Sequence

import streamlit as st

from ppg_app import wording
from ppg_app.archive.records import Patient, Recording, StoredEpisode
from ppg_app.archive.store import Archive, open_archive
from ppg_app.reports import excerpt, figures, similarity
from ppg_app.reports.evidence import Context
from ppg_app.review.pages import history
from ppg_app.review.pages.context import AppContext, errors_shown, go_to
from ppg_app.wording import clock

_STEP_S = 20


def _describe(episode: StoredEpisode) -> str:
    length = wording.duration(episode.end_s - episode.start_s)
    confidence = wording.share(episode.confidence)
    return f"{episode.number}. From {clock(episode.start_s)}, {length}, confidence {confidence}"


def _choose(recording: Recording, episodes: Sequence[StoredEpisode]) -> StoredEpisode | None:
    if not episodes:
        labelled = bool(recording.rhythms_s)
        st.info("No abnormal episode was found." if labelled else "No rhythm could be named.")
        return None
    by_rhythm: dict[str, list[StoredEpisode]] = {}
    for episode in episodes:
        by_rhythm.setdefault(episode.rhythm, []).append(episode)

    def counted(rhythm: str) -> str:
        count = wording.counted(len(by_rhythm[rhythm]), "episode")
        return f"{wording.name(rhythm).capitalize()}, {count}"

    left, right = st.columns(2)
    rhythm = left.selectbox("Rhythm", by_rhythm, 0, counted, key=f"rhythm-{recording.key}")
    key = f"episode-{recording.key}-{rhythm}"
    return right.selectbox("Episode", by_rhythm[rhythm], 0, _describe, key=key)


def _scroller(recording: Recording, episode: StoredEpisode | None) -> int:
    last_s, key = recording.duration_s - excerpt.LENGTH_S, f"start-{recording.key}-{episode}"
    if last_s <= 0:
        return 0
    st.session_state.setdefault(key, min(excerpt.start_for(episode), last_s) if episode else 0)

    def move(by_s: int) -> None:
        st.session_state[key] = min(max(st.session_state[key] + by_s, 0), last_s)

    back, middle, onward = st.columns([1, 7, 1], vertical_alignment="bottom")
    back.button("Earlier", on_click=move, args=(-_STEP_S,), width="stretch")
    onward.button("Later", on_click=move, args=(_STEP_S,), width="stretch")
    return int(middle.slider("Seconds from the start", 0, last_s, key=key))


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
            saved = archive.add_report(recording, made.subject, made.html)
        history.show_report(archive, saved)


@st.fragment
def _closer_look(app: AppContext, patient: Patient, recording: Recording) -> None:
    """This is a fragment, so scrolling redraws only this part of the page."""
    with errors_shown(), open_archive(app.archive_file) as archive:
        if recording not in archive.recordings(patient):  # another tab has deleted it
            go_to()
        episodes = archive.episodes(recording)
        st.subheader("Episodes")
        episode = _choose(recording, episodes)
        picture = st.empty()
        shown = excerpt.read(archive, recording, _scroller(recording, episode), app.reporter.unet)
        picture.image(figures.waveform(shown, episodes), width="stretch")
        _report(app, archive, patient, recording, episode)


def show(app: AppContext, archive: Archive, patient: Patient) -> None:
    recordings = {each.key: each for each in archive.recordings(patient)}
    if not recordings:
        st.info("This patient has no recording yet.")
        if st.button("Add one"):
            go_to(page="Add a recording")
        return
    names = {key: history.title(each) for key, each in recordings.items()}
    key = st.selectbox("Recording", names, 0, names.__getitem__, key=f"recording-{patient.key}")
    recording = recordings[key]
    st.text(history.summary(recording))
    overview = figures.overview(archive.vitals(recording), archive.episodes(recording))
    st.image(overview, width="stretch")
    _closer_look(app, patient, recording)
