"""What is kept of a recording's readings, in memory that does not grow with its length."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ppg_bridge import Update
from ppg_sdk import Alarm, AlarmKind, Alarms, Episode, Reading, Status, Stream
from ppg_sdk.decisions.thresholds import PAUSE_S

_VITALS = ("heart_rate_bpm", "respiratory_rate_bpm", "sdnn_ms", "rmssd_ms", "pnn50_percent")
_LONGEST_TIMELINE = 4000  # then every other reading is dropped; a plot could show no more
_EXCERPT_S = 10  # a waveform is rated by the quality of this many readings


class Excerpt(NamedTuple):
    quality: float
    end_s: float
    waveform: NDArray[np.float32]


class Extreme(NamedTuple):
    value: float
    time_s: float


class Summary:
    def __init__(self) -> None:
        self.seconds = self.beats = 0
        self.statuses: Counter[str] = Counter()
        self.rhythms: Counter[str] = Counter()
        self.polarities: Counter[str] = Counter()
        self.timeline: list[Reading] = []
        """Every `stride_s`th reading."""
        self.stride_s = 1
        self.rate_ranges_bpm: list[tuple[float, float]] = []
        """The lowest and highest heart rate of each stride, so that thinning hides no run."""
        self.rhythm_strides: defaultdict[str, set[int]] = defaultdict(set)
        """For each label, every stride in which it was given."""
        self.slowest: Extreme | None = None
        self.fastest: Extreme | None = None
        self.longest_pause: Extreme | None = None
        self._watch = Alarms()
        self._alarms: dict[tuple[AlarmKind, float], Alarm] = {}
        self.excerpt: Excerpt | None = None
        """The cleanest waveform seen."""
        self._episodes: dict[float, Episode] = {}
        # How often each value was given, rounded to a tenth. That is enough for quantiles.
        self._values: defaultdict[str, Counter[float]] = defaultdict(Counter)
        self._qualities = deque([0.0] * _EXCERPT_S, maxlen=_EXCERPT_S)

    def add(self, readings: Sequence[Reading], origin: Stream | Update) -> list[list[Alarm]]:
        """`origin` is the stream that has just returned the readings, or their update.

        Returns each reading's alarms.
        """
        alarms = [self._watch.update(reading) for reading in readings]
        self._alarms |= {(each.kind, each.start_s): each for some in alarms for each in some}
        for reading in readings:
            self._episodes |= {episode.start_s: episode for episode in reading.episodes}
            if reading.time_s > self.seconds:  # a flush repeats the last second, to end an episode
                self._note_extremes(reading)
                self._count(reading)
                self._extend_timeline(reading)
        if origin.polarity and any(reading.status is Status.OK for reading in readings):
            self.polarities[origin.polarity] += 1
            if self.excerpt is None or sum(self._qualities) > self.excerpt.quality:
                self.excerpt = Excerpt(sum(self._qualities), self.seconds, origin.waveform)
        return alarms

    def _note_extremes(self, reading: Reading) -> None:
        if rate_bpm := reading.heart_rate_bpm:
            if self.slowest is None or rate_bpm < self.slowest.value:
                self.slowest = Extreme(rate_bpm, reading.time_s)
            if self.fastest is None or rate_bpm > self.fastest.value:
                self.fastest = Extreme(rate_bpm, reading.time_s)
        waits = [(beat.time_s, (beat.interval_ms or 0) / 1000) for beat in reading.beats]
        for end_s, length_s in [*waits, (reading.time_s, reading.pulseless_s or 0)]:
            if length_s > (self.longest_pause.value if self.longest_pause else PAUSE_S):
                self.longest_pause = Extreme(length_s, end_s - length_s)

    def _extend_timeline(self, reading: Reading) -> None:
        stride, ranges_bpm = len(self.timeline), self.rate_ranges_bpm
        if stride == len(ranges_bpm):
            ranges_bpm.append((math.inf, -math.inf))
        if rate_bpm := reading.heart_rate_bpm:
            ranges_bpm[-1] = min(ranges_bpm[-1][0], rate_bpm), max(ranges_bpm[-1][1], rate_bpm)
        if reading.rhythm:
            self.rhythm_strides[reading.rhythm].add(stride)
        if self.seconds % self.stride_s == 0:
            self.timeline.append(reading)
        if len(self.timeline) == _LONGEST_TIMELINE:
            self.timeline, self.stride_s = self.timeline[1::2], 2 * self.stride_s
            pairs = zip(ranges_bpm[::2], ranges_bpm[1::2], strict=True)
            self.rate_ranges_bpm = [(min(a[0], b[0]), max(a[1], b[1])) for a, b in pairs]
            for name, strides in self.rhythm_strides.items():
                self.rhythm_strides[name] = {stride // 2 for stride in strides}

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

    @property
    def alarms(self) -> list[Alarm]:
        """In order. Those of the kind `rhythm` are left out, as they are the episodes."""
        alarms = (each for each in self._alarms.values() if each.kind is not AlarmKind.RHYTHM)
        return sorted(alarms, key=lambda alarm: alarm.start_s)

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
