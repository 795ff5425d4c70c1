"""A sensor's rate, from nothing but when its samples arrived.

Each arrival implies a start time for the signal: its own time, less the length of all the samples
so far. A late delivery moves that time for a moment, a loss moves it for good, and a wrong rate
makes it drift. So the rate is the slope that leaves it level between the losses.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ppg_signals.arrays import Floats

_HOSTS_DELAY_S = 0.07  # a smaller loss cannot be told from the host's own delays
_BURST_PAUSE_S = 0.6  # within one delivery, which a slow wire spreads over several reads
_SHORTEST_SPAN_S = 0.25
_SHORTEST_PACKET_S = 0.35  # a shorter delivery may be several packets that were read together
_PACKET_SHARE = 0.7  # packets are lost whole, so a delay under this much of one is no loss


class Deliveries(NamedTuple):
    rate_hz: float
    uncertainty: float
    """As a share of the rate. The true rate is within it about 19 times in 20."""
    tolerance_s: float
    """A delivery that is no later than this is only late."""
    spacing_s: float
    """The usual time from one delivery to the next."""
    seen: int
    """How many deliveries this rests on."""


def _delivery_ends(times_s: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """Leaves out each arrival after which the link is still catching up."""
    period_s = (times_s[-1] - times_s[0]) / (counts[-1] - counts[0])
    waits_s = np.diff(times_s)
    catching_up = (waits_s < _BURST_PAUSE_S) & (np.diff(counts) * period_s > 1.5 * waits_s + 0.03)
    ends = np.append(~catching_up & (waits_s > 0), True)
    return times_s[ends], counts[ends]


def _runs(starts_s: Floats, tolerance_s: float, reach: int) -> tuple[Floats, Floats]:
    """For each delivery: how many losses came before it, and how late it is beside the next few."""
    padding = np.full(reach, np.inf)
    least_s = sliding_window_view(np.concatenate([padding, starts_s, padding]), reach).min(axis=1)
    behind_s, ahead_s = least_s[: len(starts_s)], least_s[reach : reach + len(starts_s)]
    sudden = np.diff(starts_s, prepend=np.inf) > 0.3 * tolerance_s
    return np.cumsum(sudden & (ahead_s - behind_s > tolerance_s)), starts_s - ahead_s


def _common_slope(counts: Floats, times_s: Floats, runs: Floats) -> tuple[float, float] | None:
    """The least-squares period when each run has a start of its own, and its uncertainty."""
    _, run, sizes = np.unique(runs, return_inverse=True, return_counts=True)
    counts = counts - (np.bincount(run, counts) / sizes)[run]
    times_s = times_s - (np.bincount(run, times_s) / sizes)[run]
    if (spread := float(counts @ counts)) == 0 or (
        period_s := float(counts @ times_s) / spread
    ) <= 0:
        return None
    freedom = len(counts) - len(sizes) - 1
    if freedom < 1:
        return period_s, math.inf
    errors_s = times_s - period_s * counts
    squares, student_t = float(errors_s @ errors_s) + 1e-18, 2 + 10 / freedom**2
    # Losses that were not found make the errors wander, and then they are worth fewer.
    likeness = min(max(float(errors_s[1:] @ errors_s[:-1]) / squares, 0), 0.95)
    variance = squares / freedom / spread * (1 + likeness) / (1 - likeness)
    return period_s, student_t * math.sqrt(variance) / period_s


def measure_deliveries(times_s: Floats, counts: Floats) -> Deliveries | None:
    """From each arrival's time, and how many samples had come by then. None if too few have."""
    if len(times_s) < 2 or times_s[-1] <= times_s[0]:
        return None
    times_s, counts = _delivery_ends(times_s, counts)
    if len(times_s) < 2:
        return None
    spacing_s = float(np.median(np.diff(times_s)))
    stride = min(math.ceil(_SHORTEST_SPAN_S / spacing_s), len(times_s) - 1)
    spans_s, sizes = times_s[stride:] - times_s[:-stride], counts[stride:] - counts[:-stride]
    period_s, uncertainty = float(np.median(spans_s / sizes)), math.inf
    smallest = float(np.quantile(np.diff(counts), 0.1))
    for _ in range(3):
        starts_s = times_s - period_s * counts
        # Jitter moves deliveries both ways, but a loss only makes them later.
        jitter_s = max(-float(np.quantile(np.diff(starts_s), 0.04)), 0)
        tolerance_s = _HOSTS_DELAY_S + period_s + jitter_s
        if smallest * period_s >= _SHORTEST_PACKET_S:
            tolerance_s = max(tolerance_s, _PACKET_SHARE * smallest * period_s)
        runs, late_s = _runs(starts_s, tolerance_s, max(2, math.ceil(1 / spacing_s)))
        prompt = late_s <= tolerance_s
        if (fit := _common_slope(counts[prompt], times_s[prompt], runs[prompt])) is None:
            break
        has_settled = abs(fit[0] / period_s - 1) < 1e-3
        period_s, uncertainty = fit
        if has_settled:
            break
    return Deliveries(float(1 / period_s), uncertainty, float(tolerance_s), spacing_s, len(times_s))
