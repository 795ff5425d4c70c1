"""What is kept of a recording's readings, in memory that does not grow with its length."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ppg_bridge import Update
from ppg_sdk import Episode, Reading, Status, Stream

_VITALS = ("heart_rate_bpm", "respiratory_rate_bpm", "sdnn_ms", "rmssd_ms", "pnn50_percent")
_LONGEST_TIMELINE = 4000  # then every other reading is dropped; a plot could show no more
_EXCERPT_S = 10  # a waveform is rated by the quality of this many readings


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
        self._episodes: dict[float, Episode] = {}
        # How often each value was given, rounded to a tenth. That is enough for quantiles.
        self._values: defaultdict[str, Counter[float]] = defaultdict(Counter)
        self._qualities = deque([0.0] * _EXCERPT_S, maxlen=_EXCERPT_S)

    def add(self, readings: Sequence[Reading], origin: Stream | Update) -> None:
        """`origin` is the stream that has just returned the readings, or their update."""
        for reading in readings:
            self._episodes |= {episode.start_s: episode for episode in reading.episodes}
            if reading.time_s == self.seconds:  # a flush repeats the last second, to end an episode
                continue
            self._count(reading)
            if self.seconds % self.stride_s == 0:
                self.timeline.append(reading)
            if len(self.timeline) == _LONGEST_TIMELINE:
                self.timeline, self.stride_s = self.timeline[1::2], 2 * self.stride_s
        if readings and readings[-1].status is Status.OK and origin.polarity:
            self.polarities[origin.polarity] += 1
            if self.excerpt is None or sum(self._qualities) > self.excerpt.quality:
                self.excerpt = Excerpt(sum(self._qualities), self.seconds, origin.waveform)

    def _count(self, reading: Reading) -> None:
        self.seconds += 1
        self.beats += len(reading.beat_times_s)
        self.statuses[reading.status] += 1
        self._qualities.append(reading.quality)
        if reading.rhythm:
            self.rhythms[reading.rhythm] += 1
        values = {name: getattr(reading, name) for name in _VITALS}
        if pressure := reading.blood_pressure:
            mode = "cuff" if pressure.calibrated else "no cuff"
            bounds = *pressure.systolic_range_mmhg, *pressure.diastolic_range_mmhg
            values |= {f"{mode} {place}": bound for place, bound in enumerate(bounds)}
        for name, value in values.items():
            if value is not None:
                self._values[name][round(value, 1)] += 1

    @property
    def episodes(self) -> list[tuple[Episode, float]]:
        """In order, each with its end. One that is still in progress ends with the recording."""
        return [(each, each.end_s or self.seconds) for each in self._episodes.values()]

    def pressure_ranges(self) -> Iterator[tuple[str, float, list[float]]]:
        """For `cuff` and `no cuff`: the share of the time, and the median of each range's ends."""
        for mode in ("cuff", "no cuff"):
            if share := self.share_given(f"{mode} 0"):
                yield mode, share, [self.quantile(f"{mode} {place}", 0.5) for place in range(4)]

    def share_given(self, name: str) -> float:
        return self._values[name].total() / self.seconds

    def quantile(self, name: str, share: float) -> float:
        """The value must have been given at least once."""
        values, counts = np.array(sorted(self._values[name].items())).T
        return float(values[np.searchsorted(counts.cumsum(), share * counts.sum())])
