"""Numbers and times as people and spreadsheets spell them. What cannot be read is NaN."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime

Parser = Callable[[str], float]

_SPELLING = str.maketrans(
    dict(zip("\u2212\uff0d\uff0e\uff0c", "--.,", strict=True)) | dict.fromkeys(" '\u2019\xa0\u202f")
)
_MISSING = {"", "-", "--", "?", "na", "n/a", "#n/a", "nan", "null", "none"}
_CLOCK = re.compile(r"(?<![\d:])(?:(\d{1,2}):)?(\d{1,2}):(\d{1,2}(?:[.,]\d+)?)\s*([ap]\.?m)?", re.I)


def is_missing(cell: str) -> bool:
    return cell.strip().casefold() in _MISSING


def _reading(decimal: str) -> Parser:
    marks = str.maketrans({",": ".", ".": None} if decimal == "," else {",": None})
    table = {code: to and to.translate(marks) for code, to in _SPELLING.items()} | marks

    def parse(cell: str) -> float:
        try:
            return float(cell.translate(table))
        except ValueError:
            return math.nan

    return parse


_WITH_POINT, _WITH_COMMA = _reading("."), _reading(",")


def is_number(cell: str) -> bool:
    return not (math.isnan(_WITH_POINT(cell)) and math.isnan(_WITH_COMMA(cell)))


def _groups_thousands(cells: Sequence[str], mark: str) -> bool:
    """1,234 alone may be either, but then the two readings differ only in scale."""
    marked = [cell for cell in cells if mark in cell]
    grouped = rf"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+"
    if not all(re.fullmatch(grouped, cell) for cell in marked):
        return False
    plain = [abs(_WITH_POINT(cell)) for cell in cells if mark not in cell]
    return any(cell.count(mark) > 1 for cell in marked) or max(plain, default=0) >= 500


def number_parser(examples: Sequence[str]) -> Parser:
    """The reading of points and commas that fits a column."""
    cells = [cell.translate(_SPELLING) for cell in examples if is_number(cell)]
    if both := next((cell for cell in cells if "," in cell and "." in cell), None):
        return _WITH_COMMA if both.rfind(",") > both.rfind(".") else _WITH_POINT
    commas, points = (sum(mark in cell for cell in cells) for mark in ",.")
    if commas > points:
        return _WITH_POINT if _groups_thousands(cells, ",") else _WITH_COMMA
    if points:
        return _WITH_COMMA if _groups_thousands(cells, ".") and len(cells) > points else _WITH_POINT
    return lambda cell: _WITH_POINT(cell if cell.count(",") != 1 else _lone_comma(cell))


def _lone_comma(cell: str) -> str:
    """In a column that began with whole numbers."""
    return cell if re.search(r"[1-9]\d*,\d{3}\s*$", cell) else cell.replace(",", ".")


def is_time(cell: str) -> bool:
    return _CLOCK.search(cell) is not None


class ClockParser:
    """Seconds, from the successive dates or clock times of one column.

    Outside ISO 8601 only the time of day is read, so 01/02 needs no guess at day and month.
    """

    def __init__(self) -> None:
        self._last_s = math.nan

    def __call__(self, cell: str) -> float:
        with suppress(ValueError):
            moment = datetime.fromisoformat(cell.strip())
            return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
        if (match := _CLOCK.search(cell)) is None:
            return math.nan
        hours, minutes, seconds, half = match.groups()
        hour = int(hours or 0) % 12 + 12 * (half[0] in "pP") if half else int(hours or 0)
        time_s = 3600 * hour + 60 * int(minutes) + float(seconds.replace(",", "."))
        cycle_s = 86_400 if hours else 3600
        if not math.isnan(self._last_s):
            time_s += cycle_s * math.ceil((self._last_s - time_s) / cycle_s - 0.1)
        self._last_s = time_s
        return time_s
