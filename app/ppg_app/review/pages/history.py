"""A patient's recordings and reports over time."""

import streamlit as st

from ppg_app import wording
from ppg_app.archive.records import Patient, Recording, StoredReport
from ppg_app.archive.store import Archive
from ppg_app.reports import diagnosis
from ppg_app.review.pages import deletion
from ppg_app.review.pages.context import AppContext, download_name, go_to


def title(recording: Recording) -> str:
    return f"{recording.key}. {recording.name}, added {recording.added_utc} UTC"


def summary(recording: Recording) -> str:
    length = wording.duration(recording.duration_s)
    if recording.origin == "simulated":
        length += " of simulated signal"
    if not recording.rhythms_s:
        return f"{length}, with no rhythm label."
    labelled = wording.share(sum(recording.rhythms_s.values()) / recording.duration_s)
    return f"{length}, of which {labelled} has a label: {wording.shares(recording.rhythms_s)}."


def show_report(archive: Archive, patient: Patient, report: StoredReport) -> None:
    html = archive.report_html(report)
    name = download_name(patient, report.made_utc, f"-report-{report.key}.html")
    st.download_button("Download to print", html, name, on_click="ignore", key=f"get-{report.key}")
    st.iframe(html, height=900)


def show(app: AppContext, archive: Archive, patient: Patient) -> None:
    if not (recordings := archive.recordings(patient)):
        st.info("This patient has no recording yet.")
    for recording in recordings:
        with st.container(border=True, key=f"box-{recording.key}"):
            episodes = archive.episodes(recording)
            worst = diagnosis.ranked(archive.details(recording).findings, episodes)[:1]
            count = wording.counted(len(episodes), "episode")
            lines = [
                title(recording),
                *(each.text for each in worst),
                f"{summary(recording)} {count}.",
            ]
            st.text("\n".join(lines))
            reports = {
                f"{each.key}. {each.subject}, made {each.made_utc} UTC": each
                for each in archive.reports(recording)
            }
            with st.container(horizontal=True):
                if st.button("Review", key=f"open-{recording.key}"):
                    go_to(page="Recordings", **{f"recording-{patient.key}": recording.key})
                if st.button("Delete this recording", key=f"drop-{recording.key}"):
                    deletion.confirm(app, recording, title(recording))
            label, key = wording.counted(len(reports), "report"), f"reports-{recording.key}"
            if reports and (chosen := st.selectbox(label, reports, None, key=key)):
                show_report(archive, patient, reports[chosen])
