"""Asking before a patient or a recording is deleted."""

import streamlit as st

from ppg_app.archive.records import Patient, Recording
from ppg_app.archive.store import open_archive
from ppg_app.review.pages.context import AppContext, errors_shown, go_to

_WHAT_STAYS = (
    "Reports already made for other patients stay as they are. Where this one was among their "
    "similar patients, they keep its share of each rhythm, with no name or id."
)


@st.dialog("Delete for good?")
def confirm(app: AppContext, what: Patient | Recording, name: str) -> None:
    is_patient = isinstance(what, Patient)
    kind = "patient" if is_patient else "recording"
    st.text(f"The {kind} {name}")
    goes = "Every recording and report goes too." if is_patient else "Its reports go too."
    st.write(f"{goes} This cannot be undone.")
    st.caption(_WHAT_STAYS)
    if st.button("Delete for good", key=f"delete-{kind}-{what.key}", type="primary"):
        with errors_shown(), open_archive(app.archive_file) as archive:
            archive.delete(what)
            go_to(f"Deleted the {kind} {name}.", **({"patient": None} if is_patient else {}))
