"""Text with many samples on a line. Each such layout is read whole, as arrays."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ppg_signals.arrays import Floats
from ppg_signals.files import text_file
from ppg_signals.files.arrays import Arrays, Variable
from ppg_signals.files.cells import BY_DECIMAL_MARK
from ppg_signals.files.source import explained
from ppg_signals.files.table import MOST_COLUMNS
from ppg_signals.names import names_a_time

_MOST_ROWS = 8  # each a channel
_SEPARATORS = re.compile(r"[\s,;\[\]]+")
_SIEMENS_HEADER, _SIEMENS_MARKERS_FROM = 4, 5000
_EMOTIBIT_LINE = re.compile(r"^\d+,\d+,\d+,P[IGR],\d+,\d+,\d", re.MULTILINE)
_EMOTIBIT_LIGHTS = {"PI": "infrared", "PR": "red", "PG": "green"}
_FEWEST_IN_A_BATCH = 10


def _lines(path: Path) -> Iterator[str]:
    for block, _ in text_file.blocks(path):
        yield from block.splitlines()


def _numbers(cells: list[str], decimal: str | None = None) -> Floats:
    return np.fromiter(map(BY_DECIMAL_MARK[decimal or "."], filter(None, cells)), float)


def _whole_text(path: Path) -> str:
    return "".join(block for block, _ in text_file.raw_blocks(path))


def _siemens(path: Path) -> Arrays:
    """A scanner's pulse log. Numbers from 5000 up are markers, and 5002 to 6002 is a comment."""
    line = re.sub(r"\b5002 .*? 6002\b", "", _whole_text(path).partition("\n")[0])
    values = _numbers(line.split())[_SIEMENS_HEADER:]
    return Arrays([Variable("PULS", values[values < _SIEMENS_MARKERS_FROM])])


def _in_rows(path: Path, decimal: str | None) -> Arrays:
    variables: list[Variable] = []
    for line in _whole_text(path).splitlines():
        has_commas = decimal == "," or (
            "," in line and "." not in line and re.search("[;\t]", line)
        )
        cells = re.split(r"[\s;]+", line) if has_commas else _SEPARATORS.split(line)
        if len(cells) > MOST_COLUMNS:
            values, name = _numbers(cells, "," if has_commas else "."), str(len(variables) + 1)
            if np.isnan(values[0]) and cells[0].casefold() != "nan":
                name, values = cells[0], values[1:]
            variables.append(Variable(name, values))
    return Arrays(variables)


def _at_the_end_of(stamp: float, count: int) -> list[float]:
    return [np.nan] * (count - 1) + [stamp]


def _emotibit(path: Path) -> Arrays:
    """Each line is a time, a packet's number, a count, a tag, two more fields, and the samples."""
    stamps_ms, samples = defaultdict[str, list[float]](list), defaultdict[str, list[float]](list)
    for cells in (line.split(",") for line in _lines(path) if _EMOTIBIT_LINE.match(line)):
        values = _numbers(cells[6:]).tolist()
        stamps_ms[cells[3]] += _at_the_end_of(float(cells[0]), len(values))
        samples[cells[3]] += values
    return Arrays(
        [
            Variable(name, np.array(values), group=tag)
            for tag in samples
            for name, values in (("time_ms", stamps_ms[tag]), (_EMOTIBIT_LIGHTS[tag], samples[tag]))
        ]
    )


def _batch(header: list[str]) -> range | None:
    """The columns that are numbered from 0, if there are many and they follow a time."""
    if "0" not in header or not names_a_time(header[0]):
        return None
    first = header.index("0")
    numbered = [place for place, name in enumerate(header) if name == str(place - first)]
    return range(first, numbered[-1] + 1) if len(numbered) >= _FEWEST_IN_A_BATCH else None


def _in_batches(path: Path, delimiter: str, header: list[str], batch: range) -> Arrays:
    stamps: list[float] = []
    samples = []
    for cells in (line.split(delimiter) for line in _lines(path)):
        if len(cells) >= batch.stop and not np.isnan(stamp := BY_DECIMAL_MARK["."](cells[0])):
            stamps += _at_the_end_of(stamp, len(batch))
            samples.append(_numbers([cell or "nan" for cell in cells[batch.start : batch.stop]]))
    names = header[0], f"{header[batch[0]]} to {header[batch[-1]]}"
    return Arrays([Variable(names[0], np.array(stamps)), Variable(names[1], np.ravel(samples))])


def read_packed(path: Path, decimal: str | None) -> Arrays | None:
    """None if it is none of these layouts."""
    text, _ = next(text_file.raw_blocks(path), ("", 1))
    lines = [line for line in text.split("\n", 40)[:40] if line.strip()]
    widths = [len(_SEPARATORS.split(line, MOST_COLUMNS + 1)) for line in lines]
    with explained("table of numbers"):
        if path.suffix.lower() == ".puls" or (widths and "\nPULS Freq Per:" in text):
            return _siemens(path)
        if 0 < sum(width > MOST_COLUMNS for width in widths) <= _MOST_ROWS:
            return _in_rows(path, decimal)
        if len(_EMOTIBIT_LINE.findall(text, 0, 20_000)) > 2:
            return _emotibit(path)
        for delimiter in "\t;,":
            header = [cell.strip() for cell in lines[0].split(delimiter)] if lines else []
            if batch := _batch(header):
                return _in_batches(path, delimiter, header, batch)
    return None
