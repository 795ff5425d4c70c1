"""A line as sketches print it: numbers, each perhaps with a label."""

import re
from functools import lru_cache

_FIELD = re.compile(
    r"""[ >\t]*
    (?: ([A-Za-z_][\w ]{0,30}?) [ ]*[:=\[][ ]*  # IR=1, Avg BPM: 1, IR[1]
      | ([A-Za-z]+) [ ]?                        # S1, Signal 1
    )?
    (-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?) [\]%]? (?:[,;\t ]+|$)""",
    re.VERBOSE | re.ASCII,
)
_VALUE = re.compile(r"-?\d+(?:\.\d+)?(?![\w.]| *[:=\[])")  # not the 2 of SpO2=98
_REMARK = re.compile(r"[A-Za-z !?.]*")


def parse_fields(line: str) -> dict[str, float]:
    """By label, or by position from 1 where there is none. Empty for any other kind of line."""
    fields: dict[str, float] = {}
    at = 0
    while field := _FIELD.match(line, at):
        fields[field[1] or field[2] or str(len(fields) + 1)] = float(field[3])
        if (at := field.end()) == len(line):
            return fields
    return fields if _REMARK.fullmatch(line, at) else {}


def between_numbers(line: str, count: int) -> list[str] | None:
    """What stands around a line's numbers. None if it does not have just `count` of them."""
    between = _VALUE.split(line)
    return between if len(between) == count + 1 else None


@lru_cache(maxsize=256)
def line_pattern(*between: str) -> re.Pattern[bytes]:
    """Matches each line with those around its numbers, and captures the numbers."""
    pattern = r"(-?\d+(?:\.\d+)?)".join(map(re.escape, between))
    return re.compile(f"^{pattern}$".encode("latin-1"), re.MULTILINE)
