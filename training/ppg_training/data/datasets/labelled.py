"""Labelled folders: signal files of any format, and a `labels.csv` with their references.

docs/recordings.md describes the layout.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

import numpy as np

from ppg_sdk import find_pulse
from ppg_signals.arrays import Floats
from ppg_signals.files import Piece, RecordingError, all_channels, open_recording
from ppg_signals.files.cells import is_missing, number_parser
from ppg_training.data.datasets import tables
from ppg_training.data.datasets.recording import Recording
from ppg_training.errors import DataError

LABELS_FILE = "labels.csv"
NUMBERS = (
    *("heart_rate_bpm", "sdnn_ms", "rmssd_ms", "pnn50_percent", "respiratory_rate_bpm"),
    *("systolic_mmhg", "diastolic_mmhg"),
)
"""The references that are numbers. `rhythm` is the one that is text."""

_PLACES = "file", "subject", "split", "start_s", "end_s"
_SPLIT_NAMES = {"training": "train", "val": "validation", "valid": "validation", "testing": "test"}


class Label(NamedTuple):
    subject: str
    split: str
    end_s: float
    """The reading at this time is the one that is judged."""
    numbers: dict[str, float]
    """By their names in NUMBERS. An empty cell is left out."""
    rhythm: str

    @property
    def pressure_mmhg(self) -> tuple[float, float] | None:
        systolic, diastolic = self.numbers.get("systolic_mmhg"), self.numbers.get("diastolic_mmhg")
        return (systolic, diastolic) if systolic and diastolic else None


@dataclass(frozen=True)
class Labels:
    by_file: dict[Path, list[Label]] = field(default_factory=lambda: defaultdict(list))
    unknown_columns: list[str] = field(default_factory=list)


def _numbers(table: Path, rows: Sequence[tuple[int, dict[str, str]]], name: str) -> list[float]:
    parse = number_parser([cells[name] for _, cells in rows])
    values = [parse(cells[name]) for _, cells in rows]
    for value, (line, cells) in zip(values, rows, strict=True):
        may_be_empty = name in NUMBERS and is_missing(cells[name])
        if not may_be_empty and not 0 <= value < math.inf:
            raise DataError(f"{table}, line {line}: {name} must be a number, not '{cells[name]}'")
    return values


def read_labels(folder: Path) -> Labels:
    table = folder / LABELS_FILE
    rows = list(tables.rows(table, "file", "end_s"))
    if not rows:
        raise DataError(f"{table} has no rows")
    names = [name for name in rows[0][1] if name]
    columns = {name: _numbers(table, rows, name) for name in names if name in NUMBERS}
    labels = Labels(unknown_columns=[n for n in names if n not in (*_PLACES, *NUMBERS, "rhythm")])
    if not columns and "rhythm" not in names:
        raise DataError(
            f"{table} has no reference that can be scored, of {', '.join(NUMBERS)} and rhythm"
        )

    splits: dict[str, str] = {}
    for place, end_s in enumerate(_numbers(table, rows, "end_s")):
        line, cells = rows[place]
        subject, split = cells.get("subject") or cells["file"], cells.get("split", "").casefold()
        split = _SPLIT_NAMES.get(split, split)
        if (other := splits.setdefault(subject.casefold(), split)) != split:
            raise DataError(
                f"{table}, line {line}: subject '{subject}' is in '{other}' and in '{split}', "
                "and a person belongs to one split"
            )
        numbers = {
            n: values[place] for n, values in columns.items() if not math.isnan(values[place])
        }
        rhythm = "" if is_missing(cells.get("rhythm", "")) else cells["rhythm"].casefold()
        file = folder / PureWindowsPath(cells["file"]).as_posix()
        labels.by_file[file].append(Label(subject.casefold(), split, end_s, numbers, rhythm))
    return labels


def read(path: Path) -> list[Recording]:
    """One record of a public set, whole, with its heart rates or its cuff reading."""
    labelled = {
        file.with_suffix(""): (file, rows)
        for file, rows in read_labels(path.parent).by_file.items()
    }
    if path not in labelled:
        raise DataError(f"{path.parent / LABELS_FILE} has no row for {path.name}")
    return [recording(*labelled[path])]


def _rows_g(piece: Piece) -> Floats:
    rows = piece.acceleration_g
    return np.full((len(piece.samples), 3), np.nan) if rows is None else rows


def recording(file: Path, labels: Sequence[Label], **options: Any) -> Recording:
    """The options are those of `open_recording`."""
    try:
        source = open_recording(file, find_pulse=find_pulse, **options)
        pieces = list(all_channels(source))
    except RecordingError as error:
        raise DataError(f"{file}: {error}") from error
    rates = [(each.end_s, bpm) for each in labels if (bpm := each.numbers.get("heart_rate_bpm"))]
    ends_s, rates_bpm = np.array(sorted(rates)).reshape(-1, 2).T
    return Recording(
        file.stem,
        np.concatenate([piece.samples for piece in pieces]),
        source.rate_hz,
        heart_rate_trace=(ends_s, rates_bpm) if rates else None,
        acceleration_g=np.concatenate(list(map(_rows_g, pieces))) if source.acceleration else None,
        cuff_mmhg=labels[0].pressure_mmhg,
    )
