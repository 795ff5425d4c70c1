"""What every file format is read through."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple, Protocol

from ppg_signals.arrays import Floats
from ppg_signals.timing import RATE_TOLERANCE

PIECE = 1 << 15
"""Samples read at a time."""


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
    """That of the axes' samples: g, mg or m/s2."""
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
    red: "Source | None" = None
    """With it, the samples are the infrared."""
    started: datetime | None = None
    """The wall clock at the first sample, if the file has one. It is naive if the file's is."""
    notes: list[str] = field(default_factory=list)
    """What a user should know of the file. Reading it may add more."""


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


class Rate(NamedTuple):
    hz: float
    origin: str
    notes: list[str]


def settle_rate(found_hz: float | None, origin: str, given_hz: float | None) -> Rate:
    """The given rate, or else the file's own. With none, `origin` may say why."""
    if given_hz is None:
        if found_hz is None:
            why = origin or "nothing in it tells the sample rate"
            raise RecordingError(f"{why}: give it with --rate HZ")
        return Rate(found_hz, f"from {origin}", [])
    if found_hz is None or abs(given_hz - found_hz) <= RATE_TOLERANCE * found_hz:
        return Rate(given_hz, "as given", [])
    note = f"--rate {given_hz:g} is used, though {origin} suggests {found_hz:.4g} Hz"
    return Rate(given_hz, "as given", [note])


def at_rate(
    column: str, rate: Rate, pieces: Callable[[], Iterator[tuple[Floats, float]]], **more: Any
) -> Source:
    return Source(column, rate.hz, rate.origin, pieces, notes=rate.notes, **more)


def through(
    change: Callable[[Iterator[Any]], Iterator[Floats]], pieces: Iterator[tuple[Any, float]]
) -> Iterator[tuple[Floats, float]]:
    """The pieces as `change` makes them, each still with the share of the file read."""
    share_read = 0.0

    def bare() -> Iterator[Any]:
        nonlocal share_read
        for piece, share in pieces:
            share_read = share
            yield piece

    for samples in change(bare()):
        yield samples, share_read
