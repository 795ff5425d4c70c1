"""Beat sequences without waveforms, from the MIT-BIH, Long-Term AF and VitalDB databases."""

import csv
import gzip
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

import numpy as np
import wfdb

from ppg_signals.arrays import Floats
from ppg_signals.simulator.rhythms import Heartbeats, Origin
from ppg_training.data import datasets
from ppg_training.errors import DataError

_Beat = tuple[float, Origin | None, str | None]
"""A beat's time, its origin in the heart, and the rhythm. A None in either ends the stretch."""

_ORIGINS = (
    dict.fromkeys("NLRej/f", Origin.SINUS)
    | dict.fromkeys("AaJS", Origin.ATRIAL)
    | dict.fromkeys("VEF", Origin.VENTRICULAR)
)
_RHYTHMS = (
    dict.fromkeys(("N", "SBR", "B", "T", "AB", "SR-mPAC-BT", "SR-mPVC-BT"), "sinus")
    | dict.fromkeys(("AFIB", "AFIB/AFL"), "af")
    | dict.fromkeys(("AFL", "P"), "other")
)
_STRETCH_BEATS = 160  # enough for a minute at nearly any rate
_STRETCHES_PER_RECORD = 60  # so that day-long records do not drown the short ones
_EVENEST_AF = 0.05  # the usual change between intervals, as a share; less may be flutter


def read_all(folder: Path) -> dict[str, list[Heartbeats]]:
    """Stretches under `sinus` (ectopic beats included), `af` and `other` (flutter and pacing)."""
    found: dict[str, list[Heartbeats]] = {"sinus": [], "af": [], "other": []}
    for beats in _records(folder):
        stretches = list(_stretches(beats))
        for rhythm, kept in found.items():
            matching = [stretch for name, stretch in stretches if name == rhythm]
            kept += matching[:: len(matching) // _STRETCHES_PER_RECORD + 1]
    if not all(found.values()):
        raise DataError(
            f"{folder} lacks the annotations of mitdb: `ppg-train data fetch` gets them"
        )
    return found


def beat_times_s(file: Path) -> Floats:
    """Every beat of one MIT-BIH record."""
    try:
        return np.array([time_s for time_s, _, _ in _with_beat_types(file)])
    except OSError as error:
        raise DataError(f"cannot read {file}: `ppg-train data fetch` gets it") from error


def _records(folder: Path) -> Iterator[Iterable[_Beat]]:
    for file in sorted([*folder.glob("mitdb/*.atr"), *folder.glob("ltafdb/*.atr")]):
        yield _with_beat_types(file)
    for file in sorted(folder.glob("afdb/*.qrs")):
        yield _without_beat_types(file)
    if (file := folder / "vitaldb_arrhythmia.csv.gz").exists():
        yield from _operations(file)


def _with_beat_types(file: Path) -> Iterator[_Beat]:
    notes, rhythm = wfdb.read_annotations(file), None
    for sample, symbol, note in zip(notes.sample, notes.symbol, notes.aux_note, strict=True):
        if symbol == "+":
            rhythm = _RHYTHMS.get(note.strip("(\0"))
        elif symbol in _ORIGINS:
            yield sample / notes.fs, _ORIGINS[symbol], rhythm


def _without_beat_types(file: Path) -> Iterator[_Beat]:
    """Sinus rhythm is left out, since nothing marks its ectopic beats."""
    changes, beats = wfdb.read_annotations(file.with_suffix(".atr")), wfdb.read_annotations(file)
    names = [None, *(_RHYTHMS.get(note.strip("(\0")) for note in changes.aux_note)]
    places = np.searchsorted(changes.sample, beats.sample)
    for sample, place in zip(beats.sample, places, strict=True):
        yield sample / changes.fs, Origin.SINUS, None if names[place] == "sinus" else names[place]


def _operations(file: Path) -> Iterator[list[_Beat]]:
    held_out = {
        row["record"]
        for row in datasets.assignments()
        if row["dataset"] == "vitaldb" and row["split"] != "train"
    }
    with gzip.open(file, "rt") as lines:
        for case, rows in groupby(csv.DictReader(lines), lambda row: row["case_id"]):
            if case not in held_out:
                yield [
                    (
                        float(row["time_second"]),
                        _ORIGINS.get(row["beat_type"]),
                        _RHYTHMS.get(row["rhythm_label"])
                        if row["bad_signal_quality"] == "False"
                        else None,
                    )
                    for row in rows
                    if row["beat_type"]
                ]


def _stretches(beats: Iterable[_Beat]) -> Iterator[tuple[str, Heartbeats]]:
    for rhythm, run in groupby(beats, lambda beat: None if beat[1] is None else beat[2]):
        if rhythm is None:
            continue
        table = np.array([beat[:2] for beat in run], float)
        for end in range(_STRETCH_BEATS, len(table) + 1, _STRETCH_BEATS):
            times_s, origins = table[end - _STRETCH_BEATS : end].T
            intervals_s = np.diff(times_s)
            if intervals_s.min() > 0.22 and intervals_s.max() < 2.5:
                even = np.median(abs(np.diff(intervals_s))) < _EVENEST_AF * np.median(intervals_s)
                name = "other" if rhythm == "af" and even else rhythm
                yield name, Heartbeats(times_s - times_s[0], origins.astype(np.int64))
