"""Adding a recording to a patient."""

import re
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from ppg_analysis.steps import Options, open_file
from ppg_app import typed
from ppg_app.archive.analysis import LONGEST_DAYS, Analysis
from ppg_app.archive.records import Patient
from ppg_app.archive.store import Archive
from ppg_app.review.pages.context import AppContext, go_to, show_error
from ppg_sdk import PpgError
from ppg_sdk.stream import Polarity
from ppg_signals.files import RecordingError

_FIELDS = {
    r"--rate( HZ)?": "the Sample rate field",
    r"--column( NAME)?": "the Column field",
    r"--acceleration": "the Acceleration field",
    r"--cuff": "a cuff reading",
    r"give --decimal , or --delimiter ,|give --delimiter": "name the columns in a first line",
}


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
    elif tables := [file for file in files if "physio.tsv" in file.name and len(files) <= 2]:
        return tables[0]
    elif len(files) > 1 and any(file.suffix.lower() == ".dat" for file in files):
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
        "Delimited text, EDF, Parquet, .npy, .mat, .vital, a file from `ppg live --record`, or all "
        f"the files of a WFDB or BIDS recording. Up to {LONGEST_DAYS} days."
    )
    # What was typed for one recording must not reach the next, or another patient's.
    key = f"upload-{patient.key}-{st.session_state.get('uploads', 0)}"
    uploads = st.file_uploader("Recording", accept_multiple_files=True, key=key)
    left, middle, right = st.columns(3)
    rate = left.text_input("Sample rate, Hz", key=f"{key}-rate", placeholder="If the file lacks it")
    column = middle.text_input("Column", key=f"{key}-column", placeholder="If it is not found")
    polarities: list[Polarity] = ["auto", "upright", "inverted"]
    polarity = right.selectbox("Polarity", polarities, key=f"{key}-polarity")
    left, right = st.columns(2)
    axes = left.text_input(
        "Acceleration", key=f"{key}-axes", placeholder="X,Y,Z if not found; or none"
    )
    cuffs = right.text_input(
        "Cuff readings", key=f"{key}-cuffs", placeholder="5:00=128/82, 20:00=130/85"
    )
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
            options = Options(
                typed.number("Sample rate", rate),
                column.strip() or None,
                acceleration=axes.strip() or None,
                polarity=polarity,
                model=app.model,
                cuffs=[typed.timed_cuff(each) for each in re.split("[,;]", cuffs) if each.strip()],
            )
            analysis = Analysis(file.name, open_file(file, options), options)
            added = archive.add_recording(patient, analysis, on_progress)
        except (RecordingError, PpgError, OSError) as error:
            bar.empty()
            show_error(_explained(error, folder))
            return
    st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1
    go_to(page="Recordings", **{f"recording-{patient.key}": added.key})
