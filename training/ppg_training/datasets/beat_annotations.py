"""Beat sequences without waveforms, from the MIT-BIH and Long-Term AF databases."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import wfdb

from ppg_signals.rhythms import Heartbeats, Origin
from ppg_training.errors import DataError

_ORIGINS = (
    dict.fromkeys("NLRej", Origin.SINUS)
    | dict.fromkeys("AaJS", Origin.ATRIAL)
    | dict.fromkeys("VEF", Origin.VENTRICULAR)
)
_STRETCH_BEATS = 160  # enough for a minute at nearly any rate
_STRETCHES_PER_RECORD = 60  # so that day-long records do not drown the short ones


def read_all(folder: Path) -> dict[str, list[Heartbeats]]:
    """Stretches of beats, under the rhythms `sinus` (ectopic beats included) and `af`."""
    found: dict[str, list[Heartbeats]] = {"sinus": [], "af": []}
    for file in sorted([*folder.glob("mitdb/*.atr"), *folder.glob("ltafdb/*.atr")]):
        stretches = list(_stretches(file))
        for rhythm, kept in found.items():
            matching = [beats for name, beats in stretches if name == rhythm]
            kept += matching[:: len(matching) // _STRETCHES_PER_RECORD + 1]
    if not all(found.values()):
        raise DataError(f"{folder} has no mitdb or ltafdb annotations of sinus rhythm and AF")
    return found


def _stretches(file: Path) -> Iterator[tuple[str, Heartbeats]]:
    notes = wfdb.rdann(str(file.with_suffix("")), "atr")
    names = {"(N": "sinus", "(SBR": "sinus", "(B": "sinus", "(T": "sinus", "(AB": "sinus"}
    names["(AFIB"] = "af"
    rhythm = None
    beats: list[tuple[float, Origin]] = []
    for sample, symbol, note in zip(notes.sample, notes.symbol, notes.aux_note, strict=True):
        if symbol == "+" and (changed := names.get(note.rstrip("\0"))) != rhythm:
            rhythm, beats = changed, []
        elif symbol in _ORIGINS and rhythm:
            beats.append((sample / notes.fs, _ORIGINS[symbol]))
        if rhythm and len(beats) == _STRETCH_BEATS:
            times_s, origins = np.array(beats).T
            if np.diff(times_s).min() > 0.22 and np.diff(times_s).max() < 2.5:
                yield rhythm, Heartbeats(times_s - times_s[0], origins.astype(np.int64))
            beats = []
