"""Readings for programs, one a line."""

import csv
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any, Literal, TextIO

from ppg_analysis.steps import Step
from ppg_app.spreadsheets import as_text
from ppg_bridge import Update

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
    row |= {name: row.pop(name) for name in ("spo2_percent", "problem", "time") if name in row}
    row.pop("subject_id", None)
    return {k: round(v, 4) if isinstance(v, float) else as_text(v) for k, v in row.items()}


def records(step: Step, started: datetime | None) -> Iterator[Record]:
    """Each `Reading.to_dict()` with its alarms, and its wall clock if the recording has one."""
    if isinstance(step.origin, Update):
        yield step.origin.to_dict()
        return
    for reading, alarms in zip(step.readings, step.alarms, strict=True):
        record = reading.to_dict()
        record["alarms"] = [alarm.to_dict() for alarm in alarms]
        if started:
            moment = started + timedelta(seconds=reading.time_s)
            record["time"] = moment.isoformat(timespec="milliseconds")
        yield record


def writer(
    output: Literal["jsonl", "csv"], rhythms: Sequence[str], file: TextIO | None = None
) -> Callable[[Record], object]:
    """Writes records, by default to standard output. In CSV, None is an empty cell."""
    destination = file or sys.stdout
    if output == "jsonl":
        return lambda record: destination.write(json.dumps(record) + "\n")
    table = csv.writer(destination, lineterminator="\n")
    header_due = True

    def write(record: Record) -> None:
        nonlocal header_due
        row = _flattened(record, rhythms)
        if header_due:
            table.writerow(row.keys())
            header_due = False
        table.writerow(row.values())

    return write
