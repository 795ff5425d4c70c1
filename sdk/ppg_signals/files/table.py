"""Where a text's data starts, and what its columns are called and hold."""

import re
from collections import Counter
from collections.abc import Sequence

from ppg_signals.files.cells import is_missing, is_number
from ppg_signals.files.dates import is_time
from ppg_signals.files.dialects import Row, find_dialect, mostly
from ppg_signals.files.source import RecordingError
from ppg_signals.files.stated_rates import rates_in

MOST_COLUMNS = 500

_HEAD_LINES = 400
_UNIT = re.compile(r"\W*(s|secs?|seconds|[mnuµ]s|[mu]?v|a\.?u|nu|counts?|raw|hh:mm:ss\S*)\W*", re.I)
_ACQKNOWLEDGE = re.compile(r"\d+ channels?")


def _is_numbering(row: Row) -> bool:
    """Such as 0,1,2, which is how a table with no names gets saved."""
    cells = [cell.strip() for cell in row if cell.strip()]
    numberings = ([str(n) for n in range(first, first + len(cells))] for first in (0, 1))
    return len(cells) > 1 and cells in numberings


class Table:
    def __init__(self, text: str, delimiter: str | None, decimal: str | None) -> None:
        """`text` is the file's first block."""
        numbered = [(n, line) for n, line in enumerate(text.split("\n")) if line.strip()]
        places, lines = zip(*numbered[:_HEAD_LINES], strict=True) if numbered else ((), ())
        filled = [line for line in lines if re.search(r"\d", line)]
        if not filled or "\0" in "".join(lines[:9]):
            raise RecordingError("it holds no numbers as text" if lines else "it is empty")
        body = filled[len(filled) // 2 :]
        self.dialect = find_dialect(lines[: lines.index(body[0])], body, delimiter, decimal)

        rows, typical = list(map(self._row, lines)), list(filter(None, map(self._row, body)))
        width = Counter(map(len, typical)).most_common(1)[0][0]
        if width > MOST_COLUMNS:
            raise RecordingError(f"it has {width:,} columns, and {MOST_COLUMNS} is the limit")
        self.examples = [
            [r[i] for r in typical if i < len(r) and not is_missing(r[i])] for i in range(width)
        ]
        """Some cells of each column."""
        self.clocks = [i for i, cells in enumerate(self.examples) if mostly(map(is_time, cells))]
        self._numbers = [
            i for i, cells in enumerate(self.examples) if mostly(map(is_number, cells))
        ]
        if not self._numbers and all(self.examples):
            raise RecordingError(
                f"no column holds numbers; a typical line is '{body[0][:60]}': "
                "if its cells are parted by something else, give --delimiter"
            )
        first = next((i for i, row in enumerate(rows) if self._is_data(row)), 0)
        if _is_numbering(rows[first]) and not any(map(_is_numbering, rows[first + 1 : first + 3])):
            first += 1
        self.names, self.units = self._header(rows[:first], width)
        if labels := self.dialect.labels:
            self.names[-len(labels) :] = labels
        first += self._take_acqknowledge_names(lines[:first], rows[first])
        self.preamble = list(lines[:first])
        """The lines above the data, less the empty ones."""
        self.first_line = places[min(first, len(places) - 1)]

    def _row(self, line: str) -> Row:
        plain = self.dialect.plain(line + "\n").rstrip("\n")
        return self.dialect.cells(plain) if plain else []

    def _is_data(self, row: Row) -> bool:
        cells = [row[place] for place in self._numbers if place < len(row)]
        stamps = [row[place] for place in self.clocks if place < len(row)]
        if not all(is_time(cell) or is_missing(cell) for cell in stamps):
            return False
        readable = all(is_number(cell) or is_missing(cell) for cell in cells)
        stated = any(is_number(cell) or cell.strip().casefold() == "nan" for cell in cells)
        stated |= len(row) == len(self.examples) and any(map(is_time, stamps))
        return len(cells) == len(self._numbers) and readable and stated

    def _has_value(self, row: Row) -> bool:
        return any(is_number(row[at]) or is_time(row[at]) for at in self._numbers + self.clocks)

    def _header(self, above: list[Row], width: int) -> tuple[Row, Row]:
        rows = [
            [cell.strip(" #%'\t\xa0").replace("\ufffds", "µs") for cell in row] + [""] * width
            for row in above
            if not _is_numbering(row) and not (width == 1 and rates_in(row))
        ]
        if titles := next((row for row in rows if row[0] == "ChannelTitle="), None):  # LabChart's
            rows = [["time", *titles[1:]]]
        # A first row of data with a spoilt cell is no header.
        rows = [row for row in rows if not self._has_value(row)] or rows
        needed = max(1, len(self._numbers) + len(self.clocks) - 1)
        units = [""] * width
        rows = [row for row in rows if any(row) and not all(map(is_missing, row))]
        if (
            len(rows) > 1
            and any(map(_UNIT.fullmatch, rows[-1]))
            and all(rows[-2][place] for place in self._numbers)
        ):
            units = rows.pop()
        names = next((r for r in reversed(rows) if sum(map(bool, r)) >= needed), [""] * width)
        return [names[place] or str(place + 1) for place in range(width)], units[:width]

    def _take_acqknowledge_names(self, above: Sequence[str], first_row: Row) -> int:
        """It lists each channel's name and unit. Returns 1 if a row of counts precedes the data."""
        at = next(
            (n for n, line in enumerate(above) if _ACQKNOWLEDGE.fullmatch(line.strip())), None
        )
        if at is None:
            return 0
        channels = [place for place, name in enumerate(self.names) if re.fullmatch(r"CH\d+", name)]
        for place, name in zip(channels, above[at + 1 :: 2], strict=False):
            self.names[place] = name.strip()
        counts = [first_row[place].strip() for place in channels]
        return int(bool(counts) and all(map(str.isdecimal, counts)))
