"""CSV and other delimited text, as columns of numbers."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from ppg_signals.arrays import Floats
from ppg_signals.files.cells import ClockParser, Parser, number_parser
from ppg_signals.files.columns import HEAD_ROWS, Column
from ppg_signals.files.source import PIECE
from ppg_signals.files.table import Row, Table

_STATED_RATE = re.compile(
    r"(?:sampl\w*[ _]?(?:rate|freq\w*)|\bfs\b)[^\d\n]{0,12}(\d+(?:[.,]\d+)?)\s*(k?)", re.I
)


def _cell(row: Row, place: int) -> str:
    return row[place] if place < len(row) else ""


class DelimitedText:
    def __init__(self, path: Path) -> None:
        self._size = path.stat().st_size
        self._table = table = Table(path)
        with table.open() as file:
            self._head = list(islice(table.rows(file), HEAD_ROWS))
        stated_hz, self._leading = self._stated_rate()
        self.columns = [
            Column(
                name, self._values(place)[self._leading :], unit, place in table.clocks, stated_hz
            )
            for place, (name, unit) in enumerate(zip(table.names, table.units, strict=True))
        ]

    def _stated_rate(self) -> tuple[float | None, int]:
        """A rate written above the samples, and how many rows that look like data it takes."""
        if len(self._table.names) == 1 and len(self._head) > 2:
            start, rate_hz, sample = self._values(0)[:3].tolist()
            if start > 1e9 > abs(sample) and 1 <= rate_hz <= 1000:  # Empatica's layout
                return rate_hz, 2
        if stated := _STATED_RATE.search("\n".join(self._table.preamble)):
            return float(stated[1].replace(",", ".")) * (1000 if stated[2] else 1), 0
        return None, 0

    def _parser(self, place: int) -> Parser:
        if place in self._table.clocks:
            return ClockParser()
        return number_parser([_cell(row, place) for row in self._head[:1000]])

    def _values(self, place: int) -> Floats:
        return np.fromiter(
            map(self._parser(place), (_cell(row, place) for row in self._head)), float
        )

    def read(self, *places: int) -> Iterator[tuple[list[Floats], float]]:
        parsers = [self._parser(place) for place in places]
        with self._table.open() as file:
            rows = islice(self._table.rows(file), self._leading, None)
            while piece := [[_cell(row, place) for place in places] for row in islice(rows, PIECE)]:
                cells = zip(parsers, zip(*piece, strict=True), strict=True)
                columns = [np.fromiter(map(parse, column), float) for parse, column in cells]
                yield columns, file.buffer.tell() / self._size
