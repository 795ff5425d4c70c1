"""One JSON object as rows of fields. It holds one sample, or a list of them for each channel."""

import json
import math
from collections.abc import Iterator

from ppg_signals.names import is_another_signal, words

Fields = dict[str, float]

_DEEPEST = 3
_MOST_FIELDS = 64


def _number(value: object) -> float:
    return float(value) if isinstance(value, int | float) else math.nan


def _is_acceleration(name: str) -> bool:
    return any(word == "a" or word.startswith("acc") for word in words(name))


def _channels(value: object, name: str, depth: int) -> Iterator[tuple[str, list[float] | float]]:
    if depth > _DEEPEST:
        return
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _channels(member, f"{name} {key.casefold()}".strip(), depth + 1)
    elif isinstance(value, int | float):
        yield name, float(value)
    elif not isinstance(value, list) or not value:
        return
    elif all(isinstance(row, list) and len(row) == 3 for row in value):
        for place, axis in enumerate("xyz"):
            yield f"{name} {axis}", [_number(row[place]) for row in value]
    elif len(value) == 3 and _is_acceleration(name) and not set("xyz") & set(name[-1]):
        yield from ((f"{name} {axis}", _number(v)) for axis, v in zip("xyz", value, strict=True))
    else:
        yield name, list(map(_number, value))


def _stretched(values: list[float] | float, count: int) -> list[float]:
    """A channel at another rate is spread evenly over the samples."""
    if not isinstance(values, list):
        return [values] * count
    if len(values) >= count:
        return [values[place * len(values) // count] for place in range(count)]
    spread = [math.nan] * count
    for place, value in enumerate(values):
        spread[place * count // len(values)] = value
    return spread


def parse_json(line: bytes) -> list[Fields]:
    """No rows for a line that is damaged."""
    try:
        channels = dict(_channels(json.loads(line), "", 0))
    except (ValueError, OverflowError, RecursionError):
        return []
    if not 0 < len(channels) <= _MOST_FIELDS:
        return []
    lengths = {name: len(values) for name, values in channels.items() if isinstance(values, list)}
    count = max((n for name, n in lengths.items() if not is_another_signal(name)), default=1)
    columns = [_stretched(values, count) for values in channels.values()]
    return [dict(zip(channels, row, strict=True)) for row in zip(*columns, strict=True)]
