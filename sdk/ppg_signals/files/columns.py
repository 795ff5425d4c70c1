"""Columns of numbers from any format, as signals on the time that the other columns keep."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from ppg_signals import timing
from ppg_signals.arrays import Floats
from ppg_signals.files import clocks
from ppg_signals.files.clocks import Column
from ppg_signals.files.source import (
    PIECE,
    Rate,
    RecordingError,
    Source,
    at_rate,
    settle_rate,
    through,
)
from ppg_signals.names import names_a_time, surely_ppg
from ppg_signals.timing import Pace, Stamped

HEAD_ROWS = 12_000

Rows = Iterator[tuple[list[Floats], float]]
"""Pieces of some columns, and the share of the file read."""


class Columns(Protocol):
    @property
    def columns(self) -> Sequence[Column]: ...

    @property
    def started(self) -> datetime | None:
        """If the file states it apart from its rows."""

    def read(self, *places: int) -> Rows: ...


class _Clock(NamedTuple):
    place: int
    pace: Pace
    unit_s: float | None
    stamps: Floats
    """Of the signal's first samples."""


class ColumnReader:
    def __init__(self, table: Columns) -> None:
        self._table, self._columns = table, list(table.columns)
        self.names = [column.name for column in self._columns]
        self.units = [column.unit for column in self._columns]
        filled = [p for p, column in enumerate(self._columns) if np.isfinite(column.head).any()]
        self._is_newest_first = any(clocks.keeps_time(self._columns[p], -1) for p in filled)
        if self._is_newest_first and any(self._rises_by_name(place) for place in filled):
            self._is_newest_first = False
        if self._is_newest_first:
            self._columns = [each._replace(head=each.head[::-1]) for each in self._columns]
        cadences = {place: clocks.counter_cadence(self._columns[place]) for place in filled}
        self._counters = {place: cadence for place, cadence in cadences.items() if cadence}
        self._times = [
            p for p in filled if p not in self._counters and clocks.keeps_time(self._columns[p])
        ]
        # A column may be empty for longer than its head.
        empty = {p: name for p, name in enumerate(self.names) if p not in filled}
        signals = [p for p in filled if p not in self._times and p not in self._counters]
        signals = [p for p in signals if not self._columns[p].is_clock]
        self.signals = sorted(signals + surely_ppg(empty)) or list(empty)

    def head(self, place: int) -> Floats:
        return self._columns[place].head

    def _rises_by_name(self, place: int) -> bool:
        column = self._columns[place]
        is_time = column.is_clock or names_a_time(column.name)
        return is_time and clocks.keeps_time(column) and np.nanmax(column.head) > column.head[0]

    def _read(self, *places: int) -> Rows:
        if not self._is_newest_first:
            yield from self._table.read(*places)
            return
        pieces = [columns for columns, _ in self._table.read(*places)]
        for done, columns in enumerate(reversed(pieces), 1):
            yield [column[::-1] for column in columns], done / len(pieces)

    def _first_rows(self, place: int, others: Sequence[int]) -> tuple[list[Floats], list[float]]:
        """The other columns beside the signal's first samples, and each one's very first value."""
        heads = [self._columns[each].head for each in (place, *others)]
        firsts = [np.nan] * len(others)
        is_late = np.isfinite(heads[0]).sum() < PIECE / 32 <= len(heads[0]) / 2
        pieces = self._read(place, *others) if is_late or self._is_newest_first else [(heads, 1.0)]
        kept: list[list[Floats]] = []
        for (samples, *stamps), _ in pieces:
            for at, own in enumerate(stamps):
                if np.isnan(firsts[at]) and np.isfinite(own).any():
                    firsts[at] = own[np.isfinite(own)][0]
            kept.append([each[np.isfinite(samples)] for each in (samples, *stamps)])
            if sum(len(each[0]) for each in kept) >= HEAD_ROWS:
                break
        if not any(len(each[0]) for each in kept):
            raise RecordingError(f"column '{self.names[place]}' does not hold numbers")
        return [np.concatenate(each) for each in zip(*kept, strict=True)][1:], firsts

    def open(self, place: int, rate_hz: float | None) -> Source:
        column = self._columns[place]
        if column.is_clock:
            raise RecordingError(f"column '{column.name}' does not hold numbers")
        beside = [p for p, each in enumerate(self._columns) if each.group == column.group]
        times = [p for p in self._times if p in beside and p != place]
        counters = [p for p in self._counters if p in beside and p != place]
        heads, firsts = self._first_rows(place, times)
        found = [
            _Clock(p, pace, clocks.unit_s(self._columns[p], pace), stamps)
            for p, stamps in zip(times, heads, strict=True)
            if (pace := timing.measure_pace(stamps))
        ]
        # A known unit comes first, and then a sensor's own clock before a host's.
        found.sort(
            key=lambda clock: (
                clock.unit_s is None,
                clock.pace.bursts,
                self._columns[clock.place].is_clock,
            )
        )
        rate = self._rate(column, found[0] if found else None, rate_hz)
        found = [each for each in found if each.unit_s or names_a_time(self.names[each.place])]
        if not found and not counters:
            pieces = partial(self._untimed, place)
            return at_rate(column.name, rate, pieces, started=self._table.started)

        # A row's number may be all that a counter is, so one that shows losses comes first.
        jumps = {p: int(np.count_nonzero(np.diff(self.head(p)) > 1)) for p in counters}
        counters.sort(key=jumps.__getitem__, reverse=True)
        shows_losses = any(jumps.values())
        if not found or (found[0].pace.bursts and shows_losses):
            started = self._started(found, 0, rate.hz)
            pieces = partial(self._counted, place, counters[0], rate.hz)
            return at_rate(column.name, rate, pieces, started=started)
        clock = found[0]
        own_unit_s = clock.pace.rate / rate.hz
        known = np.flatnonzero(np.isfinite(clock.stamps))[0]
        first_s = clock.stamps[known] * own_unit_s - known / rate.hz
        empty_s = first_s - firsts[times.index(clock.place)] * own_unit_s
        lead = round(empty_s * rate.hz) if 0 < empty_s < timing.LONGEST_GAP_S else 0
        pieces = partial(self._timed, place, clock, rate, lead)
        started = self._started(found, lead, rate.hz)
        return at_rate(column.name, rate, pieces, start_s=first_s - lead / rate.hz, started=started)

    def _rate(self, column: Column, clock: _Clock | None, given_hz: float | None) -> Rate:
        if clock and clock.unit_s:
            found_hz = float(f"{clock.pace.rate / clock.unit_s:.6g}")
            origin = f"column '{self.names[clock.place]}'"
            if column.stated_hz is None or abs(found_hz / column.stated_hz - 1) < 0.2:
                return settle_rate(found_hz, origin, given_hz)
            if given_hz is None:
                raise RecordingError(
                    f"its header says {column.stated_hz:g} Hz, and {origin} {found_hz:.4g} Hz: "
                    "say which is right with --rate HZ"
                )
        if column.stated_hz is None and clock and names_a_time(name := self.names[clock.place]):
            return settle_rate(None, f"column '{name}' has no unit to tell the rate by", given_hz)
        return settle_rate(column.stated_hz, "the header" if column.stated_hz else "", given_hz)

    def _started(self, found: Sequence[_Clock], lead: int, rate_hz: float) -> datetime | None:
        """A clock that is set soon after the start is right from then on."""
        for clock in found:
            places = np.flatnonzero(np.isfinite(clock.stamps))
            steps_s = abs(np.diff(clock.stamps[places])) * clock.pace.rate / rate_hz
            sets = np.flatnonzero(steps_s > timing.LONGEST_GAP_S)
            place = places[sets[-1] + 1] if len(sets) else places[0]
            column = self._columns[clock.place]
            if moment := clocks.wall_clock(column, float(clock.stamps[place]), clock.unit_s):
                return moment - timedelta(seconds=float(place + lead) / rate_hz)
        return self._table.started

    def _untimed(self, place: int) -> Iterator[tuple[Floats, float]]:
        return ((samples, share) for (samples,), share in self._read(place))

    def _counted(self, place: int, counter: int, rate_hz: float) -> Iterator[tuple[Floats, float]]:
        def evened(pieces: Iterator[Stamped]) -> Iterator[Floats]:
            stamped = timing.counted_times(pieces, self._counters[counter], rate_hz)
            return timing.to_even_rate(stamped, rate_hz, bursts=False)

        return through(evened, self._read(counter, place))

    def _timed(
        self, place: int, clock: _Clock, rate: Rate, lead: int
    ) -> Iterator[tuple[Floats, float]]:
        def note_setting(time_s: float) -> None:
            if not any("clock was set" in note for note in rate.notes):
                rate.notes.append(
                    f"its clock was set at {time_s:.0f} s, and time runs on from there"
                )

        def with_samples(pieces: Iterator[Stamped]) -> Iterator[Stamped]:
            """Here the clock says what is missing, so a row with no sample is only passed over."""
            for stamps, samples in pieces:
                kept = np.isfinite(samples)
                yield stamps[kept] * (clock.pace.rate / rate.hz), samples[kept]

        def evened(pieces: Iterator[Stamped]) -> Iterator[Floats]:
            yield from timing.missing(lead)
            stamped = timing.with_every_stamp(with_samples(pieces), rate.hz)
            bursts = clock.pace.bursts
            yield from timing.to_even_rate(
                stamped, rate.hz, bursts=bursts, clock_was_set=note_setting
            )

        return through(evened, self._read(clock.place, place))
