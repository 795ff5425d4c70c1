"""CSV and other delimited text, as columns of numbers."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from ppg_signals.files import dates, text_file
from ppg_signals.files.cells import BY_DECIMAL_MARK, number_parser
from ppg_signals.files.clocks import Column
from ppg_signals.files.columns import HEAD_ROWS, Rows
from ppg_signals.files.dates import ClockParser
from ppg_signals.files.stated_rates import rate_of, rates_in
from ppg_signals.files.table import Table

_BLANK_LINES = re.compile(r"(?<=\n)\n+")
_SURELY_MISSING = 3  # blank lines in a row; fewer may only space the file out
_STRAY_BLANK_SHARE = 0.002
_SMALL_BLOCK = 2000  # lines


def _with_decimal_comma(cell: str) -> float:
    return float(cell.replace(".", "").replace(",", "."))


class DelimitedText:
    def __init__(
        self,
        path: Path,
        delimiter: str | None = None,
        decimal: str | None = None,
        names: Sequence[str] = (),
        stated_hz: float | None = None,
    ) -> None:
        """`names` and `stated_hz` are what another file says of this one."""
        self._path = path
        text, _ = next(text_file.blocks(path), ("", 1))
        self._table = table = Table(text, delimiter, decimal)
        self._first_line, self._dialect = table.first_line, table.dialect
        self._parsers = [
            BY_DECIMAL_MARK[decimal] if decimal else number_parser(cells)
            for cells in table.examples
        ]
        self.started: datetime | None = None
        lines = text.split("\n")[self._first_line : self._first_line + HEAD_ROWS][:-1]
        self._blanks_are_samples = self._has_missing_samples(lines)
        stated_hz = stated_hz or self._take_empaticas_lines(lines)

        places = range(len(table.names))
        heads = next(self._read(places, HEAD_ROWS), ([np.empty(0)] * len(places), 1))[0]
        names = [*names, *table.names[len(names) :]]
        rates_hz = rates_in(table.preamble)
        self.columns = []
        for place, name, unit, head in zip(places, names, table.units, heads, strict=False):
            column = Column(name, head, unit, stated_hz=stated_hz or rate_of(name, rates_hz))
            if clock := self._clock(place):
                column = column._replace(is_clock=True, is_dated=clock.is_dated, zone=clock.zone)
            self.columns.append(column)

    def _clock(self, place: int) -> ClockParser | None:
        if place not in self._table.clocks:
            return None
        return ClockParser(next(filter(dates.is_time, self._table.examples[place])))

    def _has_missing_samples(self, lines: Sequence[str]) -> bool:
        """In a lone column, a blank line is a missing sample, unless they only space the others."""
        blanks = np.flatnonzero([not line for line in lines])
        if len(blanks) <= max(_STRAY_BLANK_SHARE * len(lines), _SURELY_MISSING):
            return False
        return len(np.unique(np.diff(blanks))) > 2 or bool(np.all(np.diff(blanks) == 1))

    def _take_empaticas_lines(self, lines: Sequence[str]) -> float | None:
        """Its first two are the start in Unix time, and the rate."""
        if len(self._table.names) > 1 or len(lines) < 3:
            return None
        start_s, rate_hz, sample = map(self._parsers[0], lines[:3])
        if not (4e9 > start_s > 1e9 > abs(sample) and 1 <= rate_hz <= 1000):
            return None
        self.started, self._first_line = datetime.fromtimestamp(start_s, UTC), self._first_line + 2
        return rate_hz

    def _blank_run(self, found: re.Match[str]) -> str:
        is_missing = self._blanks_are_samples or len(found[0]) >= _SURELY_MISSING
        return "nan\n" * len(found[0]) if is_missing else ""

    def read(self, *places: int) -> Rows:
        return self._read(places, None)

    def _read(self, places: Sequence[int], most_lines: int | None) -> Rows:
        clocks = {place: clock for place in places if (clock := self._clock(place))}
        blanks = ""  # at the end of a block, where they may be the end of the file
        for number, (text, share_read) in enumerate(text_file.blocks(self._path)):
            if number == 0:
                text = "".join(text.split("\n", self._first_line)[self._first_line :])
            if len(self._table.names) == 1 and not self._dialect.labels:
                whole = (blanks + text).rstrip("\n")
                blanks = "\n" * (len(blanks) + len(text) - len(whole) - bool(whole))
                if text.startswith("\n") or "\n\n" in whole or whole.startswith("\n"):
                    whole = _BLANK_LINES.sub(self._blank_run, f"\n{whole}")[1:]
                text = f"{whole}\n"
            text = self._dialect.plain(text)
            lines = text.split("\n")[:-1][:most_lines]
            table = self._parsed(lines, places)
            yield (
                [
                    clocks[place].column(table[name]) if place in clocks else table[name]
                    for place, name in zip(places, table.dtype.names, strict=True)
                ],
                share_read,
            )

    def _parsed(self, lines: list[str], places: Sequence[int]) -> Any:
        """NumPy reads clean lines. Those that it refuses are tidied first."""
        kinds = [dates.TEXT if place in self._table.clocks else np.dtype(float) for place in places]
        row_type = np.dtype([("", kind) for kind in kinds])
        if any(lines):
            try:
                return self._loaded(lines, places, row_type)
            except ValueError:
                if len(lines) > _SMALL_BLOCK:  # most of them may still be clean
                    starts = range(0, len(lines), _SMALL_BLOCK)
                    parts = [self._parsed(lines[at : at + _SMALL_BLOCK], places) for at in starts]
                    return np.concatenate(parts)
        return self._tidied(lines, places, row_type)

    def _loaded(self, lines: list[str], places: Sequence[int], row_type: np.dtype[Any]) -> Any:
        """Raises ValueError."""
        delimiter, converters = self._dialect.delimiter, {}
        for place in places:
            if place not in self._table.clocks and self._parsers[place] is BY_DECIMAL_MARK[","]:
                converters[place] = _with_decimal_comma
        options: dict[str, Any] = {"usecols": places, "quotechar": '"', "converters": converters}
        table = np.loadtxt(lines, row_type, None, delimiter, ndmin=1, **options)
        if len(table) != len(lines) - lines.count(""):
            raise ValueError("a stray quote has swallowed some lines")
        return table

    def _tidied(self, lines: list[str], places: Sequence[int], row_type: np.dtype[Any]) -> Any:
        """Empty rows, comments and repeats of the header are left out."""
        repeats, padding = set(self._table.preamble), [""] * len(self._table.names)
        rows = [
            self._dialect.cells(line.strip("\ufeff\0")) + padding
            for line in lines
            if line.strip(",;|\t \0") and line not in repeats and line[:2] != "# "
        ]
        table = np.empty(len(rows), row_type)
        for place, name in zip(places, row_type.names or (), strict=True):
            cells = [row[place] for row in rows]
            if place in self._table.clocks:
                table[name] = [cell.encode("latin-1", "replace") for cell in cells]
            else:
                table[name] = list(map(self._parsers[place], cells))
        return table
