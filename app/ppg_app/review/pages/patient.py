"""Registering, editing, exporting and deleting a patient."""

from io import BytesIO

import streamlit as st

from ppg_app import typed
from ppg_app.archive import export
from ppg_app.archive.records import LONGEST_NAME, LONGEST_NOTES, ClashError, Patient
from ppg_app.archive.store import Archive, now_utc, open_archive
from ppg_app.review.pages import deletion
from ppg_app.review.pages.context import AppContext, download_name, errors_shown, go_to
from ppg_app.unet.clinical import VARIABLES

_NOBODY = Patient("", "", "", {})


def _form_key(patient: Patient) -> str:
    """It changes with each save, so that the form starts again from what is stored."""
    return f"form-{patient.key}-{st.session_state.get('saves', 0)}"


def _form(patient: Patient, action: str) -> Patient | None:
    """Raises SettingError for a number that cannot be read."""
    key, entered = _form_key(patient), {}
    with st.form(key, enter_to_submit=False):
        left, right = st.columns(2)
        patient_id = left.text_input("Patient id", patient.patient_id, LONGEST_NAME, f"{key}-id")
        name = right.text_input("Name", patient.name, LONGEST_NAME, f"{key}-name")
        st.caption("Only the id is needed. Clinical variables serve to find similar patients.")
        columns = st.columns(4)
        for place, (own, variable) in enumerate(VARIABLES.items()):
            column, value = columns[place % len(columns)], patient.variables.get(own)
            if choices := variable.choices:
                index = 0 if value is None else round(value) + 1
                chosen = column.selectbox(
                    variable.label, ["unknown", *choices], index, key=key + own
                )
                entered[own] = str(choices.index(chosen)) if chosen in choices else ""
            else:
                shown = "" if value is None else f"{value:.12g}"
                entered[own] = column.text_input(
                    variable.label, shown, 20, key + own, placeholder="unknown"
                )
        notes = st.text_area("Notes", patient.notes, max_chars=LONGEST_NOTES, key=f"{key}-notes")
        if not st.form_submit_button(action, type="primary"):
            return None
    numbers = {own: typed.number(VARIABLES[own].label, text) for own, text in entered.items()}
    known = {own: value for own, value in numbers.items() if value is not None}
    return Patient(patient_id, name, notes, known, patient.key)


def _start_afresh() -> None:
    st.session_state["saves"] = st.session_state.get("saves", 0) + 1


def register(archive: Archive) -> None:
    st.subheader("Register a patient")
    with errors_shown():
        if entered := _form(_NOBODY, "Register"):
            saved = archive.save_patient(entered)
            _start_afresh()
            go_to(patient=saved.key, page="Add a recording")


def _edit(archive: Archive, stored: Patient) -> None:
    """Another tab may save while this form is open, so it remembers what it was filled in from."""
    key = _form_key(stored)
    if f"{key}-id" not in st.session_state:
        st.session_state[f"{key}-shown"] = st.session_state[f"{key}-seen"] = stored
    shown, seen = st.session_state[f"{key}-shown"], st.session_state[f"{key}-seen"]
    if (entered := _form(shown, "Save")) is None:
        return
    try:
        archive.save_patient(entered.merged(shown, seen, prefer_own=True), before=seen)
    except ClashError:  # it is shown once, and saving again puts this form's text in its place
        st.session_state[f"{key}-seen"] = stored
        raise
    _start_afresh()
    go_to("Saved.", patient=stored.key)


def show(app: AppContext, archive: Archive, patient: Patient) -> None:
    def zipped() -> bytes:
        with open_archive(app.archive_file) as own:  # this runs on another thread
            export.write(own, patient, file := BytesIO())
        return file.getvalue()

    with st.container(), errors_shown():
        _edit(archive, patient)
    left, right = st.columns(2)
    name = download_name(patient, now_utc(), ".zip")
    left.download_button("Export everything", zipped, name, on_click="ignore")
    if right.button("Delete this patient"):
        deletion.confirm(app, patient, patient.title)
