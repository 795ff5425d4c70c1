"""MIMIC-III-Ext-PPG, or any folder laid out like it: `metadata.csv` and a WFDB record a segment."""

import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ppg_signals.arrays import Floats
from ppg_training.data.benchmark_tasks import RHYTHM_NAMES
from ppg_training.data.datasets import tables
from ppg_training.data.datasets.wfdb_record import WfdbRecord
from ppg_training.data.waveforms import preprocess
from ppg_training.errors import DataError
from ppg_training.papers.ext_ppg.segments import Labels, Record, split_of_fold
from ppg_training.papers.ext_ppg.subgroups import ethnicity_group

METADATA = "metadata.csv"

_VALUES = "median_30s_hr", "median_30s_rr", "median_30s_sbp", "median_30s_dbp"
_REQUIRED = "folder_path", "subject_id", "strat_fold", "event_rhythm", *_VALUES


def _number(row: dict[str, str], column: str) -> float:
    cell = row.get(column, "").replace(",", ".")  # a comma is decimal: no value reaches 1,000
    try:
        return math.nan if cell.casefold() in ("", "na", "n/a", "none") else float(cell)
    except ValueError:
        raise ValueError(f"{column} is {cell!r}, not a number") from None


def _age_years(row: dict[str, str]) -> float:
    """The oldest may be given as `> 89` or `90+`, or as about 300."""
    return 90 if {">", "+"} & set(row.get("age", "")) else _number(row, "age")


def _labels(row: dict[str, str]) -> Labels:
    if (rhythm := row["event_rhythm"].upper()) not in RHYTHM_NAMES:
        raise ValueError(f"{rhythm!r} is no rhythm; those are {', '.join(RHYTHM_NAMES[1:])}")
    if (fold := _number(row, "strat_fold")) not in range(10) or not row["subject_id"]:
        raise ValueError("it needs a subject_id, and a strat_fold from 0 to 9")
    heart_rate, respiratory_rate, systolic, diastolic = (_number(row, name) for name in _VALUES)
    height_m = _number(row, "height") / 100 or math.nan
    return Labels(
        row["subject_id"].removesuffix(".0"),
        split_of_fold(int(fold)),
        rhythm,
        heart_rate,
        respiratory_rate,
        systolic,
        diastolic,
        _number(row, "weight") / height_m**2,
        row.get("gender", "")[:1].upper(),
        ethnicity_group(row.get("ethnicity", "")),
    )


def _read(path: Path, labels: Labels) -> Iterator[tuple[Floats, Labels]]:
    record = WfdbRecord(path)
    yield preprocess(record.require("PLETH", "PPG"), record.rate_hz), labels


def records(folder: Path) -> Iterator[Record]:
    for name, labels, _ in listed(folder):
        yield Record(name, labels, partial(_read, folder / name, labels))


def listed(folder: Path) -> Iterator[tuple[str, Labels, float]]:
    """Each record's path, its labels and the patient's age. Reads the metadata a row at a time."""
    for line, row in tables.rows(folder / METADATA, *_REQUIRED):
        try:
            found = row["folder_path"], _labels(row), _age_years(row)
        except ValueError as error:
            raise DataError(f"{folder / METADATA}, line {line}: {error}") from error
        yield found
