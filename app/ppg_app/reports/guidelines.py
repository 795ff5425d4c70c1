"""Guideline notes, the project's and the user's, found by rhythm."""

import tomllib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

from ppg_sdk import SettingError
from ppg_sdk.manifest import parse

_SHIPPED = Path(__file__).with_name("guidelines.toml")
_LARGEST_FILE = 1 << 20
_MOST_CITED = 8


@dataclass(frozen=True)
class Note:
    rhythms: list[str]
    text: str
    source: str


def _read(path: Path, labels: Collection[str] | None) -> list[Note]:
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise ValueError("it is over 1 MB")
        text = str(from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"]).best())
        notes = parse(list[Note], tomllib.loads(text).get("note"), "note")
        for note in notes:
            note.rhythms[:] = [rhythm.strip().casefold() for rhythm in note.rhythms]
            if labels and (unknown := set(note.rhythms) - set(labels)):
                raise ValueError(f"the rhythm {unknown.pop()!r} is not one of {', '.join(labels)}")
    except (ValueError, RecursionError) as error:
        raise SettingError(f"cannot use the notes in {path}: {error}") from error
    return notes


def read(own: Path | None, labels: Collection[str]) -> list[Note]:
    """The user's notes, which may name only these labels, and then the shipped ones."""
    return (_read(own, labels) if own else []) + _read(_SHIPPED, None)


def retrieve(notes: Sequence[Note], rhythms: Sequence[str]) -> list[Note]:
    """The notes on these rhythms. Those on an earlier rhythm come first."""
    found: list[Note] = []
    remaining = list(notes)
    for rhythm in rhythms:
        found += [note for note in remaining if rhythm in note.rhythms]
        remaining = [note for note in remaining if rhythm not in note.rhythms]
    return found[:_MOST_CITED]
