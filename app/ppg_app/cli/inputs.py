"""Opening the file that a command was given."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import ppg_command
from ppg_sdk import PpgError, Stream, find_pulse
from ppg_sdk.errors import needs_extra
from ppg_signals.files import RecordingError, Source, open_recording


@contextmanager
def errors_naming(file: Path) -> Iterator[None]:
    """A reader's errors say "it". This puts the file's name before them."""
    try:
        yield
    except RecordingError as error:
        raise PpgError(f"{file}: {error}") from error


@contextmanager
def opened(file: Path, column: str | None, rate_hz: float | None) -> Iterator[Source]:
    """Also tells the user which column and rate were taken."""
    with errors_naming(file):
        with needs_extra("files", f"reading {file.name}"):
            source = open_recording(file, column=column, rate_hz=rate_hz, find_pulse=find_pulse)
        Stream(source.rate_hz, runtime="none")  # this refuses a rate that is out of range
        ppg_command.note(
            f"Column {source.column!r} at {source.rate_hz:.5g} Hz, {source.rate_origin}."
        )
        yield source
