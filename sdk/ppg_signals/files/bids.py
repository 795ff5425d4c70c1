"""BIDS physiological recordings: a table with no header, and a JSON file that describes it."""

import json
from collections.abc import Iterator
from pathlib import Path

from ppg_signals.files.delimited import DelimitedText
from ppg_signals.files.source import RecordingError, explained

_DEEPEST = 4  # the data set, a subject, a visit and a kind of data


def _entities(path: Path) -> set[str]:
    return set(path.name.partition(".")[0].split("_"))


def _descriptions(table: Path) -> Iterator[Path]:
    """The nearest first. One in a folder above serves all tables whose names hold its own."""
    for folder in table.absolute().parents[:_DEEPEST]:
        fitting = [
            each for each in folder.glob("*physio.json") if _entities(each) <= _entities(table)
        ]
        yield from sorted(fitting, key=lambda each: -len(each.name))


def table_of(description: Path) -> Path:
    tables = [description.with_suffix(suffix) for suffix in (".tsv.gz", ".tsv")]
    if not (found := [table for table in tables if table.is_file()]):
        raise RecordingError(
            f"it only describes a recording, and {tables[0].name} is not beside it"
        )
    return found[0]


def read_bids(table: Path) -> DelimitedText:
    described: dict[str, object] = {}
    for path in _descriptions(table):
        with explained(f"description in {path.name}"):
            described = json.loads(path.read_bytes()) | described
    names, rate_hz = described.get("Columns", []), described.get("SamplingFrequency")
    with explained("BIDS description"):
        stated_hz = float(str(rate_hz)) if rate_hz else None
        if not isinstance(names, list):
            raise ValueError("its Columns are no list")
    return DelimitedText(table, "\t", ".", list(map(str, names)), stated_hz)
