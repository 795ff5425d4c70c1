"""Saved recordings, read in pieces."""

import os
from pathlib import Path

from ppg_signals.files.channels import choose_channel
from ppg_signals.files.delimited import DelimitedText
from ppg_signals.files.source import Reader, RecordingError, Source
from ppg_signals.files.wfdb_record import WfdbRecord

__all__ = ["RecordingError", "Source", "open_recording"]


def _reader(path: Path) -> Reader:
    record = path.with_suffix("") if path.suffix.lower() in (".hea", ".dat") else path
    if path.suffix.lower() == ".hea" or (
        (record != path or not path.is_file()) and Path(f"{record}.hea").is_file()
    ):
        return WfdbRecord(record)
    return DelimitedText(path)


def open_recording(
    path: str | os.PathLike[str], *, column: str | None = None, rate_hz: float | None = None
) -> Source:
    """Find the PPG in a file. Raises RecordingError, which says what to change, or OSError.

    Args:
        column: a name, in any letter case, or a position from 1.
        rate_hz: for a file that does not tell its rate. It must agree with one that does.
    """
    reader = _reader(Path(path))
    return reader.open(choose_channel(reader, column), rate_hz)
