"""Compares a sensor's sample count with the host's clock, to tell what is late from what is lost.

Beats are timed by the count, since links deliver late and in bursts. As in
`ppg_signals.deliveries`, each arrival implies a start time for the stream. Samples that come on
time pass at once. Late ones are held, until the link catches up or it is plain that it will not.
"""

import math
from collections import deque
from itertools import pairwise
from typing import Final, NamedTuple

from ppg_bridge.decoders.sample import Sample
from ppg_signals.deliveries import Deliveries

_SHORTEST_HOLD_S, _LONGEST_HOLD_S = 3.0, 4.0
_SMALLEST_UNCOUNTED_LOSS_S: Final = (
    2.0  # where a counter shows the losses, and may have wrapped or reset
)
_SHORT_DELIVERY_S: Final = 0.35  # it may be several packets, with the loss anywhere among them
_BACKLOG_S: Final = 1.5  # a delivery that is this much longer than usual has waited in a buffer
_LONGEST_OVERFLOW_S: Final = 1
_PROMPTEST_OF_S: Final = 4.0  # or of eight deliveries, if that is longer
_WANDER_SPAN_S: Final = 12


class Lost(NamedTuple):
    """Samples that never came."""

    sample_count: int


Step = list[Sample] | Lost


class Pacer:
    def __init__(self, rate_hz: float, deliveries: Deliveries, is_counted: bool) -> None:
        """`is_counted` says that the samples already have their losses among them."""
        self.rate_hz, self.deliveries, self._is_counted = rate_hz, deliveries, is_counted
        self._held: deque[tuple[float, list[Sample]]] = deque()  # each with its time of arrival
        self._released_s = 0.0  # the length of the samples so far, lost ones included
        # Each holds pairs: a time in the stream, and a start that was implied then.
        self._promptest: deque[tuple[float, float]] = deque()  # rising in both
        self._starts: deque[tuple[float, float]] = deque(maxlen=_WANDER_SPAN_S)  # one a second
        self.start_s = math.inf
        """The host's time at which the first sample was taken, by the promptest recent arrival."""

    @property
    def is_holding(self) -> bool:
        """Whether samples from before the newest delivery are still held."""
        return len(self._held) > 1

    @property
    def wander_s(self) -> float:
        """How far the start has moved lately, with no loss to explain it."""
        starts_s = [start_s for _, start_s in self._starts]
        return max(starts_s, default=0) - min(starts_s, default=0)

    def add(self, samples: list[Sample], now_s: float) -> None:
        if samples:
            self._held.append((now_s, samples))

    def release(self) -> list[Step]:
        """The samples whose place in time is known, with any losses before them."""
        tolerance_s, spacing_s = self.deliveries.tolerance_s, self.deliveries.spacing_s
        if self._is_counted:
            tolerance_s += _SMALLEST_UNCOUNTED_LOSS_S
        hold_s = min(max(6 * spacing_s, _SHORTEST_HOLD_S), _LONGEST_HOLD_S)
        steps: list[Step] = []
        while self._held:
            start_s, (_, samples) = self._implied_start_s(), self._held[0]
            late_s = start_s - self.start_s
            if late_s <= tolerance_s:
                steps.append(samples)
            elif self._flowed_s() >= hold_s:
                steps += self._with_loss(samples, late_s)
                self._released_s += round(late_s * self.rate_hz) / self.rate_hz
                start_s = self.start_s
            else:
                break
            self._held.popleft()
            self._released_s += len(samples) / self.rate_hz
            self._note_start(start_s)
        return steps

    def _flowed_s(self) -> float:
        """How long samples have kept coming behind the oldest that is held. A stall is no time."""
        longest_s = 2 * self.deliveries.spacing_s + _SHORT_DELIVERY_S
        return sum(min(b[0] - a[0], longest_s) for a, b in pairwise(self._held))

    def _implied_start_s(self) -> float:
        """By the promptest of the arrivals that are held."""
        length_s, start_s = self._released_s, math.inf
        for arrival_s, samples in self._held:
            length_s += len(samples) / self.rate_hz
            start_s = min(start_s, arrival_s - length_s)
        return start_s

    def _with_loss(self, samples: list[Sample], lost_s: float) -> list[Step]:
        lost, length_s = round(lost_s * self.rate_hz), len(samples) / self.rate_hz
        if length_s < _SHORT_DELIVERY_S:
            return [Lost(lost + len(samples))]
        if length_s < self.deliveries.spacing_s + _BACKLOG_S:
            return [Lost(lost), samples]
        # A broken link lost samples before a backlog, and a full buffer lost them after it.
        after = min(lost // 2, round(_LONGEST_OVERFLOW_S * self.rate_hz))
        return [Lost(lost - after), samples, Lost(after)]

    def _note_start(self, start_s: float) -> None:
        promptest, time_s = self._promptest, self._released_s
        while promptest and promptest[-1][1] >= start_s:
            promptest.pop()
        promptest.append((time_s, start_s))
        while promptest[0][0] < time_s - max(_PROMPTEST_OF_S, 8 * self.deliveries.spacing_s):
            promptest.popleft()
        self.start_s = promptest[0][1]
        if not self._starts or time_s - self._starts[-1][0] >= 1:
            self._starts.append((time_s, self.start_s))

    def forget_wander(self) -> None:
        """A backlog at the start moves the start too."""
        self._starts.clear()
