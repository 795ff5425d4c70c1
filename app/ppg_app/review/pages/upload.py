"""Adding a recording to a patient."""

import re
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from ppg_app.archive.analysis import LONGEST_DAYS, analysis_of
from ppg_app.archive.records import Patient
from ppg_app.archive.store import Archive
from ppg_app.review.pages.context import AppContext, go_to, show_error
from ppg_sdk import PpgError
from ppg_signals.files import RecordingError

_FIELDS = {r"--rate( HZ)?": "the Sample rate field", r"--column( NAME)?": "the Column field"}


def _saved(uploads: Sequence[UploadedFile], folder: Path) -> Path:
    """Saves them, and returns the one to open. Of a WFDB record's headers, that is the shortest."""
    files = [folder / PureWindowsPath(upload.name).name for upload in uploads]
    for file, upload in zip(files, uploads, strict=True):
        file.write_bytes(upload.getbuffer())
    if headers := [file for file in files if file.suffix.lower() == ".hea"]:
        first = min(headers, key=lambda file: len(file.name))
        listed = first.read_text(errors="replace").split()
        if all(each == first or each.stem in listed for each in headers):
            return first
    elif any(file.suffix.lower() == ".dat" for file in files[1:]):
        raise RecordingError("a WFDB record needs its .hea file too")
    elif len(files) == 1:
        return files[0]
    raise RecordingError("add one recording at a time")


def _explained(error: Exception, folder: str) -> str:
    message = str(error).replace(f"{folder}/", "")
    if isinstance(error, FileNotFoundError):
        message = f"the file {Path(error.filename or '').name} is needed too"
    for option, field in _FIELDS.items():
        message = re.sub(option, field, message)
    return f"cannot add the recording: {message}"


def show(app: AppContext, archive: Archive, patient: Patient) -> None:
    st.caption(
        "Delimited text, EDF, .npy, .mat, .vital, a file from `ppg live --record`, or all the "
        f"files of a WFDB record. Up to {LONGEST_DAYS} days."
    )
    uploads = st.file_uploader("Recording", accept_multiple_files=True, key=f"files-{patient.key}")
    left, right = st.columns(2)
    rate_hz = left.number_input("Sample rate, Hz", value=None, placeholder="If the file lacks it")
    column = right.text_input("Column", placeholder="If it is not found")
    if not st.button("Analyse", type="primary", disabled=not uploads):
        return
    bar = st.progress(0, "Analysing")
    shown_percent = 0

    def on_progress(share_read: float) -> None:
        nonlocal shown_percent
        if (percent := min(int(100 * share_read), 100)) > shown_percent:
            bar.progress(percent, "Analysing. Leaving this page stops it.")
            shown_percent = percent

    with TemporaryDirectory() as folder:
        try:
            file = _saved(uploads, Path(folder))
            analysis = analysis_of(file, column.strip() or None, rate_hz, app.model)
            added = archive.add_recording(patient, analysis, on_progress)
        except (RecordingError, PpgError, OSError) as error:
            bar.empty()
            show_error(_explained(error, folder))
            return
    go_to(page="Recordings", **{f"recording-{patient.key}": added.key})
