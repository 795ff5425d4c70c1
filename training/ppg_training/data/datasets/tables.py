"""A dataset's table of labels, as a spreadsheet may have saved it."""

import csv
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from ppg_training.errors import DataError

_MOST_TITLE_LINES = 50


def rows(path: Path, *required: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line number and cells, one at a time. Column names are in lower case."""
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        first = list(islice(file, _MOST_TITLE_LINES)) or [""]
        line = max(first, key=lambda text: sum(name in text.lower() for name in required))
        above, delimiter = first.index(line), max(",;\t|", key=line.count)
        reader = csv.reader(chain(first[above:], file), delimiter=delimiter)
        header = [name.strip().casefold() for name in next(reader)]
        if missing := [name for name in required if name not in header]:
            raise DataError(f"{path} has no column named {', '.join(missing)}")
        for cells in (cells for cells in reader if any(map(str.strip, cells))):
            number = above + reader.line_num
            if len(cells) < len(header):
                counts = f"it has {len(cells)} cells, and the header has {len(header)}"
                raise DataError(f"{path}, line {number}: {counts}")
            yield number, dict(zip(header, map(str.strip, cells), strict=False))
