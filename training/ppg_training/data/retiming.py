"""Real beats laid at chosen times, for rhythms of which we have beat times and no PPG."""

import numpy as np

from ppg_signals.arrays import Floats

_FOOT_WITHIN_S = 0.35  # before the peak
_OVERLAPPING_BEATS = 3
_SLOWEST_PACE = 0.75


def feet_s(pulse: Floats, rate_hz: float, peaks_s: Floats) -> Floats:
    """The lowest point before each peak of an upright pulse."""
    reach_s = min(_FOOT_WITHIN_S, 0.6 * float(np.median(np.diff(peaks_s))))
    peaks = (peaks_s[peaks_s > reach_s] * rate_hz).astype(int)
    places = peaks[:, None] - np.arange(round(reach_s * rate_hz))
    return np.asarray((peaks - pulse[places].argmin(axis=1)) / rate_hz)


def retimed(
    pulse: Floats,
    rate_hz: float,
    own_feet_s: Floats,
    new_feet_s: Floats,
    times_s: Floats,
    *,
    heights: Floats | None = None,
    unchanged_share: float = 0.6,
    squeeze: float = 0,
) -> Floats:
    """The pulse at `times_s`, with its beats in turn at `new_feet_s`, repeated as needed.

    The first `unchanged_share` of each beat keeps its pace. The rest slows more and more, so that
    it drains away over an interval of any length. With a `squeeze` of 1, the whole beat is first
    hurried to fit a shorter interval.
    """
    own_s = np.arange(len(pulse)) / rate_hz
    above_feet = pulse - np.interp(own_s, own_feet_s, np.interp(own_feet_s, own_s, pulse))
    newest = np.searchsorted(new_feet_s, times_s, side="right") - 1
    beats = newest - np.arange(_OVERLAPPING_BEATS)[:, None]
    own = beats % (len(own_feet_s) - 1)
    lengths_s, ages_s = np.diff(own_feet_s)[own], times_s - new_feet_s[np.maximum(beats, 0)]
    new_lengths_s = np.diff(new_feet_s, append=np.inf)[np.maximum(beats, 0)]
    ages_s = ages_s * np.maximum(lengths_s / new_lengths_s, _SLOWEST_PACE) ** squeeze
    knees_s = unchanged_share * lengths_s
    tails_s = lengths_s - knees_s
    drained_s = -tails_s * np.expm1(-np.maximum(ages_s - knees_s, 0) / tails_s)
    waves = np.interp(own_feet_s[own] + np.minimum(ages_s, knees_s) + drained_s, own_s, above_feet)
    if heights is not None:
        waves *= heights[np.maximum(beats, 0)]
    return np.asarray(np.where(beats >= 0, waves, 0).sum(axis=0))
