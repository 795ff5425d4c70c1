"""Heartbeats that sent no pulse, as the weakest do in AF. The heart rate counts them."""

import math
from collections import deque

from ppg_sdk import frontend
from ppg_sdk.decisions import thresholds
from ppg_sdk.manifest import Thresholds


class LostBeats:
    def __init__(self, fitted: Thresholds) -> None:
        self._fitted = fitted
        # The oldest second of a rate's window ends few of its intervals, and is left out.
        self._each_second = deque[float](maxlen=frontend.RATE_WINDOW_S - 1)
        self._lost_lately = 0.0

    def restart(self) -> None:
        self._each_second.clear()
        self._lost_lately = 0.0

    def note(self, log_count: float, clean: bool) -> None:
        """Take the network's estimate for a second, which is `clean` if it follows usable ones."""
        count = math.exp(min(log_count, thresholds.LARGEST_LOG_LOST_BEATS))
        if count <= self._fitted.lost_beats or not clean:
            count = 0
        self._each_second.append(count)
        self._lost_lately += count - self._lost_lately / thresholds.LOST_BEAT_MEMORY_S

    def discard(self, age_s: int) -> None:
        if age_s < len(self._each_second):
            self._each_second[-1 - age_s] = 0

    def count(self) -> float:
        """Within the intervals behind the pulse rate."""
        if self._lost_lately > thresholds.FEW_LOST_BEATS:
            return sum(self._each_second)
        return round(sum([n for n in self._each_second if n > self._fitted.lone_lost_beat]))
