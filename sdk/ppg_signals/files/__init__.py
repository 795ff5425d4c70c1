"""Saved recordings, read in pieces."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ppg_signals.files.acceleration import chosen_axes, pieces_with_acceleration, with_axes
from ppg_signals.files.arrays import read_mat, read_npy
from ppg_signals.files.channels import PulseFinder, choose_channel
from ppg_signals.files.columns import ColumnReader
from ppg_signals.files.delimited import DelimitedText
from ppg_signals.files.edf import Edf
from ppg_signals.files.source import Reader, RecordingError, Source
from ppg_signals.files.vital import Vital
from ppg_signals.files.wfdb_record import WfdbRecord

__all__ = ["RecordingError", "Source", "open_recording", "pieces_with_acceleration"]

_READERS: dict[str, Callable[[Path], Reader]] = {
    ".bdf": Edf,
    ".edf": Edf,
    ".hea": lambda path: WfdbRecord(path.with_suffix("")),
    ".mat": lambda path: ColumnReader(read_mat(path)),
    ".npy": lambda path: ColumnReader(read_npy(path)),
    ".vital": Vital,
}


def _reader(path: Path) -> Reader:
    header = path.with_suffix(".hea") if path.suffix == ".dat" else Path(f"{path}.hea")
    if header.is_file() and (path.suffix == ".dat" or not path.is_file()):
        path = header
    if path.exists() and not path.is_file():  # a pipe cannot be read twice
        raise RecordingError(
            "it is not a plain file: name a saved one, or use `ppg live` for a port"
        )
    if read := _READERS.get(path.suffix.lower()):
        return read(path)
    return ColumnReader(DelimitedText(path))


def open_recording(
    path: str | os.PathLike[str],
    *,
    column: str | None = None,
    rate_hz: float | None = None,
    find_pulse: PulseFinder | None = None,
    acceleration: str | None = None,
) -> Source:
    """Find the PPG in a file. Raises RecordingError, which says what to change, or OSError.

    Args:
        column: a name, in any letter case, or a position from 1.
        rate_hz: for a file that does not tell its rate. It must agree with one that does.
        find_pulse: `ppg_sdk.find_pulse`, to choose among columns whose names do not settle it.
        acceleration: three columns, as "X,Y,Z" or "X,Y,Z,UNIT", or "none". By default they are
            found by name.
    """
    reader = _reader(Path(path))
    axes, unit = chosen_axes(reader, acceleration)
    place = choose_channel(reader, column, rate_hz, find_pulse, axes)
    source = reader.open(place, rate_hz)
    if not axes:
        return source
    try:
        if place in axes:
            raise RecordingError(f"column '{source.column}' cannot be the PPG and acceleration too")
        return with_axes(reader, source, axes, unit)
    except RecordingError as error:
        if acceleration is not None:
            raise
        return replace(source, unused_acceleration=str(error))
