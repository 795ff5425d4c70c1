"""What is kept of a recording's readings, in memory that does not grow with its length."""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ppg_bridge import Update
from ppg_sdk import Reading, Status, Stream

_VITALS = ("heart_rate_bpm", "respiratory_rate_bpm", "sdnn_ms", "rmssd_ms", "pnn50_percent")
_LONGEST_TIMELINE = 4000


class Excerpt(NamedTuple):
    quality: float
    end_s: float
    waveform: NDArray[np.float32]


class Summary:
    def __init__(self) -> None:
        self.seconds = self.beats = 0
        self.statuses: Counter[str] = Counter()
        self.rhythms: Counter[str] = Counter()
        self.polarities: Counter[str] = Counter()
        self.timeline: list[Reading] = []
        """Every `stride_s`th reading."""
        self.stride_s = 1
        self.excerpt: Excerpt | None = None
        """The cleanest waveform seen."""
        self._values: defaultdict[str, Counter[float]] = defaultdict(Counter)
        self._qualities = deque([0.0] * 10, maxlen=10)

    def add(self, readings: Sequence[Reading], stream: Stream | Update) -> None:
        """Take the readings that `stream` has just returned, or an update's own."""
        for reading in readings:
            self._count(reading)
            if self.seconds % self.stride_s == 0:
                self.timeline.append(reading)
            if len(self.timeline) == _LONGEST_TIMELINE:
                self.timeline, self.stride_s = self.timeline[1::2], 2 * self.stride_s
        if readings and readings[-1].status is Status.OK and stream.polarity:
            self.polarities[stream.polarity] += 1
            if self.excerpt is None or sum(self._qualities) > self.excerpt.quality:
                self.excerpt = Excerpt(sum(self._qualities), self.seconds, stream.waveform)

    def _count(self, reading: Reading) -> None:
        self.seconds += 1
        self.beats += len(reading.beat_times_s)
        self.statuses[reading.status] += 1
        self._qualities.append(reading.quality)
        if reading.rhythm:
            self.rhythms[reading.rhythm] += 1
        values = {name: getattr(reading, name) for name in _VITALS}
        if pressure := reading.blood_pressure:
            values["systolic_low"], values["systolic_high"] = pressure.systolic_range_mmhg
            values["diastolic_low"], values["diastolic_high"] = pressure.diastolic_range_mmhg
        for name, value in values.items():
            if value is not None:
                self._values[name][round(value, 1)] += 1

    def share_given(self, name: str) -> float:
        return self._values[name].total() / self.seconds

    def quantile(self, name: str, share: float) -> float:
        """Of a value that was given at least once."""
        values, counts = np.array(sorted(self._values[name].items())).T
        return float(values[np.searchsorted(counts.cumsum(), share * counts.sum())])
