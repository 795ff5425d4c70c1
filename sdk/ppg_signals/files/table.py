"""The layout of delimited text, worked out from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path
from typing import TextIO

import charset_normalizer

from ppg_signals.fields import parse_fields
from ppg_signals.files.cells import is_missing, is_number, is_time
from ppg_signals.files.source import RecordingError

Row = list[str]
Splitter = Callable[[Iterable[str]], Iterator[Row]]

_LONGEST_LINE = 100_000
_MOST_COLUMNS = 500
_HEAD_LINES = 400
_UNIT = re.compile(r"\W*(s|secs?|seconds|[mnuµ]s|[mu]?v|a\.?u|nu|counts?|raw|hh:mm:ss\S*)\W*", re.I)
_LOGGED = re.compile(r"\s*(?:\[([^]]*\d:\d[^]]*)\]|(\S*\d:\d\S*) ->)\s*")


def _lines(file: TextIO) -> Iterator[str]:
    while line := file.readline(_LONGEST_LINE):
        if len(line) == _LONGEST_LINE:
            raise RecordingError("a line is over 100,000 characters: put one sample on each line")
        if line := line.strip("\ufeff\0\x1a\n"):
            yield line


def _by_spaces(lines: Iterable[str]) -> Iterator[Row]:
    """A date and the time after it are one cell."""
    cell = re.compile(r'"([^"]*)"|((?:\S+[-/.]\d\d+ )?\d+:\d\S*(?: [AP]M)?|\S+)')
    return ([quoted or bare for quoted, bare in cell.findall(line)] for line in lines)


def _by(delimiter: str) -> Splitter:
    # One line at a time, so that a stray quote cannot swallow the lines after it.
    return lambda lines: (
        next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        if '"' in line
        else line.split(delimiter)
        for line in lines
    )


def _labels(body: Sequence[str]) -> list[str]:
    """The labels of lines such as `red=1, ir=2`, as a serial monitor saves them."""
    lines = [parse_fields(_LOGGED.sub("", line, 1)) for line in body]
    [(labels, count)] = Counter(map(tuple, lines)).most_common(1)
    # A name such as P01 at the start of each row of a table is no label.
    marked = re.search(r"[A-Za-z]\w* ?[:=\[]", _LOGGED.sub("", body[0], 1)) or len(labels) == 1
    labelled = labels and marked and not any(map(str.isdecimal, labels))
    return list(labels) if labelled and count > 0.3 * len(body) else []


def _by_labels(labels: Sequence[str]) -> Splitter:
    """Lines of other kinds, such as one for each beat, give an empty row."""
    return lambda lines: (
        [str(fields.get(label, "")) for label in labels] if labels[0] in fields else []
        for fields in map(parse_fields, lines)
    )


def _after_log_stamp(split: Splitter) -> Splitter:
    def split_logged(lines: Iterable[str]) -> Iterator[Row]:
        for line in lines:
            stamp = _LOGGED.match(line)
            cells = next(split([line[stamp.end() :] if stamp else line]))
            yield [stamp[1] or stamp[2] if stamp else "", *cells] if cells else []

    return split_logged


def _mostly(facts: Iterable[object]) -> bool:
    counts = Counter(map(bool, facts))
    return counts[True] > counts[False]


def _splitter(above: Sequence[str], body: Sequence[str]) -> Splitter:
    if _mostly(_LOGGED.match(line) for line in body):
        return _after_log_stamp(_splitter(above, [_LOGGED.sub("", line, 1) for line in body]))
    if labels := _labels(body):
        return _by_labels(labels)
    for delimiter in "\t;|":
        if _mostly(len(row) > 1 for row in _by(delimiter)(body)):
            return _by(delimiter)
    if _mostly(
        len(row) > 1 and all(c[-1:] != "," and is_number(c) for c in row)
        for row in _by_spaces(body)
    ):
        return _by_spaces
    if _mostly(re.fullmatch(r"\s*-?\d+(,\d+([eE][-+]?\d+)?)\s*", line) for line in body):
        return _comma_or_decimal(above, body)
    return _by(",") if _mostly("," in line for line in body) else _by_spaces


def _comma_or_decimal(above: Sequence[str], body: Sequence[str]) -> Splitter:
    """Lines such as 0,512 are one number or two."""
    header = next((line for line in reversed(above) if re.search(r"[^\W\deE]", line)), None)
    firsts = [int(match[0]) for line in body if (match := re.match(r"\s*-?\d+", line))]
    if (header and "," in header) or all(a < b for a, b in pairwise(firsts)):
        return _by(",")
    if header or any("," not in line for line in body) or set(firsts) <= {0, 1}:
        return _by(";")
    raise RecordingError(
        f"'{body[0].strip()}' may be one number or two: add a first line that names the columns"
    )


class Table:
    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as file:
            guess = charset_normalizer.from_bytes(file.read(1 << 16)).best()
        if guess is None:
            raise RecordingError("it is not text, nor a format known by its file name")
        self._encoding = "utf-8" if guess.encoding == "ascii" else guess.encoding
        with self.open() as file:
            lines = [line for line in islice(_lines(file), _HEAD_LINES) if line.strip()]
        filled = [line for line in lines if re.search(r"\d", line)]
        if not filled:
            raise RecordingError("it holds no numbers" if lines else "it is empty")
        body = filled[len(filled) // 2 :]
        self._split = _splitter(lines[: lines.index(body[0])], body)

        rows, typical = list(self._split(lines)), list(filter(None, self._split(body)))
        width = Counter(map(len, typical)).most_common(1)[0][0]
        if width > _MOST_COLUMNS:
            raise RecordingError(
                f"it has {width:,} columns, and {_MOST_COLUMNS} is the limit: "
                "put one sample on each line"
            )
        columns = [
            [r[i] for r in typical if i < len(r) and not is_missing(r[i])] for i in range(width)
        ]
        self.clocks = [i for i, cells in enumerate(columns) if _mostly(map(is_time, cells))]
        self.numbers = [i for i, cells in enumerate(columns) if _mostly(map(is_number, cells))]
        if not self.numbers:
            raise RecordingError(f"no column holds numbers; a typical line is '{body[0][:60]}'")
        self._skipped = next((i for i, row in enumerate(rows) if self._is_data(row)), 0)
        self.preamble = lines[: self._skipped]
        """The lines above the data."""
        self.names, self.units = self._header(rows[: self._skipped], width)
        if labels := _labels(body):
            self.names[-len(labels) :] = labels

    def _is_data(self, row: Row) -> bool:
        cells = [row[place] for place in self.numbers if place < len(row)]
        if not all(is_time(row[p]) or is_missing(row[p]) for p in self.clocks if p < len(row)):
            return False
        readable = all(is_number(cell) or is_missing(cell) for cell in cells)
        stated = any(is_number(cell) or cell.strip().casefold() == "nan" for cell in cells)
        return len(cells) == len(self.numbers) and readable and stated

    def _has_value(self, row: Row) -> bool:
        return any(
            is_number(row[place]) or is_time(row[place]) for place in self.numbers + self.clocks
        )

    def _header(self, above: list[Row], width: int) -> tuple[Row, Row]:
        rows = [[cell.strip(" #%'\t\xa0") for cell in row] + [""] * width for row in above]
        # A first row of data with a spoilt cell is no header.
        rows = [row for row in rows if not self._has_value(row)] or rows
        needed = max(1, len(self.numbers) + len(self.clocks) - 1)
        units = [""] * width
        rows = [row for row in rows if any(row) and not all(map(is_missing, row))]
        if (
            len(rows) > 1
            and any(map(_UNIT.fullmatch, rows[-1]))
            and all(rows[-2][place] for place in self.numbers)
        ):
            units = rows.pop()
        names = next((r for r in reversed(rows) if sum(map(bool, r)) >= needed), [""] * width)
        return [names[place] or str(place + 1) for place in range(width)], units[:width]

    def open(self) -> TextIO:
        return self._path.open(encoding=self._encoding, errors="replace")

    def rows(self, file: TextIO) -> Iterator[Row]:
        """The data. Empty rows, comments and repeats of the header are left out."""
        lines = islice(filter(str.strip, _lines(file)), self._skipped, None)
        repeats = set(self.preamble)
        kept = (line for line in lines if line not in repeats and line[:2] != "# ")
        return filter(None, self._split(line for line in kept if line.strip(",;|\t ")))
