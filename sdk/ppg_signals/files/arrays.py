"""Arrays, in memory or on disk, as columns of numbers. No pickle is ever loaded."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ppg_signals.arrays import Floats
from ppg_signals.files.clocks import Column
from ppg_signals.files.columns import HEAD_ROWS, Rows
from ppg_signals.files.source import PIECE, RecordingError, explained

_MOST_CHANNELS = 256


class Variable(NamedTuple):
    name: str
    array: Any
    """Anything that slices like an array, so that it can stay on disk. Time is its longer axis."""
    stated_hz: float | None = None
    labels: Sequence[str] = ()
    """Of its channels."""
    zone: tzinfo | None = None
    """Of its dates, which it holds in UTC."""
    group: Hashable = None
    """Variables of one length and one group share their rows."""


def as_floats(values: Any) -> Floats:
    """Dates and durations become seconds."""
    if values.dtype.kind == "M":
        values = values - np.datetime64(0, "s")
    if values.dtype.kind == "m":
        values = values / np.timedelta64(1, "s")
    return np.array(values, float)


def _holds_channels(array: Any) -> bool:
    if array.dtype.kind not in "fiumM" or array.size < 2 or array.ndim > 2:
        return False
    return bool(array.size // max(array.shape) <= _MOST_CHANNELS)


class Arrays:
    started: datetime | None = None

    def __init__(self, variables: Iterable[Variable]) -> None:
        self._channels: list[tuple[Any, int, int]] = []  # the array, its time axis, the channel
        self.columns: list[Column] = []
        for variable in variables:
            if _holds_channels(variable.array):
                self.columns += self._add(variable)
        if not self.columns:
            raise RecordingError(f"it holds no array of up to {_MOST_CHANNELS} channels of numbers")

    def _add(self, variable: Variable) -> Iterator[Column]:
        name, array, stated_hz, labels, zone, group = variable
        length, kind = max(array.shape), array.dtype.kind
        count = array.size // length
        if len(labels) != count:
            numbered = [f"{name} {channel + 1}".strip() for channel in range(count)]
            labels = [name] if name and count == 1 else numbered
        for channel, label in enumerate(labels):
            self._channels.append((array, int(np.argmax(array.shape)), channel))
            head = self._slice(len(self._channels) - 1, 0, HEAD_ROWS)
            rows = hash((length, group))
            yield Column(label, head, "", kind in "mM", stated_hz, kind == "M", zone, rows)

    def _slice(self, place: int, first: int, count: int) -> Floats:
        array, axis, channel = self._channels[place]
        span = slice(first, first + count)
        return as_floats(array[((channel, span) if axis else (span, channel))[: array.ndim]])

    def read(self, *places: int) -> Rows:
        length = min(max(self._channels[place][0].shape) for place in places)
        for first in range(0, length, PIECE):
            count = min(PIECE, length - first)
            yield [self._slice(place, first, count) for place in places], (first + count) / length


def from_array(array: Any) -> Arrays:
    names = array.dtype.names
    return Arrays(
        [Variable(name, array[name]) for name in names] if names else [Variable("", array)]
    )


def read_npy(path: Path) -> Arrays:
    with explained("NumPy array"):
        array = np.lib.format.open_memmap(path, "r")
    return from_array(array)
