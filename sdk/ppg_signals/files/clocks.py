"""Which columns keep time or count samples, and the unit of a time that does not name one."""

import math
from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

import numpy as np

from ppg_signals import names
from ppg_signals.arrays import Floats
from ppg_signals.ticks import Cadence, measure_cadence
from ppg_signals.timing import USUAL_RATES_HZ, Pace

_UNIX_S = 9e8, 4e9  # 1998 to 2096
_SPREADSHEET_DAYS = 30_000, 80_000
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_UNIX_EPOCH = datetime(1970, 1, 1)
_SURE_RATES_HZ = 10, 1100  # a pulse in minutes, read as seconds, would be faster
_BINARY_CLOCKS_HZ = [2**power for power in range(10, 16)]
_TICK_WORDS = {"tick", "ticks", "tics", "cycles"}


class Column(NamedTuple):
    name: str
    head: Floats
    """Its first values, with NaN for what is not a number."""
    unit: str = ""
    is_clock: bool = False
    """It holds dates, times of day or durations, which are read as seconds."""
    stated_hz: float | None = None
    is_dated: bool = False
    """Those seconds count from 1970: in UTC if it has a zone, and else on its own clock."""
    zone: tzinfo | None = None
    group: int = 0
    """Columns of one group share their rows."""


def _steps(column: Column) -> Floats:
    return np.diff(column.head[np.isfinite(column.head)])


def keeps_time(column: Column, direction: int = 1) -> bool:
    """Whether it is a time that rises; or with a direction of -1, falls."""
    steps = direction * _steps(column)
    if column.is_clock or names.names_a_time(column.name):
        return bool(np.sum(steps < 0) <= 0.2 * len(steps) and (direction > 0 or np.any(steps > 0)))
    if len(steps) < 3 or np.mean(steps < 0) > 0.002 or (direction < 0 and names.words(column.name)):
        return False
    # With no name to go by, repeats must come in even packets, which a drift's do not.
    sizes = np.diff(np.flatnonzero(steps))
    is_packed = len(sizes) > 3 and np.mean(sizes == np.median(sizes)) > 0.9
    return bool(np.mean(steps > 0) > 0.98 or (is_packed and direction > 0))


def counter_cadence(column: Column) -> Cadence | None:
    """If it numbers the samples, or by its name their packets. It may wrap."""
    steps = _steps(column)
    if column.is_clock or names.time_unit_s(f"{column.name} {column.unit}") or len(steps) == 0:
        return None
    if names.names_a_counter(column.name) and not names.names_a_time(column.name):
        steps = steps[steps != 0]
    return measure_cadence(column.head) if np.sum(steps == 1) > 0.6 * len(steps) else None


def _is_near(rate_hz: float, within: float) -> bool:
    return any(abs(rate_hz / usual_hz - 1) < within for usual_hz in USUAL_RATES_HZ)


def _unix_unit_s(stamp: float) -> float | None:
    return next((u for u in (1, 1e-3, 1e-6, 1e-9) if _UNIX_S[0] < stamp * u < _UNIX_S[1]), None)


def _is_spreadsheet_day(stamp: float) -> bool:
    return _SPREADSHEET_DAYS[0] < stamp < _SPREADSHEET_DAYS[1]


def unit_s(column: Column, pace: Pace) -> float | None:
    """A time's unit, if it is named or beyond doubt."""
    words = names.words(column.name)
    if column.is_clock:
        return 1.0
    if words and not names.names_a_time(column.name):
        return None
    if named_s := names.time_unit_s(f"{column.name} {column.unit}"):
        return named_s
    if _TICK_WORDS.intersection([*words, *names.words(column.unit)]):
        return None
    low_hz, high_hz = _SURE_RATES_HZ
    stamp = float(np.nanmedian(column.head))
    if (unix_s := _unix_unit_s(stamp)) and low_hz < pace.rate / unix_s < 100 * high_hz:
        return unix_s
    if _is_spreadsheet_day(stamp) and low_hz < pace.rate / 86_400 < high_hz:
        return 86_400.0
    # Units lie a thousand apart, so at most one gives a rate that a sensor has.
    guess_s = 1000.0 ** math.floor(math.log(pace.rate / low_hz, 1000))
    if not 1e-9 <= guess_s <= 1 or pace.rate / guess_s > high_hz or abs(pace.rate - 1) < 0.01:
        return None
    if guess_s == 1 or _is_near(pace.rate / guess_s, 0.01):
        return guess_s
    may_be_ticks = any(_is_near(pace.rate * clock_hz, 0.001) for clock_hz in _BINARY_CLOCKS_HZ)
    return None if may_be_ticks else guess_s


def wall_clock(column: Column, stamp: float, own_unit_s: float | None) -> datetime | None:
    """The date and time that one of its stamps stands for, if it has dates."""
    if column.is_dated and column.zone:
        return datetime.fromtimestamp(stamp, column.zone)
    if column.is_dated:
        return _UNIX_EPOCH + timedelta(seconds=stamp)
    if column.is_clock or own_unit_s is None:
        return None
    if own_unit_s == 86_400 and _is_spreadsheet_day(stamp):
        return _SPREADSHEET_EPOCH + timedelta(days=stamp)
    if _UNIX_S[0] < stamp * own_unit_s < _UNIX_S[1]:
        return datetime.fromtimestamp(stamp * own_unit_s, UTC)
    return None
