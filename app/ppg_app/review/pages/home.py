"""The frame: who is being looked at, and which page."""

import streamlit as st

from ppg_app import demo
from ppg_app.archive.analysis import Analysis
from ppg_app.archive.records import Patient
from ppg_app.archive.store import Archive, open_archive
from ppg_app.review.pages import history, patient, recording, upload
from ppg_app.review.pages.context import AppContext, errors_shown, go_to

_PAGES = {
    "Recordings": recording.show,
    "Add a recording": upload.show,
    "History": history.show,
    "Patient": patient.show,
}
_EXAMPLE = Patient("Example", "a simulated patient", "", {})


def _open_example(app: AppContext, archive: Archive) -> None:
    """It never lands in a real patient's record, even one with the same id."""
    everyone = archive.patients()
    example = next((each for each in everyone if each.name == _EXAMPLE.name), None)
    if example is None:
        patient_id, taken = _EXAMPLE.patient_id, {each.patient_id for each in everyone}
        while patient_id in taken:
            patient_id += "*"
        example = archive.save_patient(_EXAMPLE._replace(patient_id=patient_id))
    if not archive.recordings(example):
        archive.add_recording(example, Analysis("Simulated", demo.source(), app.model))
    go_to(patient=example.key, page="Recordings")


def show(app: AppContext) -> None:
    st.set_page_config("PPG review", layout="wide")
    st.session_state.update(st.session_state.pop("choices", {}))
    with errors_shown(), open_archive(app.archive_file) as archive:
        everyone = {each.key: each for each in archive.patients()}
        names = {key: each.title for key, each in everyone.items()}
        with st.sidebar:
            st.title("PPG review")
            key = st.selectbox(
                "Patient", names, None, names.__getitem__, key="patient", placeholder="Choose one"
            )
            if st.button("Register a patient", width="stretch"):
                go_to(patient=None)
            if st.button("Try the simulated example", width="stretch"):
                _open_example(app, archive)
            st.caption("Assistive only. An ECG must confirm any rhythm.")
        if key is None:
            patient.register(archive)
            return
        st.text(names[key])
        page = st.radio("Page", _PAGES, key="page", horizontal=True, label_visibility="collapsed")
        _PAGES[page](app, archive, everyone[key])
