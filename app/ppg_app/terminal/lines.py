"""Readings for programs, one a line."""

import csv
import json
import sys
from collections.abc import Callable, Sequence
from typing import Any, Literal

from ppg_app.spreadsheets import as_text

Record = dict[str, Any]


def _episode(episode: Record) -> str:
    text = f"{episode['rhythm']} from {episode['start_s']:.0f}"
    if episode["ended_by"]:
        text += f" to {episode['end_s']:.0f} ({episode['ended_by']})"
    return text


def _alarm(alarm: Record) -> str:
    text = f"{alarm['kind']} ({alarm['priority']}) from {alarm['start_s']:.1f}"
    return text if alarm["end_s"] is None else f"{text} to {alarm['end_s']:.1f}"


def _beat_cells(beats: Sequence[Record]) -> Record:
    """One item for each of `beat_times_s`."""
    intervals_ms = (beat["interval_ms"] for beat in beats)
    return {
        "beat_intervals_ms": " ".join("nan" if ms is None else f"{ms:.0f}" for ms in intervals_ms),
        "beats_premature": " ".join(str(int(beat["premature"])) for beat in beats),
    }


def _pressure_cells(pressure: Record) -> Record:
    cells = {}
    for side in "systolic", "diastolic":
        low, high = pressure.get(f"{side}_range_mmhg", (None, None))
        cells[f"{side}_mmhg"] = pressure.get(f"{side}_mmhg")
        cells[f"{side}_low_mmhg"] = low
        cells[f"{side}_high_mmhg"] = high
    return cells | {"calibrated": pressure.get("calibrated")}


def _flattened(record: Record, rhythms: Sequence[str]) -> Record:
    row = dict(record)
    row["beat_times_s"] = " ".join(f"{time_s:.3f}" for time_s in row["beat_times_s"])
    probabilities = row.pop("rhythm_probabilities") or {}
    row |= {f"probability_{name}": probabilities.get(name) for name in rhythms}
    row |= _pressure_cells(row.pop("blood_pressure") or {})
    row["episodes"] = "; ".join(map(_episode, row.pop("episodes")))
    # Programs may count columns, so those that a release adds go last.
    row |= _beat_cells(row.pop("beats"))
    row["pulseless_s"] = row.pop("pulseless_s")
    row["alarms"] = "; ".join(map(_alarm, row.pop("alarms")))
    return {k: round(v, 4) if isinstance(v, float) else as_text(v) for k, v in row.items()}


def writer(output: Literal["jsonl", "csv"], rhythms: Sequence[str]) -> Callable[[Record], None]:
    """Writes `Reading.to_dict()` and `alarms` to standard output. In CSV, None is an empty cell."""
    if output == "jsonl":
        return lambda record: print(json.dumps(record))
    table = csv.writer(sys.stdout, lineterminator="\n")
    header_due = True

    def write(record: Record) -> None:
        nonlocal header_due
        row = _flattened(record, rhythms)
        if header_due:
            table.writerow(row.keys())
            header_due = False
        table.writerow(row.values())

    return write
