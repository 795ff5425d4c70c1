"""Heartbeats whose pulse is too weak to detect, as in AF and bigeminy. The heart rate counts them."""

import math
from collections import deque

from ppg_sdk import frontend
from ppg_sdk.decisions import thresholds
from ppg_sdk.manifest import Thresholds


class LostBeats:
    def __init__(self, fitted: Thresholds) -> None:
        self._fitted = fitted
        self._each_second = deque[tuple[int, float]](maxlen=frontend.RATE_WINDOW_S)
        """Its beats, and the count lost in the intervals that they end. The newest is first."""
        self._lost_lately = 0.0
        self._any_s = 0  # for how many more seconds the newest count stays in `_each_second`

    def restart(self) -> None:
        self._each_second.clear()
        self._lost_lately, self._any_s = 0.0, 0

    def note(self, beats: int, log_count: float, clean: bool) -> None:
        """Take the network's estimate for a second, which is `clean` if it follows usable ones."""
        count = math.exp(min(log_count, thresholds.LARGEST_LOG_LOST_BEATS))
        if count <= self._fitted.lost_beats or not clean:
            count = 0
        self._each_second.appendleft((beats, count))
        self._lost_lately += count - self._lost_lately / thresholds.LOST_BEAT_MEMORY_S
        self._any_s = frontend.RATE_WINDOW_S if count else self._any_s - 1

    def discard(self, age_s: int) -> None:
        if age_s < len(self._each_second):
            self._each_second[age_s] = 0, 0

    def share(self, intervals: int) -> float:
        """How many were lost for each beat found, within that many of the newest intervals."""
        if self._any_s <= 0:
            return 0.0
        found, counts = 0, []
        for beats, count in self._each_second:
            if found >= intervals:
                break
            found += beats
            counts.append(count)
        if found == 0:
            return 0.0
        if self._lost_lately > thresholds.FEW_LOST_BEATS:
            return sum(counts) / found
        return round(sum([n for n in counts if n > self._fitted.lone_lost_beat])) / found
