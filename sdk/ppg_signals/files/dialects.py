"""How a text's lines are cut into cells, worked out from some typical ones."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from ppg_signals.fields import between_numbers, parse_fields
from ppg_signals.files.cells import is_number
from ppg_signals.files.source import RecordingError

Row = list[str]

_LOG_STAMP = re.compile(r"^ *(?:\[([^]\n]*\d:\d[^]\n]*)\]|(\S*\d:\d\S*) ->) *", re.MULTILINE)
_DATE_AND_TIME = re.compile(r"(?<=[-/.]\d\d)(\d\d)? (?=\d+:\d)|(?<=\d) (?=[AP]M\b)")


def mostly(facts: Iterable[object]) -> bool:
    counts = Counter(map(bool, facts))
    return counts[True] > counts[False]


class Dialect(NamedTuple):
    delimiter: str | None
    """None for any run of spaces."""
    is_logged: bool = False
    """A serial monitor has put a time before each line."""
    labels: Sequence[str] = ()
    """Of lines such as `red=1, ir=2`."""
    has_times: bool = False

    def plain(self, text: str) -> str:
        """Those lines as nothing but cells and delimiters."""
        if self.labels:
            return self._unlabelled(text)
        if self.is_logged:
            return self._with_stamp_cells(text)
        if self.delimiter is None and self.has_times:  # a date and its time are one cell
            return _DATE_AND_TIME.sub(lambda found: f"{found[1] or ''}_", text)
        return text

    def _with_stamp_cells(self, text: str) -> str:
        mark, lines = self.delimiter or ",", text.count("\n")
        if self.delimiter and text.count(" -> ") == lines:
            return text.replace(" -> ", mark)
        if self.delimiter and text.count("[") == text.count("] ") == lines:
            return text.replace("[", "").replace("] ", mark)
        rows = (_stamp_and_rest(line) for line in text.splitlines())
        if self.delimiter:
            return "".join(f"{stamp}{mark}{rest}\n" for stamp, rest in rows)
        return "".join(f'"{stamp}" {rest}\n' for stamp, rest in rows)

    def _unlabelled(self, text: str) -> str:
        """Lines of other kinds, such as one for each beat, are left out."""
        if cells := self._alike(text):
            return cells
        lines = []
        for line in text.splitlines():
            stamp, rest = _stamp_and_rest(line) if self.is_logged else ("", line)
            if self.labels[0] in (fields := parse_fields(rest)):
                numbers = [str(fields.get(label, "nan")) for label in self.labels]
                lines.append("\t".join([stamp, *numbers] if self.is_logged else numbers) + "\n")
        return "".join(lines)

    def _alike(self, text: str) -> str | None:
        """Where the lines differ only in their numbers, their labels can simply be deleted."""
        stamp, first = _stamp_and_rest(line := text[: text.find("\n")])
        if list(parse_fields(first)) != list(self.labels):
            return None
        if (between := between_numbers(first, len(self.labels))) is None:
            return None
        if self.is_logged:
            before, _, after = line[: len(line) - len(first)].partition(stamp or "\n")
            between = [before, after + between[0], *between[1:]]
        count, opening, closing = text.count("\n"), between[0], between[-1]
        text = f"\n{text}"
        steps = [(f"{closing}\n", "\n"), (f"\n{opening}", "\n")]
        steps += [(each, "\t") for each in sorted(between[1:-1], key=len, reverse=True)]
        for old, new in steps:
            text = text if old == new else text.replace(old, new)
        is_plain = not text.encode().translate(None, b"0123456789.-:/ \t\n")
        return text[1:] if is_plain and text.count("\t") == count * (len(between) - 2) else None

    def cells(self, line: str) -> Row:
        """Of one plain line, so that a stray quote cannot swallow the lines after it."""
        if '"' not in line:
            return line.split(self.delimiter)
        line = line if self.delimiter else line.strip().replace("\t", " ")
        return next(csv.reader([line], delimiter=self.delimiter or " ", skipinitialspace=True))


def _stamp_and_rest(line: str) -> tuple[str, str]:
    stamp = _LOG_STAMP.match(line)
    return (stamp[1] or stamp[2], line[stamp.end() :]) if stamp else ("", line)


def _labels(body: Sequence[str]) -> list[str]:
    [(labels, count)] = Counter(tuple(parse_fields(line)) for line in body).most_common(1)
    # A name such as P01 at the start of each row of a table is no label.
    marked = re.search(r"[A-Za-z]\w* ?[:=\[]", body[0]) or len(labels) == 1
    labelled = labels and marked and not any(map(str.isdecimal, labels))
    return list(labels) if labelled and count > 0.3 * len(body) else []


def _comma_or_decimal(above: Sequence[str], body: Sequence[str]) -> str:
    """Lines such as 0,512 are one number or two."""
    header = next((line for line in reversed(above) if re.search(r"[^\W\deE]", line)), None)
    firsts = [int(match[0]) for line in body if (match := re.match(r"\s*-?\d+", line))]
    if (header and "," in header) or all(a < b for a, b in pairwise(firsts)):
        return ","
    if header or any("," not in line for line in body) or set(firsts) <= {0, 1}:
        return ";"
    raise RecordingError(
        f"'{body[0].strip()}' may be one number or two: give --decimal , or --delimiter ,"
    )


def _delimiter(above: Sequence[str], body: Sequence[str], decimal: str | None) -> str | None:
    for delimiter in "\t;|":
        if mostly(len(Dialect(delimiter).cells(line)) > 1 for line in body):
            return delimiter
    rows = [Dialect(None).cells(line) for line in body]
    if mostly(len(row) > 1 and all(c[-1:] != "," and is_number(c) for c in row) for row in rows):
        return None
    if mostly(re.fullmatch(r"\s*-?\d+(,\d+([eE][-+]?\d+)?)\s*", line) for line in body):
        return {",": ";", ".": ","}[decimal] if decimal else _comma_or_decimal(above, body)
    if mostly("," in line for line in body):
        return ","
    return ";" if mostly(len(row) == 1 for row in rows) else None  # a lone column needs none


def find_dialect(
    above: Sequence[str], body: Sequence[str], delimiter: str | None, decimal: str | None
) -> Dialect:
    """`delimiter` and `decimal` are the user's word, where there is one."""
    is_logged = mostly(_LOG_STAMP.match(line) for line in body)
    if is_logged:
        body = [_stamp_and_rest(line)[1] for line in body]
    has_times = any(":" in line for line in body)
    if delimiter:
        return Dialect(delimiter if delimiter != " " else None, is_logged, (), has_times)
    if labels := _labels(body):
        return Dialect("\t", is_logged, labels)
    return Dialect(_delimiter(above, body, decimal), is_logged, (), has_times)
