"""Opening the file that a command was given."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import ppg_command
from ppg_analysis.steps import Options, open_file
from ppg_bridge import Replay
from ppg_sdk import PpgError
from ppg_signals.files import RecordingError, Source
from ppg_signals.files.spooling import Spool

STANDARD_INPUT = Path("-")


def name_of(file: Path) -> str:
    return "Standard input" if file == STANDARD_INPUT else file.name


def _describe(source: Source) -> None:
    ppg_command.note(f"Column {source.column!r} at {source.rate_hz:.5g} Hz, {source.rate_origin}.")
    if source.red:
        ppg_command.note(f"Red light from {source.red.column!r}.")
    if found := source.acceleration:
        names = ", ".join(repr(axis.column) for axis in found.axes)
        ppg_command.note(f"Acceleration from {names} in {found.unit}, {found.unit_origin}.")
    elif source.unused_acceleration:
        ppg_command.note(f"The acceleration is not used: {source.unused_acceleration}.")


def _tell_notes(source: Source) -> None:
    while source.notes:
        note = source.notes.pop(0)
        ppg_command.note(f"{note[0].upper()}{note[1:]}.")


@contextmanager
def opened(file: Path, options: Options) -> Iterator[Source | Replay]:
    """Tells the user which columns and rate were taken, and what there is to know of the file.

    A reader's errors say "it", so this puts the file's name before them.
    """
    try:
        spool = None
        if file == STANDARD_INPUT:
            spool = Spool(sys.stdin.buffer)
        elif file.is_fifo():
            with file.open("rb") as pipe:
                spool = Spool(pipe)
        recording = open_file(spool.path if spool else file, options)
        if isinstance(recording, Source):
            _describe(recording)
            _tell_notes(recording)
        yield recording
        if isinstance(recording, Source):
            _tell_notes(recording)
    except RecordingError as error:
        name = "standard input" if file == STANDARD_INPUT else file
        raise PpgError(f"{name}: {error}") from error
