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
def opened(
    file: Path, column: str | None, rate_hz: float | None, acceleration: str | None = None
) -> Iterator[Source]:
    """Also tells the user which columns and rate were taken."""
    with errors_naming(file):
        with needs_extra("files", f"reading {file.name}"):
            source = open_recording(
                file,
                column=column,
                rate_hz=rate_hz,
                find_pulse=find_pulse,
                acceleration=acceleration,
            )
        Stream(source.rate_hz, runtime="none")  # this refuses a rate that is out of range
        ppg_command.note(
            f"Column {source.column!r} at {source.rate_hz:.5g} Hz, {source.rate_origin}."
        )
        if found := source.acceleration:
            names = ", ".join(repr(axis.column) for axis in found.axes)
            ppg_command.note(f"Acceleration from {names} in {found.unit}, {found.unit_origin}.")
        elif source.unused_acceleration:
            ppg_command.note(f"The acceleration is not used: {source.unused_acceleration}.")
        yield source
