"""Heartbeats whose pulse is too weak to detect, which the heart rate counts.

A long interval may hold one, or may be a true pause. The network gives the count to expect.
"""

import math
from statistics import fmean

from ppg_sdk import frontend
from ppg_sdk.decisions import thresholds
from ppg_sdk.manifest import Thresholds


class LostBeats:
    def __init__(self, fitted: Thresholds) -> None:
        self._fitted = fitted
        self._newest_first: list[tuple[int, float]] = []
        """For each second, its beats and the count lost in the intervals that they end."""
        self._seconds_with_none = frontend.RATE_WINDOW_S

    def restart(self) -> None:
        self._newest_first.clear()

    def note(self, beats: int, log_count: float, clean: bool) -> None:
        """Take the network's estimate for a second, which is `clean` if it follows usable ones."""
        count = math.exp(min(log_count, thresholds.LARGEST_LOG_LOST_BEATS))
        if count <= self._fitted.lost_beats or not clean:
            count = 0.0
        self._newest_first.insert(0, (beats, count))
        del self._newest_first[frontend.RATE_WINDOW_S :]
        self._seconds_with_none = 0 if count else self._seconds_with_none + 1

    def discard(self, age_s: int) -> None:
        if age_s < len(self._newest_first):
            self._newest_first[age_s] = 0, 0.0

    @property
    def any(self) -> bool:
        return self._seconds_with_none < frontend.RATE_WINDOW_S

    @property
    def likely_in_newest(self) -> bool:
        return self._is_likely(self._newest_first[0][1])

    def _is_likely(self, count: float) -> bool:
        """Weak beats come in runs, so the probable ones are also judged together."""
        if count > self._fitted.lone_lost_beat:
            return True
        if count <= thresholds.PROBABLE_LOST_BEAT:
            return False
        probable = [each for _, each in self._newest_first if each > thresholds.PROBABLE_LOST_BEAT]
        return len(probable) > 1 and fmean(probable) > thresholds.RUN_OF_LOST_BEATS

    def share(self, intervals: int, in_af: bool) -> float:
        """How many were lost for each beat found, within that many of the newest intervals."""
        found, lost = 0, 0.0
        for beats, count in self._newest_first:
            if found >= intervals:
                break
            found += beats
            if in_af:  # which has no block or pause to be confused with
                lost += count
            elif self._is_likely(count):
                lost += max(round(count), 1)
        return lost / found if found else 0.0
