"""Registering, editing, exporting and deleting a patient."""

from io import BytesIO

import streamlit as st

from ppg_app.archive import export
from ppg_app.archive.records import LONGEST_NAME, LONGEST_NOTES, Patient
from ppg_app.archive.store import Archive, open_archive
from ppg_app.review.pages.context import AppContext, errors_shown, go_to
from ppg_app.unet.clinical import VARIABLES


def _form(patient: Patient, action: str) -> Patient | None:
    known: dict[str, float] = {}
    with st.form(f"patient-{patient.key}", enter_to_submit=False):
        left, right = st.columns(2)
        patient_id = left.text_input("Patient id", patient.patient_id, LONGEST_NAME)
        name = right.text_input("Name", patient.name, LONGEST_NAME)
        st.caption("Only the id is needed. Clinical variables serve to find similar patients.")
        columns = st.columns(4)
        for place, (key, variable) in enumerate(VARIABLES.items()):
            column, value = columns[place % len(columns)], patient.variables.get(key)
            if choices := variable.choices:
                index = 0 if value is None else round(value) + 1
                chosen = column.selectbox(variable.label, ["unknown", *choices], index)
                value = choices.index(chosen) if chosen in choices else None
            else:
                shown = None if value is None else float(value)
                value = column.number_input(variable.label, value=shown, step=1.0, format="%g")
            if value is not None:
                known[key] = value
        notes = st.text_area("Notes", patient.notes, max_chars=LONGEST_NOTES)
        submitted = st.form_submit_button(action, type="primary")
    return Patient(patient_id, name, notes, known, patient.key) if submitted else None


def register(archive: Archive) -> None:
    st.subheader("Register a patient")
    if entered := _form(Patient("", "", "", {}), "Register"):
        with errors_shown():
            go_to(patient=archive.save_patient(entered).key, page="Add a recording")


def show(app: AppContext, archive: Archive, patient: Patient) -> None:
    def zipped() -> bytes:
        with open_archive(app.archive_file) as own:  # this runs on another thread
            export.write(own, patient, file := BytesIO())
        return file.getvalue()

    if entered := _form(patient, "Save"):
        with errors_shown():
            archive.save_patient(entered)
            st.toast("Saved.")
            go_to(patient=patient.key)
    left, right = st.columns(2)
    left.download_button(
        "Export everything", zipped, f"patient-{patient.key}.zip", on_click="ignore"
    )
    with right.popover("Delete this patient"):
        st.write("Every recording and report goes too. This cannot be undone.")
        if st.button("Delete for good", key=f"delete-{patient.key}", type="primary"):
            archive.delete(patient)
            go_to(patient=None)
