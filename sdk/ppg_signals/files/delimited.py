"""CSV and other delimited text: which column is the clock, and what rate it gives."""

import math
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ppg_signals.arrays import Floats
from ppg_signals.files.cells import ClockParser, Parser, is_missing, number_parser
from ppg_signals.files.channels import words
from ppg_signals.files.source import PIECE, RecordingError, Source, settle_rate
from ppg_signals.files.table import Row, Table
from ppg_signals.timing import Pace, Stamped, measure_pace, to_even_rate

_HEAD_ROWS = 12_000
_UNITS_S = {
    "ns|nanos?|nanosec.*": 1e-9,
    "us|μs|usec|micros?|microsec.*": 1e-6,
    "ms|msec|millis?|millisec.*": 1e-3,
    "s|secs?|seconds?": 1.0,
    "min|minutes?": 60.0,
}
_TIME_WORD = re.compile("|".join([r"t|ts|.*time|time.*|elapsed|epoch|date|zeit", *_UNITS_S]))
_STATED_RATE = re.compile(
    r"(?:sampl\w*[ _]?(?:rate|freq\w*)|\bfs\b)[^\d\n]{0,12}(\d+(?:[.,]\d+)?)\s*(k?)", re.I
)


class _Clock(NamedTuple):
    place: int
    unit_s: float
    pace: Pace


def _cell(row: Row, place: int) -> str:
    return row[place] if place < len(row) else ""


class DelimitedText:
    def __init__(self, path: Path) -> None:
        self._size = path.stat().st_size
        self._table = table = Table(path)
        with table.open() as file:
            self._head = list(islice(table.rows(file), _HEAD_ROWS))
        self._stated_hz, self._leading = self._stated_rate()
        self.names = table.names
        self._counts = [place for place in table.numbers if self._only_rises(place)]
        self.signals = [place for place in table.numbers if place not in self._counts]

    def _stated_rate(self) -> tuple[float | None, int]:
        """A rate written above the samples, and how many rows that look like data it takes."""
        if len(self._table.names) == 1 and len(self._head) > 2:
            start, rate_hz, sample = self._column(0, self._head[:3])
            if start > 1e9 > abs(sample) and 1 <= rate_hz <= 1000:  # Empatica's layout
                return rate_hz, 2
        if stated := _STATED_RATE.search("\n".join(self._table.preamble)):
            return float(stated[1].replace(",", ".")) * (1000 if stated[2] else 1), 0
        return None, 0

    def _parser(self, place: int) -> Parser:
        if place in self._table.clocks:
            return ClockParser()
        return number_parser([_cell(row, place) for row in self._head[:1000]])

    def _column(self, place: int, rows: list[Row]) -> Floats:
        parse = self._parser(place)
        return np.array([parse(_cell(row, place)) for row in rows])

    def _is_named_time(self, place: int) -> bool:
        name = words(self.names[place])
        units_only = [word for word in name[1:] if re.fullmatch("|".join(_UNITS_S), word)]
        return any(_TIME_WORD.fullmatch(word) for word in name if word not in units_only)

    def _only_rises(self, place: int) -> bool:
        values = self._column(place, self._head[:2000])
        steps = np.diff(values[np.isfinite(values)])
        if self._is_named_time(place):
            return bool(np.sum(steps < 0) <= 0.2 * len(steps))
        return len(self.names) > 1 and len(steps) > 2 and bool(np.mean(steps > 0) > 0.98)

    def _clock(self, place: int, rows: list[Row]) -> _Clock | None:
        stamps = self._column(place, rows)
        stamps = stamps[np.isfinite(stamps)]
        if (pace := measure_pace(stamps)) is None:
            return None
        if place in self._table.clocks:
            return _Clock(place, 1.0, pace)
        name = words(f"{self.names[place]} {self._table.units[place]}")
        if self._is_named_time(place):
            for pattern, unit_s in _UNITS_S.items():
                if any(re.fullmatch(pattern, word) for word in name):
                    return _Clock(place, unit_s, pace)
        elif name:
            return None
        if np.median(np.diff(stamps)) == 1:
            return None  # as likely a count of rows as of milliseconds
        # Units lie a thousand apart, so only one can give a rate that a sensor has.
        return _Clock(place, 1000.0 ** math.floor(math.log(pace.rate / 2, 1000)), pace)

    def open(self, place: int, rate_hz: float | None) -> Source:
        table = self._table
        if place in table.clocks or np.isnan(self._column(place, self._head)).all():
            raise RecordingError(f"column '{self.names[place]}' does not hold numbers")
        rows = [row for row in self._head if not is_missing(_cell(row, place))]
        clocks = [self._clock(other, rows) for other in table.clocks + self._counts]
        found = [clock for clock in clocks if clock and clock.place != place]
        if not found:
            rate = settle_rate(self._stated_hz, "the header", rate_hz)
            return Source(self.names[place], *rate, lambda: self._untimed(place))
        clock = min(found, key=lambda clock: clock.pace.bursts)  # a sensor's before a host's
        found_hz = float(f"{clock.pace.rate / clock.unit_s:.6g}")
        settled_hz, origin = settle_rate(found_hz, f"column '{self.names[clock.place]}'", rate_hz)
        return Source(
            self.names[place], settled_hz, origin, lambda: self._timed(place, clock, settled_hz)
        )

    def _read(self, *places: int) -> Iterator[tuple[list[Floats], float]]:
        parsers = [self._parser(place) for place in places]
        with self._table.open() as file:
            rows = islice(self._table.rows(file), self._leading, None)
            while piece := [[_cell(row, place) for place in places] for row in islice(rows, PIECE)]:
                cells = zip(parsers, zip(*piece, strict=True), strict=True)
                columns = [np.fromiter(map(parse, column), float) for parse, column in cells]
                yield columns, file.buffer.tell() / self._size

    def _untimed(self, place: int) -> Iterator[tuple[Floats, float]]:
        return ((samples, share) for (samples,), share in self._read(place))

    def _timed(self, place: int, clock: _Clock, rate_hz: float) -> Iterator[tuple[Floats, float]]:
        share_read = 0.0

        def stamped() -> Iterator[Stamped]:
            """Here the clock says what is missing, so a row with no sample is only passed over."""
            nonlocal share_read
            for (stamps, samples), share in self._read(clock.place, place):
                share_read = share
                kept = np.isfinite(stamps) & np.isfinite(samples)
                yield stamps[kept] * clock.unit_s, samples[kept]

        try:
            for samples in to_even_rate(stamped(), rate_hz, bursts=clock.pace.bursts):
                yield samples, share_read
        except ValueError as error:
            raise RecordingError(str(error)) from error
