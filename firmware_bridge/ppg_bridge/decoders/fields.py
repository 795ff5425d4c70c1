"""From named fields to samples, for protocols in which the sender chooses what it sends."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from operator import mul
from typing import NamedTuple

from ppg_bridge.decoders.sample import MISSING, Sample, known_pulse, known_spo2
from ppg_signals.names import named_ppg

Columns = Mapping[str, Sequence[float]]
"""By name, in lower case. All are as long as each other, with NaN for what a line lacked."""

SENSOR_OFF = "no finger"
"""The column that is 1 while the device says so."""


class Layout(NamedTuple):
    """Which field holds what."""

    ppg: str
    red: str | None = None
    axes: tuple[str, ...] = ()
    unit_g: float = 1.0
    tick: str | None = None


def _device_numbers(columns: Columns, names: Sequence[str], flag: str) -> Iterable[float] | None:
    """SparkFun's example prints a flag of 0 or 1 after each number, to say if it is valid."""
    for name in names:
        if name in columns and len(columns) > 1:
            return map(mul, columns[name], columns.get(flag, repeat(1)))
    return None


class FieldDecoder(ABC):
    def __init__(self, layout: Layout | None = None) -> None:
        self.layout = layout
        self.names: list[str] = []
        """Of the fields that samples come with. A field with no label is named by its position."""
        self.titles: list[str] = []
        """What a header called the same fields; or else their names."""

    @abstractmethod
    def columns(self, data: bytes) -> Columns: ...

    def feed(self, data: bytes) -> list[Sample]:
        columns = self.columns(data)
        if not columns:
            return []
        layout = self.layout or self._likeliest_layout()
        values = columns.get(layout.ppg) or [math.nan] * len(next(iter(columns.values())))
        if len(columns) == 1:
            samples = [Sample(value) for value in values]
        else:
            samples = self._with_other_fields(values, columns, layout)
        if math.isnan(sum(values)):
            return [MISSING if math.isnan(each.value) else each for each in samples]
        return samples

    def _likeliest_layout(self) -> Layout:
        places = named_ppg(dict(enumerate(self.titles)))
        return Layout(self.names[places[0] if places else 0])

    def _with_other_fields(
        self, values: Sequence[float], columns: Columns, layout: Layout
    ) -> list[Sample]:
        spo2s = _device_numbers(columns, ["spo2"], "spo2valid")
        rates = _device_numbers(columns, ["avg bpm", "bpm", "hr"], "hrvalid")
        rows: Iterable[tuple[float, float, float] | None] = repeat(None)
        if layout.axes and all(axis in columns for axis in layout.axes):
            unit_g = layout.unit_g
            rows = [
                None if math.isnan(x + y + z) else (x * unit_g, y * unit_g, z * unit_g)
                for x, y, z in zip(*(columns[axis] for axis in layout.axes), strict=True)
            ]
        samples = list(
            map(
                Sample,
                values,
                repeat(False),
                repeat(None) if spo2s is None else map(known_spo2, spo2s),
                repeat(None) if rates is None else map(known_pulse, rates),
                columns.get(layout.red or "", repeat(math.nan)),
                rows,
                columns.get(layout.tick or "", repeat(math.nan)),
            )
        )
        for place, flag in enumerate(columns.get(SENSOR_OFF, ())):
            if flag == 1:
                samples[place] = Sample(values[place], True, tick=samples[place].tick)
        return samples
