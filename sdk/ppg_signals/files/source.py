"""What every file format is read through."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

from ppg_signals.arrays import Floats
from ppg_signals.timing import RATE_TOLERANCE

PIECE = 1 << 15
"""Samples read at a time."""
UNITS_G = {"g": 1.0, "mg": 0.001, "m/s2": 1 / 9.80665}


class RecordingError(ValueError):
    """A file cannot be read as a recording, or not without more being said."""


@contextmanager
def explained(kind: str) -> Iterator[None]:
    """A format's library raises whatever its parsing happens to meet."""
    try:
        yield
    except (RecordingError, FileNotFoundError, PermissionError):
        raise
    except Exception as error:
        raise RecordingError(f"it is not a whole {kind} ({error})") from error


@dataclass(frozen=True)
class Acceleration:
    axes: Sequence["Source"]
    unit: str
    """That of the axes' samples: a key of UNITS_G."""
    unit_origin: str
    """Where the unit came from, in words."""


@dataclass(frozen=True)
class Source:
    column: str
    rate_hz: float
    rate_origin: str
    """Where the rate came from, in words."""
    pieces: Callable[[], Iterator[tuple[Floats, float]]]
    """Yields samples at the even rate, NaN where missing, and the share of the file read."""
    start_s: float = 0.0
    """The time of the first sample, on a clock that the file's columns share."""
    acceleration: Acceleration | None = None
    unused_acceleration: str = ""
    """Why columns that are named as acceleration were left out, if they were."""


class Reader(Protocol):
    @property
    def names(self) -> Sequence[str]:
        """Of all its columns or channels."""

    @property
    def units(self) -> Sequence[str]:
        """Of the same. One that the file does not state is empty."""

    @property
    def signals(self) -> Sequence[int]:
        """The places of those that could be a signal."""

    def open(self, place: int, rate_hz: float | None) -> Source: ...


def settle_rate(found_hz: float | None, origin: str, given_hz: float | None) -> tuple[float, str]:
    """The file's own rate, which a given one may only confirm, and where it came from."""
    if found_hz is None:
        if given_hz is None:
            raise RecordingError("nothing in it tells the sample rate: give it with --rate HZ")
        return given_hz, "as given"
    if given_hz is not None and not abs(given_hz - found_hz) <= RATE_TOLERANCE * found_hz:
        raise RecordingError(f"--rate {given_hz:g} contradicts the {found_hz:.4g} Hz from {origin}")
    return found_hz, f"from {origin}"
