"""Which of the detector's beats are reported."""

from itertools import pairwise
from statistics import median

_SAME_BEAT_S = 0.15  # a replay finds reported beats again
_LONGEST_DOUBT_S = 12
_MOST_DOUBTED = 64
_PACE_BEATS = 6
_OFF_PACE = 0.25  # of an interval


def _keeping_pace(from_s: float, pace_s: float, candidates_s: list[float]) -> list[float]:
    """Beat by beat, for as long as one is there. A negative pace goes back in time."""
    kept_s: list[float] = []
    while candidates_s:
        due_s = (kept_s[-1] if kept_s else from_s) + pace_s
        nearest_s = min(candidates_s, key=lambda time_s: abs(time_s - due_s))
        if abs(nearest_s - due_s) > _OFF_PACE * abs(pace_s):
            break
        kept_s.append(nearest_s)
    return kept_s


class BeatLog:
    """Trusted beats wait for a second that is `ok`. Those from a doubtful stretch are reported with
    them, late, if they keep the pace of the beats on either side."""

    def __init__(self) -> None:
        self.trusted_s: list[float] = []
        self._doubted_s: list[float] = []
        self._newest_s: list[float] = []
        self._unread_s: list[float] = []

    def doubt(self, times_s: list[float]) -> None:
        """Those beats are doubtful, and so are the ones that wait."""
        for time_s in self.trusted_s + times_s:
            if not self._doubted_s or time_s > self._doubted_s[-1] + _SAME_BEAT_S:
                self._doubted_s.append(time_s)
        del self._doubted_s[:-_MOST_DOUBTED]
        self.trusted_s.clear()

    def forget(self) -> None:
        """The pulse or the signal was gone, and what was found meanwhile was no beat."""
        self._doubted_s.clear()

    def release(self) -> None:
        after_s = self._newest_s[-1] + _SAME_BEAT_S if self._newest_s else 0
        new_s = [time_s for time_s in self.trusted_s if time_s > after_s]
        if new_s and self._doubted_s:
            new_s = self._cleared(new_s[0]) + new_s
            self._doubted_s.clear()
        self._newest_s = (self._newest_s + new_s)[-_PACE_BEATS:]
        self._unread_s += new_s
        self.trusted_s.clear()

    def take(self) -> tuple[float, ...]:
        times_s = tuple(self._unread_s)
        self._unread_s.clear()
        return times_s

    def _cleared(self, next_s: float) -> list[float]:
        if len(self._newest_s) < 4 or next_s - (last_s := self._newest_s[-1]) > _LONGEST_DOUBT_S:
            return []
        pace_s = median(later - earlier for earlier, later in pairwise(self._newest_s))
        between_s = [t for t in self._doubted_s if last_s + pace_s / 2 < t < next_s - pace_s / 2]
        onward_s = _keeping_pace(last_s, pace_s, between_s)
        reached_s = max(onward_s, default=last_s) + pace_s / 2
        back_s = _keeping_pace(next_s, -pace_s, [t for t in between_s if t > reached_s])
        return onward_s + back_s[::-1]
