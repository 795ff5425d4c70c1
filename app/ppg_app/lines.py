"""Readings for programs, one a line."""

import csv
import json
import sys
from collections.abc import Callable, Sequence
from typing import Any, Literal

Record = dict[str, Any]

_PRESSURE_COLUMNS = [
    f"{side}_{part}mmhg" for side in ("systolic", "diastolic") for part in ("", "low_", "high_")
]


def as_text(cell: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip()[:1] in tuple("=+-@") else cell


def _episode(episode: Record) -> str:
    ending = episode["ended_by"] and f" to {episode['end_s']:.0f} ({episode['ended_by']})"
    return f"{episode['rhythm']} from {episode['start_s']:.0f}{ending or ''}"


def _flattened(record: Record, rhythms: Sequence[str]) -> Record:
    row = dict(record)
    row["beat_times_s"] = " ".join(f"{time_s:.3f}" for time_s in row["beat_times_s"])
    probabilities, pressure = row.pop("rhythm_probabilities") or {}, row.pop("blood_pressure") or {}
    row |= {f"probability_{name}": probabilities.get(name) for name in rhythms}
    values = [
        value
        for side in ("systolic", "diastolic")
        for value in (pressure.get(f"{side}_mmhg"), *pressure.get(f"{side}_range_mmhg", [None] * 2))
    ]
    row |= dict(zip(_PRESSURE_COLUMNS, values, strict=True), calibrated=pressure.get("calibrated"))
    row["episodes"] = "; ".join(map(_episode, row.pop("episodes")))
    return {k: round(v, 4) if isinstance(v, float) else as_text(v) for k, v in row.items()}


def writer(output: Literal["jsonl", "csv"], rhythms: Sequence[str]) -> Callable[[Record], None]:
    """Writes `Reading.to_dict()` to standard output. In CSV, None is an empty cell."""
    if output == "jsonl":
        return lambda record: print(json.dumps(record))
    table = csv.writer(sys.stdout, lineterminator="\n")
    header_due = True

    def write(record: Record) -> None:
        nonlocal header_due
        row = _flattened(record, rhythms)
        table.writerows([row, row.values()] if header_due else [row.values()])
        header_due = False

    return write
