"""A device's own counter or clock, and the lost samples that it shows.

A tick is one value of either. It may stand at every sample, or once for a packet: repeated on each
of the packet's samples, or NaN on the others.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ppg_signals.arrays import Floats

RESTART = -1
"""In place of a count of lost samples: the ticks began again, so any number may be lost."""

_FEWEST_STEPS = 3  # of fewer, every one may span a loss
_MOST_BACKWARD_SHARE = 0.1  # a counter of 4 bits wraps less often
_AGREES_WITHIN = 0.65  # of the usual step; whole milliseconds step by 1 and 2 at 800 Hz
_LEAST_AGREEING_SHARE = 0.6


class Cadence(NamedTuple):
    per_sample: float
    """How far the ticks go for each sample."""
    tolerance: float
    """In samples. A step that is no more than this too long is jitter or rounding."""
    packet_samples: float = 0
    """Where the ticks count packets of unequal sizes: the usual size."""


def _changes(ticks: Floats) -> NDArray[np.intp]:
    places = np.flatnonzero(np.isfinite(ticks))
    return np.asarray(places[np.diff(ticks[places], prepend=np.nan) != 0])


def measure_cadence(ticks: Floats) -> Cadence | None:
    """None if those values do not keep step with the samples."""
    places = _changes(ticks)
    if len(places) > 2 and places[1] - places[0] < places[2] - places[1]:
        places = places[1:]  # the first packet was joined in its middle
    steps, sizes = np.diff(ticks[places]), np.diff(places)
    if len(steps) < _FEWEST_STEPS or np.mean(steps < 0) > _MOST_BACKWARD_SHARE:
        return None
    steps, sizes = steps[steps > 0], sizes[steps > 0]
    if np.median(steps) == 1 and np.ptp(np.quantile(sizes, [0.1, 0.9])) > 0:
        return Cadence(1 / float(sizes.mean()), 0.5, float(sizes.mean()))
    # A loss only makes a step longer, so the usual step is among the shorter ones.
    usual = np.quantile(steps / sizes, 0.4, method="lower")
    coarse = np.mean(steps > 1.5 * usual * sizes) > 0.2 and usual * np.median(sizes) == 1
    agreeing = abs(steps / sizes / usual - 1) < (1.1 if coarse else _AGREES_WITHIN)
    if np.mean(agreeing) < _LEAST_AGREEING_SHARE:
        return None
    per_sample = float(steps[agreeing].sum() / sizes[agreeing].sum())
    # Jitter makes steps too short as often as too long, and a loss never does.
    jitter = max(-float(np.quantile(steps / per_sample - sizes, 0.02)), 0)
    return Cadence(per_sample, 0.5 + 2.5 * jitter)


def without_strays(ticks: Floats, before: float = math.nan) -> Floats:
    """NaN for each lone tick that is out of order with the two around it, which are in order."""
    places = np.flatnonzero(np.isfinite(ticks))
    known = np.concatenate([[before], ticks[places], [np.nan]])
    earlier, own, later = known[:-2], known[1:-1], known[2:]
    strays = places[(earlier <= later) & ((own < earlier) | (own > later))]
    if len(strays):
        ticks = ticks.copy()
        ticks[strays] = np.nan
    return ticks


class Losses:
    """Follows one device's ticks from piece to piece."""

    def __init__(self, cadence: Cadence, most_lost: float) -> None:
        """A jump of more than `most_lost` samples is a clock that was set, and no loss."""
        self._cadence, self._most_lost = cadence, most_lost
        self._last, self._since = math.nan, 0  # the newest change, and the samples from it on

    def before(self, ticks: Floats, following: float = math.nan) -> NDArray[np.int64]:
        """How many samples were lost before each of these, or RESTART.

        `following` is the next sample's tick, which shows whether the last of these is a stray.
        """
        checked = without_strays(np.append(ticks, following), self._last)[:-1]
        joined = np.concatenate([[self._last], checked])
        changes = _changes(joined)
        values, places = joined[changes], np.where(changes == 0, -self._since, changes - 1)
        lost = np.zeros(len(ticks), np.int64)
        if len(changes):
            lost[places[1:]] = self._lost(values, np.diff(places))
            self._last, self._since = values[-1], len(ticks) - places[-1]
        return lost

    def _lost(self, values: Floats, sizes: NDArray[np.intp]) -> Floats:
        per_sample, tolerance, packet_samples = self._cadence
        steps = np.diff(values)
        for place in np.flatnonzero(steps < 0):
            steps[place] = _unwrapped(values[place], values[place + 1])
        excess = (steps - 1) * packet_samples if packet_samples else steps / per_sample - sizes
        lost = np.where(excess > tolerance, np.round(excess), 0)
        return np.where(np.isnan(steps) | (lost > self._most_lost), RESTART, lost)


def _unwrapped(before: float, after: float) -> float:
    """The step across a wrap at a power of 2 or 10. NaN if the ticks were near no such limit."""
    if before < 1 or after < 0:
        return math.nan
    limit = min(base ** (math.floor(math.log(before + 0.5, base)) + 1) for base in (10, 2))
    step = after + limit - before
    return step if step <= limit / 2 else math.nan
