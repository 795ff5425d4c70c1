"""Which of the detector's beats are reported.

A usable beat waits for a second that is `ok`. Doubtful beats are back-filled: reported with it,
late, if they came on time for the beats on either side.
"""

import math
from itertools import pairwise
from statistics import median

from ppg_sdk.decisions import thresholds

FoundBeat = tuple[float, float, float]
"""As the core gives it: its time, its interval in seconds or 0 for none, and its amplitude."""


def without_interval(beat: FoundBeat) -> FoundBeat:
    time_s, _, amplitude = beat
    return time_s, 0.0, amplitude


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
        self.waiting: list[FoundBeat] = []
        """Usable beats that are not yet reported."""
        self._doubtful: dict[float, FoundBeat] = {}  # by time, oldest first
        self._reported_s: list[float] = []  # the newest few
        self._follows_doubt = False

    def add(self, beats: list[FoundBeat]) -> None:
        if beats and self._follows_doubt:
            beats, self._follows_doubt = [without_interval(beats[0]), *beats[1:]], False
        self.waiting += beats

    def doubt(self, beats: list[FoundBeat]) -> None:
        """Those beats are doubtful, and so are the ones that wait, and the next interval."""
        for beat in self.waiting + beats:
            time_s = beat[0]
            if time_s > next(reversed(self._doubtful), -math.inf) + thresholds.SAME_BEAT_S:
                self._doubtful[time_s] = without_interval(beat)
        while len(self._doubtful) > thresholds.MOST_DOUBTFUL_BEATS:
            del self._doubtful[next(iter(self._doubtful))]
        self.waiting.clear()
        self._follows_doubt = True

    def break_interval(self) -> None:
        """The beats that wait stay usable, but the interval to the next one is not."""
        self._follows_doubt = True

    def forget_doubtful(self) -> None:
        """The pulse or the signal was gone, so what was found meanwhile was no beat."""
        self._doubtful.clear()

    def release(self) -> list[FoundBeat]:
        """The beats to report now. Call it for a second that is `ok`."""
        after_s = self._reported_s[-1] + thresholds.SAME_BEAT_S if self._reported_s else 0
        new = [beat for beat in self.waiting if beat[0] > after_s]
        if new and self._doubtful:
            new = [self._doubtful[time_s] for time_s in self._back_filled(new[0][0])] + new
            self._doubtful.clear()
        self._reported_s += [time_s for time_s, _, _ in new]
        del self._reported_s[: -thresholds.INTERVAL_BEATS]
        self.waiting.clear()
        return new

    def _back_filled(self, next_s: float) -> list[float]:
        if len(self._reported_s) < thresholds.FEWEST_INTERVAL_BEATS:
            return []
        last_s = self._reported_s[-1]
        if next_s - last_s > thresholds.LONGEST_BACK_FILL_S:
            return []
        interval_s = median(later - earlier for earlier, later in pairwise(self._reported_s))
        half_s = interval_s / 2
        between_s = [t for t in self._doubtful if last_s + half_s < t < next_s - half_s]
        forwards_s = _on_time(last_s, interval_s, between_s)
        reached_s = max(forwards_s, default=last_s) + half_s
        backwards_s = _on_time(next_s, -interval_s, [t for t in between_s if t > reached_s])
        return forwards_s + backwards_s[::-1]
