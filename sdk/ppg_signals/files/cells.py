"""Numbers as people and spreadsheets spell them. What cannot be read is NaN."""

import math
import re
from collections.abc import Callable, Sequence

Parser = Callable[[str], float]

_SPELLING = str.maketrans(
    dict(zip("\u2212\uff0d\uff0e\uff0c", "--.,", strict=True))
    | dict.fromkeys(" '\u2019\xa0\u202f\ufffd")
)
_MISSING = {"", "-", "--", "?", "na", "n/a", "#n/a", "nan", "null", "none"}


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
BY_DECIMAL_MARK = {".": _WITH_POINT, ",": _WITH_COMMA}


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
