"""Compares a sensor's sample count with the host's clock.

Beats are timed by the count, since USB delivers late and in bursts. The clock shows what the count
cannot: samples that were lost, a sensor that has stalled, and a rate that has changed.

Each arrival implies a start time for the stream: its own time, less the length of all the samples
so far. A late delivery moves that time for a moment, a loss moves it for good, and a wrong rate
makes it drift.
"""

import math
from collections import deque
from itertools import dropwhile, pairwise
from typing import NamedTuple

from ppg_bridge.decoders.sample import MISSING, Sample

_HOLD_S = 0.3  # a late delivery catches up within this time, and a loss never does
_STALL_S = 1.3  # some links deliver only once a second, so a shorter silence is no stall
_SMALLEST_LOSS_S = 0.07  # a smaller delay cannot be told from the host's own
_BACKLOG_S = 1.5  # one delivery of more than this has waited in a buffer, which may have overflowed
_LONGEST_OVERFLOW_S = 1

# Either of these means that the rate has changed: a drift over a limit, or many losses in a row.
_DRIFT_LIMITS_S = {4: 0.12, 30: 0.3}  # by the seconds it is measured over: 3% and 1%
_MANY_LOSSES = 6
_MANY_LOSSES_WITHIN_S = 6

_MOST_ARRIVALS_HELD = 64  # bounds the work of measuring the jitter


class Lost(NamedTuple):
    """Samples that never came."""

    sample_count: int


Step = list[Sample] | Lost


class _Drift(NamedTuple):
    time_s: float
    total_s: float


class Pacer:
    def __init__(self, rate_hz: float, jitter_s: float) -> None:
        """`jitter_s` is from `delivery_jitter_s`."""
        self._rate_hz = rate_hz
        self._tolerance_s = 1 / rate_hz + 2 * jitter_s
        self._held: deque[tuple[float, list[Sample]]] = deque()  # each with its time of arrival
        self._count = 0  # of the samples released, lost ones included
        self._stalled = False
        self._drift_s = 0.0
        self._drift_history: deque[_Drift] = deque(maxlen=max(_DRIFT_LIMITS_S) + 1)  # one a second
        self._loss_times_s: deque[float] = deque(maxlen=_MANY_LOSSES)
        self.start_s = math.inf
        """The host's time at which the first sample was taken, if the rate were exact."""

    def add(self, samples: list[Sample], now_s: float) -> None:
        if self._stalled and not self._held:  # the stall has already counted these as lost
            samples = list(dropwhile(lambda sample: sample is MISSING, samples))
        if samples:
            self._held.append((now_s, samples))

    def release(self, now_s: float) -> list[Step]:
        """The samples that have been held for long enough, with any losses in their places."""
        steps: list[Step] = []
        while self._held and self._held[0][0] <= now_s - _HOLD_S:
            steps += self._release_oldest()
        overdue_s = now_s - self.start_s - self._count / self._rate_hz
        allowed_s = _HOLD_S if self._stalled else _STALL_S + self._tolerance_s
        if not self._held and overdue_s > allowed_s:
            self._stalled = True
            steps.append(self._lose(overdue_s - _HOLD_S))
        if not self._drift_history or now_s - self._drift_history[-1].time_s >= 1:
            self._drift_history.append(_Drift(now_s, self._drift_s))
        return steps

    def _lose(self, duration_s: float) -> Lost:
        count = round(duration_s * self._rate_hz)
        self._count += count
        return Lost(count)

    def _implied_start_s(self) -> float:
        """By the promptest of the arrivals that are held."""
        count, start_s = self._count, math.inf
        for arrival_s, samples in self._held:
            count += len(samples)
            start_s = min(start_s, arrival_s - count / self._rate_hz)
        return start_s

    def _release_oldest(self) -> list[Step]:
        start_s = self._implied_start_s()
        late_s = start_s - self.start_s
        arrival_s, samples = self._held.popleft()
        steps: list[Step] = [samples]
        if late_s > _SMALLEST_LOSS_S + self._tolerance_s or (self._stalled and late_s > 0):
            self._loss_times_s.append(arrival_s)
            # A broken link lost samples before these, and a full buffer lost samples after them.
            # A backlog may mean either, so it gets a gap on both sides.
            after_s = 0.0
            if len(samples) > _BACKLOG_S * self._rate_hz:
                after_s = min(late_s / 2, _LONGEST_OVERFLOW_S)
            steps = [self._lose(late_s - after_s), samples, self._lose(after_s)]
        else:
            is_first = math.isinf(self.start_s)
            if not self._stalled and not is_first:
                self._drift_s += late_s
            self.start_s = start_s
        self._count += len(samples)
        self._stalled = False
        return steps

    def forget_drift(self) -> None:
        """A backlog at the start looks like drift, and is none."""
        self._drift_history.clear()

    @property
    def rate_has_changed(self) -> bool:
        """Whether the rate should be measured again."""
        losses_s, history = self._loss_times_s, self._drift_history
        if len(losses_s) == _MANY_LOSSES and losses_s[-1] - losses_s[0] < _MANY_LOSSES_WITHIN_S:
            return True
        if not history:
            return False
        for span_s, limit_s in _DRIFT_LIMITS_S.items():
            earlier = history[-min(span_s, len(history))]
            if abs(self._drift_s - earlier.total_s) > limit_s + self._tolerance_s:
                return True
        return False


def delivery_jitter_s(arrivals: list[tuple[float, int]], rate_hz: float) -> float:
    """How much a link's promptest deliveries vary, from each arrival's time and sample count."""
    total = 0
    starts: list[tuple[float, float]] = []  # each arrival's time, and the start that it implies
    for time_s, count in arrivals:
        total += count
        starts.append((time_s, time_s - total / rate_hz))
    promptest_s = []
    for place, (time_s, _) in enumerate(starts):
        held = starts[place : place + _MOST_ARRIVALS_HELD]
        promptest_s.append(min(start_s for at_s, start_s in held if at_s <= time_s + _HOLD_S))
    changes_s = sorted(after - before for before, after in pairwise(promptest_s))
    if len(changes_s) < 3:
        return 0
    # Jitter moves arrivals both ways, but a loss only makes them later, and a backlog only earlier.
    # So take the smaller of the two directions, each without its one largest change.
    later_s, earlier_s = changes_s[-2], -changes_s[1]
    return max(min(later_s, earlier_s), 0)
