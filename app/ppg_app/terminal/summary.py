"""What is kept of a recording's readings, in memory that does not grow with its length."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ppg_analysis.findings import Findings
from ppg_analysis.steps import Step
from ppg_sdk import Episode, Reading, Status

_VITALS = (
    *("heart_rate_bpm", "respiratory_rate_bpm", "spo2_percent"),
    *("sdnn_ms", "rmssd_ms", "pnn50_percent"),
)
_BOUNDS = [[f"{mode} {place}" for place in range(4)] for mode in ("no cuff", "cuff")]
_LONGEST_TIMELINE = 4000  # then every other reading is dropped; a plot could show no more
_EXCERPT_S = 10  # a waveform is rated by the quality of this many readings


class Excerpt(NamedTuple):
    quality: float
    end_s: float
    waveform: NDArray[np.float32]


class Summary:
    def __init__(self) -> None:
        self.findings = Findings()
        self.beats = 0
        self.rhythms: Counter[str] = Counter()
        self.polarities: Counter[str] = Counter()
        self.timeline: list[Reading] = []
        """Every `stride_s`th reading."""
        self.stride_s = 1
        self.rate_ranges_bpm: list[tuple[float, float]] = []
        """The lowest and highest heart rate of each stride, so that thinning hides no run."""
        self.rhythm_strides: defaultdict[str, set[int]] = defaultdict(set)
        """For each label, every stride in which it was given."""
        self.excerpt: Excerpt | None = None
        """The cleanest waveform seen."""
        self._episodes: dict[float, Episode] = {}
        # How often each value was given, rounded to a tenth. That is enough for quantiles.
        self._values: defaultdict[str, Counter[float]] = defaultdict(Counter)
        self._qualities = deque([0.0] * _EXCERPT_S, maxlen=_EXCERPT_S)

    @property
    def seconds(self) -> int:
        return self.findings.seconds

    def add(self, step: Step) -> None:
        for reading, alarms in zip(step.readings, step.alarms, strict=True):
            for episode in reading.episodes:
                self._episodes[episode.start_s] = episode
            if self.findings.add(reading, alarms):
                self._count(reading)
                self._extend_timeline(reading)
        polarity = step.origin.polarity
        if polarity and any(reading.status is Status.OK for reading in step.readings):
            self.polarities[polarity] += 1
            if self.excerpt is None or sum(self._qualities) > self.excerpt.quality:
                self.excerpt = Excerpt(sum(self._qualities), self.seconds, step.origin.waveform)

    def _extend_timeline(self, reading: Reading) -> None:
        # A long gap has no reading for most of its seconds.
        while (end_s := (len(self.timeline) + 1) * self.stride_s) < self.seconds:
            self._add_to_stride(Reading(end_s, Status.GAP, 0))
        self._add_to_stride(reading)

    def _add_to_stride(self, reading: Reading) -> None:
        stride, ranges_bpm = len(self.timeline), self.rate_ranges_bpm
        if stride == len(ranges_bpm):
            ranges_bpm.append((math.inf, -math.inf))
        if rate_bpm := reading.heart_rate_bpm:
            ranges_bpm[-1] = min(ranges_bpm[-1][0], rate_bpm), max(ranges_bpm[-1][1], rate_bpm)
        if reading.rhythm:
            self.rhythm_strides[reading.rhythm].add(stride)
        if reading.time_s % self.stride_s == 0:
            self.timeline.append(reading)
        if len(self.timeline) == _LONGEST_TIMELINE:
            self.timeline, self.stride_s = self.timeline[1::2], 2 * self.stride_s
            pairs = zip(ranges_bpm[::2], ranges_bpm[1::2], strict=True)
            self.rate_ranges_bpm = [(min(a[0], b[0]), max(a[1], b[1])) for a, b in pairs]
            for name, strides in self.rhythm_strides.items():
                self.rhythm_strides[name] = {stride // 2 for stride in strides}

    def _count(self, reading: Reading) -> None:
        self.beats += len(reading.beat_times_s)
        self._qualities.append(reading.quality)
        if reading.rhythm:
            self.rhythms[reading.rhythm] += 1
        for name in _VITALS:
            if (value := getattr(reading, name)) is not None:
                self._values[name][round(10 * value) / 10] += 1
        if pressure := reading.blood_pressure:
            bounds = pressure.systolic_range_mmhg + pressure.diastolic_range_mmhg
            for name, bound in zip(_BOUNDS[pressure.calibrated], bounds, strict=True):
                self._values[name][round(10 * bound) / 10] += 1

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
