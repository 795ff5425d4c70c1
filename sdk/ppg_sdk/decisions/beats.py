"""Which of the detector's beats are reported.

A usable beat waits for a second that is `ok`. Doubtful beats are back-filled: reported with it,
late, if they came on time for the beats on either side.
"""

from itertools import pairwise
from statistics import median

from ppg_sdk.decisions import thresholds


def _on_time(from_s: float, interval_s: float, candidates_s: list[float]) -> list[float]:
    """One beat for each interval, for as long as one is there. A negative interval goes back."""
    kept_s: list[float] = []
    due_s = from_s + interval_s
    while candidates_s:
        nearest_s = min(candidates_s, key=lambda time_s: abs(time_s - due_s))
        if abs(nearest_s - due_s) > thresholds.OFF_TIME * abs(interval_s):
            break
        kept_s.append(nearest_s)
        due_s = nearest_s + interval_s
    return kept_s


class BeatLog:
    def __init__(self) -> None:
        self.waiting_s: list[float] = []
        """Usable beats that are not yet reported."""
        self._doubtful_s: list[float] = []
        self._reported_s: list[float] = []  # the newest few

    def add(self, times_s: list[float]) -> None:
        self.waiting_s += times_s

    def doubt(self, times_s: list[float]) -> None:
        """Those beats are doubtful, and so are the ones that wait."""
        for time_s in self.waiting_s + times_s:
            if not self._doubtful_s or time_s > self._doubtful_s[-1] + thresholds.SAME_BEAT_S:
                self._doubtful_s.append(time_s)
        del self._doubtful_s[: -thresholds.MOST_DOUBTFUL_BEATS]
        self.waiting_s.clear()

    def forget_doubtful(self) -> None:
        """The pulse or the signal was gone, so what was found meanwhile was no beat."""
        self._doubtful_s.clear()

    def release(self) -> list[float]:
        """The beats to report now. Call it for a second that is `ok`."""
        after_s = self._reported_s[-1] + thresholds.SAME_BEAT_S if self._reported_s else 0
        new_s = [time_s for time_s in self.waiting_s if time_s > after_s]
        if new_s and self._doubtful_s:
            new_s = self._back_filled(new_s[0]) + new_s
            self._doubtful_s.clear()
        self._reported_s = (self._reported_s + new_s)[-thresholds.INTERVAL_BEATS :]
        self.waiting_s.clear()
        return new_s

    def _back_filled(self, next_s: float) -> list[float]:
        if len(self._reported_s) < thresholds.FEWEST_INTERVAL_BEATS:
            return []
        last_s = self._reported_s[-1]
        if next_s - last_s > thresholds.LONGEST_BACK_FILL_S:
            return []
        interval_s = median(later - earlier for earlier, later in pairwise(self._reported_s))
        half_s = interval_s / 2
        between_s = [t for t in self._doubtful_s if last_s + half_s < t < next_s - half_s]
        forwards_s = _on_time(last_s, interval_s, between_s)
        reached_s = max(forwards_s, default=last_s) + half_s
        backwards_s = _on_time(next_s, -interval_s, [t for t in between_s if t > reached_s])
        return forwards_s + backwards_s[::-1]
