"""Holds a sensor's sample count against the host's clock.

Beats are timed by the count, since USB delivers late and in bursts. The clock shows what the count
cannot: samples that were lost, a sensor that has stalled, and a rate that has changed.
"""

import math
from collections import deque
from itertools import dropwhile, pairwise

from ppg_bridge.decoders.sample import MISSING, Sample

_HOLD_S = 0.3  # a late delivery catches up within this, and a loss never does
_STALL_S = 1.3
_SMALLEST_LOSS_S = 0.07
_BACKLOG_S = 1.5
_DRIFTS = (4, 0.12), (30, 0.3)  # over this many seconds, this much drift is another rate

Step = list[Sample] | int
"""Samples, or a count of samples that never came."""


class Pacer:
    def __init__(self, rate_hz: float, jitter_s: float) -> None:
        """`jitter_s` is by how much this link's promptest deliveries vary."""
        self._rate_hz = rate_hz
        self._slack_s = 1 / rate_hz + 2 * jitter_s
        self._held: deque[tuple[float, list[Sample]]] = deque()
        self._count = 0
        self._stalled = False
        self._drift_s = 0.0
        self._drifts: deque[tuple[float, float]] = deque(maxlen=_DRIFTS[-1][0] + 1)
        self._losses_s: deque[float] = deque(maxlen=6)
        self.start_s = math.inf
        """The host's time at which the first sample was taken, were the rate exact."""

    def add(self, samples: list[Sample], now_s: float) -> None:
        if self._stalled and not self._held:  # the stall has already counted for these
            samples = list(dropwhile(lambda sample: sample is MISSING, samples))
        if samples:
            self._held.append((now_s, samples))

    def release(self, now_s: float) -> list[Step]:
        steps: list[Step] = []
        while self._held and self._held[0][0] <= now_s - _HOLD_S:
            steps += self._place_oldest()
        overdue_s = now_s - self.start_s - self._count / self._rate_hz
        if not self._held and overdue_s > (_HOLD_S if self._stalled else _STALL_S + self._slack_s):
            self._stalled = True
            steps.append(self._lose(overdue_s - _HOLD_S))
        if not self._drifts or now_s - self._drifts[-1][0] >= 1:
            self._drifts.append((now_s, self._drift_s))
        return steps

    def _lose(self, duration_s: float) -> int:
        count = round(duration_s * self._rate_hz)
        self._count += count
        return count

    def _place_oldest(self) -> list[Step]:
        count, start_s = self._count, math.inf
        for arrival_s, samples in self._held:
            count += len(samples)
            start_s = min(start_s, arrival_s - count / self._rate_hz)
        arrival_s, samples = self._held.popleft()
        late_s = start_s - self.start_s
        steps: list[Step] = [samples]
        if late_s > _SMALLEST_LOSS_S + self._slack_s or (self._stalled and late_s > 0):
            self._losses_s.append(arrival_s)
            # A buffer that overflowed lost its newest samples, and a broken link its oldest.
            after_s = min(late_s / 2, 1) if len(samples) > _BACKLOG_S * self._rate_hz else 0
            steps = [self._lose(late_s - after_s), samples, self._lose(after_s)]
        else:
            self._drift_s += 0 if self._stalled or math.isinf(late_s) else late_s
            self.start_s = start_s
        self._count += len(samples)
        self._stalled = False
        return steps

    def settle(self) -> None:
        """Forget the drift so far, such as a backlog at the start."""
        self._drifts.clear()

    @property
    def off_pace(self) -> bool:
        """Whether the rate should be measured again."""
        losses_s = self._losses_s
        if len(losses_s) == losses_s.maxlen and losses_s[-1] - losses_s[0] < 6:
            return True
        return any(
            abs(self._drift_s - self._drifts[-min(span_s, len(self._drifts))][1])
            > limit_s + self._slack_s
            for span_s, limit_s in (_DRIFTS if self._drifts else ())
        )


def delivery_jitter_s(arrivals: list[tuple[float, int]], rate_hz: float) -> float:
    """From each arrival's time and its count of samples."""
    total, lateness = 0, []
    for time_s, count in arrivals:
        total += count
        lateness.append((time_s, time_s - total / rate_hz))
    least = [
        min(late for t, late in lateness[i : i + 64] if t <= time_s + _HOLD_S)
        for i, (time_s, _) in enumerate(lateness)
    ]
    rises = sorted(after - before for before, after in pairwise(least))
    # Jitter moves arrivals both ways. Losses only make them later, and a backlog only earlier.
    return max(min(rises[-2], -rises[1]), 0) if len(rises) >= 3 else 0
