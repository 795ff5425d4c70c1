"""Goes on measuring a sensor's rate while it is being read."""

from collections import deque
from collections.abc import Iterable

import numpy as np

from ppg_bridge.session.rate import believed_rate, within_limits
from ppg_bridge.session.rate_probe import Probed
from ppg_signals.deliveries import Deliveries, measure_deliveries

_KEPT_S = 120
_EXACT = 0.002  # a rate that is known this well is measured less often
_ROUGH_EVERY_S, _EXACT_EVERY_S = 2, 30
_RECENT_S = 4  # or as many deliveries, if that is longer
_CHANGE = 0.02
_CHANGED_CHECKS = 3  # in a row; a loss or two can mislead one
_LARGEST_CORRECTION = 0.08  # of the first rate; a stream takes a little more

# What error has built up in the stream's time is worked off slowly, too gently to show in a rate.
_STEERING_TIME_S, _MOST_STEERING = 300, 0.001
_MOST_BEHIND_S = 0.5


class RateWatch:
    def __init__(self, probed: Probed) -> None:
        self._first_hz = probed.link.rate_hz
        self._stated_hz: Iterable[float] = probed.stated_hz
        self._rate, self.deliveries = probed.rate, probed.deliveries
        self._has_clock = probed.link.cadence is not None
        self._times_s: deque[float] = deque()
        self._counts: deque[int] = deque()
        self._count = self._changed_checks = 0
        self._measured_s = probed.arrivals[-1].time_s

    def note(self, sample_count: int, now_s: float) -> None:
        self._count += sample_count
        self._times_s.append(now_s)
        self._counts.append(self._count)
        while self._times_s[0] < now_s - _KEPT_S:
            self._times_s.popleft()
            self._counts.popleft()

    def _measure(self, last_s: float) -> Deliveries | None:
        times_s, counts = np.array(self._times_s), np.array(self._counts, float)
        recent = times_s >= times_s[-1] - last_s
        return measure_deliveries(times_s[recent], counts[recent])

    def better_rate_hz(self, now_s: float, behind_s: float) -> float | None:
        """Now and then, a rate for the stream, whose time is `behind_s` behind the host's."""
        every_s = _EXACT_EVERY_S if self._rate.uncertainty <= _EXACT else _ROUGH_EVERY_S
        if now_s - self._measured_s < every_s:
            return None
        self._measured_s = now_s
        if (measured := self._measure(_KEPT_S)) is None:
            return None
        if abs(behind_s) > _MOST_BEHIND_S + measured.tolerance_s:
            self._stated_hz = ()  # it is wrong by less than the kept deliveries can show
        rate = believed_rate(measured, self._stated_hz, self._has_clock)
        if rate is None or abs(rate.hz / self._first_hz - 1) > _LARGEST_CORRECTION:
            return None
        self._rate, self.deliveries = rate, measured
        steering = min(max(behind_s / _STEERING_TIME_S, -_MOST_STEERING), _MOST_STEERING)
        return within_limits(rate.hz * (1 - steering))

    def has_changed(self, is_suspected: bool) -> bool:
        """Whether the newest deliveries are surely at another rate. Call it once a second."""
        span_s = _RECENT_S * max(self.deliveries.spacing_s, 1)
        recent = self._measure(span_s) if is_suspected else None
        if recent is None or abs(self._rate.hz / recent.rate_hz - 1) < self._chance(recent, span_s):
            self._changed_checks = 0
        else:
            self._changed_checks += 1
        return self._changed_checks >= _CHANGED_CHECKS

    def _chance(self, recent: Deliveries, span_s: float) -> float:
        """How far jitter alone may move so short a measurement."""
        return _CHANGE + 2 * recent.uncertainty + self.deliveries.tolerance_s / span_s
