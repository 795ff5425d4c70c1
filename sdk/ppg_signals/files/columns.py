"""Columns of numbers from any format: which is the clock, and what rate it gives."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ppg_signals.arrays import Floats
from ppg_signals.files.channels import words
from ppg_signals.files.source import RecordingError, Source, settle_rate
from ppg_signals.timing import Pace, Stamped, measure_pace, to_even_rate

HEAD_ROWS = 12_000

_UNITS_S = {
    "ns|nanos?|nanosec.*": 1e-9,
    "us|μs|usec|micros?|microsec.*": 1e-6,
    "ms|msec|millis?|millisec.*": 1e-3,
    "s|secs?|seconds?": 1.0,
    "min|minutes?": 60.0,
}
_UNIT_WORD = re.compile("|".join(_UNITS_S))
_TIME_WORD = re.compile(r"t|ts|.*time|time.*|elapsed|epoch|date|zeit")


class Column(NamedTuple):
    name: str
    head: Floats
    """The first HEAD_ROWS values, with NaN for what is not a number."""
    unit: str = ""
    is_clock: bool = False
    """It holds dates or times of day, which are read as seconds."""
    stated_hz: float | None = None


class Columns(Protocol):
    @property
    def columns(self) -> Sequence[Column]: ...

    def read(self, *places: int) -> Iterator[tuple[list[Floats], float]]:
        """Pieces of those columns, and the share of the file read."""


class _Clock(NamedTuple):
    place: int
    unit_s: float
    pace: Pace
    start_s: float


def _is_named_time(column: Column) -> bool:
    """A unit alone names a time, but after another word it may be an interval's."""
    name = words(column.name)
    return any(map(_TIME_WORD.fullmatch, name)) or any(map(_UNIT_WORD.fullmatch, name[:1]))


def _only_rises(column: Column) -> bool:
    steps = np.diff(column.head[np.isfinite(column.head)])
    if column.is_clock or _is_named_time(column):
        return bool(np.sum(steps < 0) <= 0.2 * len(steps))
    return len(steps) > 2 and bool(np.mean(steps > 0) > 0.98)


def _unit_s(column: Column, stamps: Floats, pace: Pace) -> float | None:
    name = words(f"{column.name} {column.unit}")
    if column.is_clock:
        return 1.0
    if _is_named_time(column):
        for pattern, unit_s in _UNITS_S.items():
            if any(re.fullmatch(pattern, word) for word in name):
                return unit_s
    elif name:
        return None
    if np.median(np.diff(stamps)) == 1:
        return None  # as likely a count of rows as of milliseconds
    # Units lie a thousand apart, so only one can give a rate that a sensor has.
    return float(1000.0 ** math.floor(math.log(pace.rate / 2, 1000)))


class ColumnReader:
    def __init__(self, table: Columns) -> None:
        self._table, self._columns = table, table.columns
        self.names = [column.name for column in self._columns]
        self.units = [column.unit for column in self._columns]
        numbers = [p for p, column in enumerate(self._columns) if np.isfinite(column.head).any()]
        self._rising = [place for place in numbers if _only_rises(self._columns[place])]
        self.signals = [place for place in numbers if place not in self._rising]

    def _clocks(self, place: int) -> Iterator[_Clock]:
        samples = self._columns[place].head
        for other in self._rising:
            column = self._columns[other]
            if other != place and len(column.head) == len(samples):
                stamps = column.head[np.isfinite(column.head) & np.isfinite(samples)]
                if (pace := measure_pace(stamps)) and (unit_s := _unit_s(column, stamps, pace)):
                    yield _Clock(other, unit_s, pace, stamps[0] * unit_s)

    def open(self, place: int, rate_hz: float | None) -> Source:
        column = self._columns[place]
        if column.is_clock or not np.isfinite(column.head).any():
            raise RecordingError(f"column '{column.name}' does not hold numbers")
        # A sensor's own clock before a host's.
        clock = min(self._clocks(place), key=lambda clock: clock.pace.bursts, default=None)
        if clock is None:
            rate = settle_rate(column.stated_hz, "the header", rate_hz)
            return Source(column.name, *rate, lambda: self._untimed(place))
        found_hz = float(f"{clock.pace.rate / clock.unit_s:.6g}")
        rate = settle_rate(found_hz, f"column '{self.names[clock.place]}'", rate_hz)
        return Source(
            column.name, *rate, lambda: self._timed(place, clock, found_hz), clock.start_s
        )

    def _untimed(self, place: int) -> Iterator[tuple[Floats, float]]:
        return ((samples, share) for (samples,), share in self._table.read(place))

    def _timed(self, place: int, clock: _Clock, rate_hz: float) -> Iterator[tuple[Floats, float]]:
        share_read = 0.0

        def stamped() -> Iterator[Stamped]:
            """Here the clock says what is missing, so a row with no sample is only passed over."""
            nonlocal share_read
            for (stamps, samples), share in self._table.read(clock.place, place):
                share_read = share
                kept = np.isfinite(stamps) & np.isfinite(samples)
                yield stamps[kept] * clock.unit_s, samples[kept]

        try:
            for samples in to_even_rate(stamped(), rate_hz, bursts=clock.pace.bursts):
                yield samples, share_read
        except ValueError as error:
            raise RecordingError(str(error)) from error
