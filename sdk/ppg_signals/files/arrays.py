"""NumPy and MATLAB files, as columns of numbers. No pickle is ever loaded."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ppg_signals.arrays import Floats
from ppg_signals.files.channels import words
from ppg_signals.files.columns import HEAD_ROWS, Column
from ppg_signals.files.source import PIECE, RecordingError, explained

_MOST_CHANNELS = 256
_RATE_NAME = re.compile(r"(^|\.)(fs|sf|sr|srate|hz|rate|sampl\w*(rate|freq)\w*)(_\w+)?(\.|$)", re.I)


class Arrays:
    """The variables are anything that slices like an array, so that they can stay on disk."""

    def __init__(self, variables: Mapping[str, Any]) -> None:
        numeric = {name: array for name, array in variables.items() if array.dtype.kind in "fiu"}
        self._rates = {
            name: float(np.ravel(array)[0])
            for name, array in numeric.items()
            if array.size == 1 and _RATE_NAME.search(name)
        }
        self._channels: list[tuple[Any, int, int]] = []  # the array, its time axis, the channel
        self.columns: list[Column] = []
        for name, array in numeric.items():
            if (
                array.size > 1
                and array.ndim <= 2
                and array.size // max(array.shape) <= _MOST_CHANNELS
            ):
                self._add(name, array)
        if not self.columns:
            raise RecordingError(f"it holds no array of up to {_MOST_CHANNELS} channels of numbers")

    def _add(self, name: str, array: Any) -> None:
        count = array.size // max(array.shape)
        for channel in range(count):
            self._channels.append((array, int(np.argmax(array.shape)), channel))
            label = name if name and count == 1 else f"{name} {channel + 1}".strip()
            head = self._slice(len(self.columns), 0, HEAD_ROWS)
            self.columns.append(Column(label, head, stated_hz=self._stated_hz(name)))

    def _stated_hz(self, name: str) -> float | None:
        """Of several rates, the one whose name shares a word with the signal's."""
        own = {hz for key, hz in self._rates.items() if set(words(key)) & set(words(name))}
        rates_hz = own if len(own) == 1 else set(self._rates.values())
        return rates_hz.pop() if len(rates_hz) == 1 else None

    def _slice(self, place: int, first: int, count: int) -> Floats:
        array, axis, channel = self._channels[place]
        span = slice(first, first + count)
        return np.array(array[((channel, span) if axis else (span, channel))[: array.ndim]], float)

    def read(self, *places: int) -> Iterator[tuple[list[Floats], float]]:
        length = min(max(self._channels[place][0].shape) for place in places)
        for first in range(0, length, PIECE):
            count = min(PIECE, length - first)
            yield [self._slice(place, first, count) for place in places], (first + count) / length


def read_npy(path: Path) -> Arrays:
    with explained("NumPy array"):
        array = np.lib.format.open_memmap(path, "r")
    return Arrays(
        {name: array[name] for name in array.dtype.names} if array.dtype.names else {"": array}
    )


def _flattened(group: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, member in group.items():
        if name[0] in "_#":  # MATLAB's own bookkeeping
            continue
        if hasattr(member, "items"):
            yield from _flattened(member, f"{prefix}{name}.")
        elif hasattr(member, "dtype") or isinstance(member, int | float):
            yield prefix + name, member if hasattr(member, "dtype") else np.asarray(member)


def read_mat(path: Path) -> Arrays:
    import h5py
    from scipy.io import loadmat

    with explained("MATLAB file"):
        modern = h5py.is_hdf5(path)
        return Arrays(
            dict(_flattened(h5py.File(path) if modern else loadmat(path, simplify_cells=True)))
        )
