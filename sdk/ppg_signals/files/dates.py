"""Dates and times of day as people and spreadsheets spell them, read as seconds."""

import math
import re
from contextlib import suppress
from datetime import UTC, datetime, tzinfo

import numpy as np
from numpy.typing import NDArray

from ppg_signals.arrays import Floats

TEXT = np.dtype("S48")
"""Long enough for any one cell."""

_CLOCK = re.compile(r"(?<![\d:])(?:(\d{1,2}):)?(\d{1,2}):(\d{1,2}(?:[.,]\d+)?)\s*([ap]\.?m)?", re.I)
_DATE = re.compile(r"(?<!\d)(\d{1,4})([-/.])(\d{1,2})\2(\d{1,4})(?![\d:])")
_MOST_DECIMALS = 9


def is_time(cell: str) -> bool:
    return _CLOCK.search(cell) is not None


def _date_order(cell: str) -> str | None:
    """None where there is no date, or 01/02 leaves it open."""
    if (date := _DATE.search(cell)) is None:
        return None
    first, mark, second, _ = date.groups()
    if len(first) == 4:
        return "ymd"
    if int(first) > 12 or (mark == "." and int(second) <= 12):
        return "dmy"
    return "mdy" if int(second) > 12 else None


def _iso(cell: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(cell.strip())
    return None


class ClockParser:
    """Reads one column's cells in turn. If day and month are in doubt, only the time counts."""

    def __init__(self, example: str) -> None:
        self._order, moment = _date_order(example), _iso(example)
        self.is_dated = self._order is not None or moment is not None
        self.zone: tzinfo | None = moment.tzinfo if moment else None
        self._last_s = math.nan

    def _midnight_s(self, cell: str) -> float:
        if self._order and (date := _DATE.search(cell)):
            parts = dict(zip(self._order, map(int, date.group(1, 3, 4)), strict=True))
            year = parts["y"] + (2000 if parts["y"] < 100 else 0)
            with suppress(ValueError):
                return datetime(year, parts["m"], parts["d"], tzinfo=UTC).timestamp()
        return math.nan

    def __call__(self, cell: str) -> float:
        if moment := _iso(cell):
            return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
        if (match := _CLOCK.search(cell)) is None:
            return math.nan
        hours, minutes, seconds, half = match.groups()
        hour = int(hours or 0) % 12 + 12 * (half[0] in "pP") if half else int(hours or 0)
        time_s = 3600 * hour + 60 * int(minutes) + float(seconds.replace(",", "."))
        if self.is_dated:
            return self._midnight_s(cell) + time_s
        cycle_s = 86_400 if hours else 3600
        if not math.isnan(self._last_s):  # it goes on to the next day, unless it is a little back
            time_s += cycle_s * math.ceil((self._last_s - time_s) / cycle_s - 0.1)
        self._last_s = time_s
        return time_s

    def column(self, cells: NDArray[np.bytes_]) -> Floats:
        """Many cells at once. Only the first of each minute is parsed, and the others' seconds."""
        seconds, starts_minute = np.zeros(len(cells)), np.ones(len(cells), bool)
        middle = _CLOCK.search(cells[len(cells) // 2].decode("latin-1")) if len(cells) else None
        if middle and (at := middle.start(3)) + 3 + _MOST_DECIMALS <= TEXT.itemsize:
            codes = np.ascontiguousarray(cells, TEXT).view(np.uint8).reshape(len(cells), -1)
            seconds, is_read = _seconds(codes[:, at - 1 : at + 3 + _MOST_DECIMALS])
            minutes = cells.astype(f"S{at}")
            starts_minute[1:] = (minutes[1:] != minutes[:-1]) | ~is_read[1:] | ~is_read[:-1]
        firsts = np.flatnonzero(starts_minute)
        minutes_s = [self(cell.decode("latin-1")) for cell in cells[firsts]] - seconds[firsts]
        return np.asarray(np.repeat(minutes_s, np.diff(firsts, append=len(cells))) + seconds)


def _seconds(codes: NDArray[np.uint8]) -> tuple[Floats, NDArray[np.bool_]]:
    """From rows of characters that start as `:07.25` does. Also says which rows do."""
    digits = codes.T - np.uint8(ord("0"))  # anything that is no digit comes out over 9
    is_read = (codes[:, 0] == ord(":")) & (digits[1] <= 9) & (digits[2] <= 9)
    seconds = 10.0 * digits[1] + digits[2]
    goes_on = (codes[:, 3] == ord(".")) | (codes[:, 3] == ord(","))
    for place, decimals in enumerate(digits[4:], 1):
        goes_on &= decimals <= 9
        if not goes_on.any():
            break
        seconds += (decimals * goes_on) * 10.0**-place
    return seconds * is_read, is_read
