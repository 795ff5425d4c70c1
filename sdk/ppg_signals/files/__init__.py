"""Saved recordings, read in pieces."""

import math
import os
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from ppg_signals.files import bids
from ppg_signals.files.arrays import read_npy
from ppg_signals.files.channels import PulseFinder, choose_channel, named_column
from ppg_signals.files.columns import ColumnReader
from ppg_signals.files.companions import Piece, all_channels, find_axes, opened_beside, with_axes
from ppg_signals.files.delimited import DelimitedText
from ppg_signals.files.edf import Edf
from ppg_signals.files.matlab import read_mat
from ppg_signals.files.packed_text import read_packed
from ppg_signals.files.parquet import Parquet
from ppg_signals.files.source import Reader, RecordingError, Source, through
from ppg_signals.files.spooling import Spool
from ppg_signals.files.vital import Vital
from ppg_signals.files.wfdb_record import WfdbRecord
from ppg_signals.names import named_lights
from ppg_signals.timing import filtered_down

__all__ = [
    "Piece",
    "RecordingError",
    "Source",
    "all_channels",
    "main_file",
    "open_recording",
    "source_of",
]

_READERS: dict[str, Callable[[Path], Reader]] = {
    ".bdf": Edf,
    ".edf": Edf,
    ".hea": lambda path: WfdbRecord(path.with_suffix("")),
    ".mat": lambda path: ColumnReader(read_mat(path)),
    ".npy": lambda path: ColumnReader(read_npy(path)),
    ".parquet": lambda path: ColumnReader(Parquet(path)),
    ".vital": Vital,
}
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_SLOWEST_HZ, _FASTEST_HZ, _FASTEST_FILTERED_HZ = 20, 1000, 200_000
_FILTERED_TO_HZ = 500  # or a little less


def main_file(path: Path) -> Path:
    """Of a recording that is several files: WFDB's header, or BIDS's table."""
    header = path.with_suffix(".hea") if path.suffix == ".dat" else Path(f"{path}.hea")
    if header.is_file() and (path.suffix == ".dat" or not path.is_file()):
        return header
    return bids.table_of(path) if path.name.endswith("physio.json") else path


def _text_reader(path: Path, delimiter: str | None, decimal: str | None) -> Reader:
    delimiter = delimiter and _DELIMITER_NAMES.get(delimiter.casefold(), delimiter)
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise RecordingError(f"--delimiter is one character, tab or space, not '{delimiter}'")
    if decimal not in (None, ".", ","):
        raise RecordingError(f"--decimal is . or , and not '{decimal}'")
    if path.name.endswith(("physio.tsv", "physio.tsv.gz")):
        return ColumnReader(bids.read_bids(path))
    try:
        return ColumnReader(read_packed(path, decimal) or DelimitedText(path, delimiter, decimal))
    except RecordingError as error:
        if path.suffix == ".dat" and re.search("no (column holds )?numbers", str(error)):
            raise RecordingError(f"it needs its header, {path.stem}.hea, beside it") from error
        raise


def _reader(path: Path, delimiter: str | None, decimal: str | None) -> Reader:
    if path.is_dir():
        raise RecordingError("it is a folder: name the files in it")
    if path.is_char_device():
        raise RecordingError("it is a device: name a saved file, or use `ppg live` for a port")
    is_packed = path.suffix.lower() == ".gz" and Path(path.stem).suffix.lower() in _READERS
    if is_packed or path.is_fifo():
        with path.open("rb") as stream:
            spool = Spool(stream)
        reader = _reader(spool.path, delimiter, decimal)
        vars(reader)["spool"] = spool  # so that the copy lasts as long as its reader
        return reader
    if read := _READERS.get(path.suffix.lower()):
        return read(path)
    return _text_reader(path, delimiter, decimal)


def _within_limits(source: Source) -> Source:
    """A rate that no stream takes is filtered down to one that it does."""
    if source.rate_hz <= _FASTEST_HZ:
        return source
    if source.rate_hz > _FASTEST_FILTERED_HZ:
        raise RecordingError(
            f"its rate is {source.rate_hz:,.0f} Hz, {source.rate_origin}, and "
            f"{_FASTEST_FILTERED_HZ:,} is the limit: if that is wrong, give --rate HZ"
        )
    factor = math.ceil(source.rate_hz / _FILTERED_TO_HZ)
    return replace(
        source,
        rate_hz=source.rate_hz / factor,
        rate_origin=f"filtered down from {source.rate_hz:g} Hz, {source.rate_origin}",
        pieces=lambda: through(partial(filtered_down, factor=factor), source.pieces()),
    )


def _lights(reader: Reader, column: str | None, red: str | bool) -> tuple[int | None, int | None]:
    """The places of the PPG and of its red light, as far as the user or the names say."""
    place = None if column is None else named_column(reader, column)
    if isinstance(red, str):
        return place, named_column(reader, red)
    if not red:
        return place, None
    lights = named_lights(reader.names)
    if lights is None or place not in (None, lights[0]):
        raise RecordingError("SpO2 needs both raw lights: name them with --column and --red")
    return lights


def source_of(
    reader: Reader,
    *,
    column: str | None = None,
    rate_hz: float | None = None,
    find_pulse: PulseFinder | None = None,
    acceleration: str | None = None,
    red: str | bool = False,
) -> Source:
    """The PPG among a reader's columns. The keywords are those of `open_recording`."""
    if rate_hz is not None and not _SLOWEST_HZ <= rate_hz <= _FASTEST_FILTERED_HZ:
        raise RecordingError(f"--rate must be from 20 to {_FASTEST_FILTERED_HZ:,}, not {rate_hz:g}")
    axes = find_axes(reader, acceleration)
    place, red_place = _lights(reader, column, red)

    def opened(own_place: int) -> Source:
        return _within_limits(reader.open(own_place, rate_hz))

    if place is None:
        others = axes.suspected if red_place is None else {*axes.suspected, red_place}
        place = choose_channel(reader, opened, find_pulse, others)
    source = opened(place)
    if source.rate_hz < _SLOWEST_HZ:
        raise RecordingError(
            f"column '{source.column}' is at {source.rate_hz:.3g} Hz, {source.rate_origin}, and "
            f"{_SLOWEST_HZ} Hz is the least: if that is wrong, give --rate HZ"
        )
    if red_place is not None:
        source = replace(
            source, red=_within_limits(opened_beside(reader, red_place, place, rate_hz))
        )
    if not axes.places:
        return source
    try:
        if place in axes.places:
            raise RecordingError(f"column '{source.column}' cannot be the PPG and acceleration too")
        sources = [opened_beside(reader, each, place, rate_hz) for each in axes.places]
        return with_axes(reader, source, list(map(_within_limits, sources)), axes)
    except RecordingError as error:
        if acceleration is not None:
            raise
        return replace(source, unused_acceleration=str(error))


def open_recording(
    path: str | os.PathLike[str],
    *,
    column: str | None = None,
    rate_hz: float | None = None,
    find_pulse: PulseFinder | None = None,
    acceleration: str | None = None,
    red: str | bool = False,
    delimiter: str | None = None,
    decimal: str | None = None,
) -> Source:
    """Find the PPG in a file. Raises RecordingError, which says what to change, or OSError.

    Args:
        column: a name, in any letter case, or a position from 1.
        rate_hz: in place of whatever the file says.
        find_pulse: `ppg_sdk.find_pulse`, to choose among columns whose names do not settle it.
        acceleration: three columns, as "X,Y,Z" or "X,Y,Z,UNIT", or "none". By default they are
            found by name.
        red: the red light's column, or True to find both lights by name.
        delimiter: in text, what parts the cells.
        decimal: in text, "." or ",".
    """
    return source_of(
        _reader(main_file(Path(path)), delimiter, decimal),
        column=column,
        rate_hz=rate_hz,
        find_pulse=find_pulse,
        acceleration=acceleration,
        red=red,
    )
