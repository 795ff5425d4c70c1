"""The frame: who is being looked at, and which page."""

import streamlit as st

from ppg_analysis.steps import Options
from ppg_app import demo
from ppg_app.archive.analysis import Analysis
from ppg_app.archive.records import Patient
from ppg_app.archive.store import Archive, open_archive
from ppg_app.review.pages import history, patient, recording, upload
from ppg_app.review.pages.context import AppContext, errors_shown, go_to, in_address, put_in_address

_PAGES = {
    "Recordings": recording.show,
    "Add a recording": upload.show,
    "History": history.show,
    "Patient": patient.show,
}
_EXAMPLE = Patient("Example", "a simulated patient", "", {})


def _open_example(app: AppContext, archive: Archive) -> None:
    """It never lands in a real patient's record, even one with the same id."""
    example = next((each for each in archive.patients() if each.name == _EXAMPLE.name), None)
    if example is None:
        patient_id = _EXAMPLE.patient_id
        while archive.patient_with_id(patient_id):
            patient_id += "*"
        example = archive.save_patient(_EXAMPLE._replace(patient_id=patient_id))
    simulated = next((r for r in archive.recordings(example) if r.origin == "simulated"), None)
    if simulated is None:
        analysis = Analysis("Simulated", demo.source(), Options(model=app.model))
        simulated = archive.add_recording(example, analysis)
    go_to(patient=example.key, page="Recordings", **{f"recording-{example.key}": simulated.key})


def _take_up_the_address() -> None:
    """After a reload, which starts a new session."""
    key, pages = in_address("patient"), list(_PAGES)
    st.session_state["patient"] = key
    st.session_state["page"] = pages[(in_address("page") or 0) % len(pages)]
    st.session_state[f"recording-{key}"] = in_address("recording")


def show(app: AppContext) -> None:
    st.set_page_config("PPG review", layout="wide")
    if "patient" not in st.session_state:
        _take_up_the_address()
    st.session_state.update(st.session_state.pop("choices", {}))
    with errors_shown(), open_archive(app.archive_file) as archive:
        everyone = {each.key: each for each in archive.patients()}
        names = {key: each.title for key, each in everyone.items()}
        if st.session_state["patient"] not in names:
            st.session_state["patient"] = None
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
        put_in_address("patient", key)
        with st.container():  # it is always there, so that nothing below it moves
            if notice := st.session_state.pop("notice", None):
                st.text(notice)
        if key is None:
            patient.register(archive)
            return
        st.text(names[key])
        page = st.radio("Page", _PAGES, key="page", horizontal=True, label_visibility="collapsed")
        put_in_address("page", list(_PAGES).index(page))
        _PAGES[page](app, archive, everyone[key])
