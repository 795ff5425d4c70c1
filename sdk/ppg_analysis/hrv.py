"""Heart rate variability, as the 1996 Task Force defines it, from normal intervals alone."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import interpolate, ndimage, signal

from ppg_signals.arrays import Floats

MEASURES = (
    *("mean_nn_ms", "sdnn_ms", "rmssd_ms", "pnn50_percent", "sd1_ms", "sd2_ms"),
    *("vlf_ms2", "lf_ms2", "hf_ms2", "lf_hf"),
)

_BANDS_HZ = {"vlf_ms2": (0.0033, 0.04), "lf_ms2": (0.04, 0.15), "hf_ms2": (0.15, 0.4)}
_SHORTEST_S = {"vlf_ms2": 290, "lf_ms2": 115, "hf_ms2": 55}  # ten of each band's usual cycles
_FEWEST_INTERVALS = 5
_LEAST_SHARE, _LEAST_SHARE_FOR_SPECTRUM = 0.5, 0.8
_LONGEST_BRIDGE_S = 3  # the spectrum's spline is trusted across no more
_SPECTRUM_RATE_HZ, _SEGMENT_S = 4, 256
_NEIGHBOURS = 11
_FURTHEST_FROM_USUAL = 0.35  # deep sinus arrhythmia stays within this, and a dropped beat does not


def normal_intervals(
    intervals_ms: Floats, premature: NDArray[np.bool_], in_arrhythmia: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """Whether each is known, and runs from one normal beat to the next."""
    known = np.isfinite(intervals_ms)
    usual_ms = np.full(len(known), np.nan)
    usual_ms[known] = ndimage.median_filter(intervals_ms[known], _NEIGHBOURS, mode="mirror")
    odd = premature | (intervals_ms < (1 - _FURTHEST_FROM_USUAL) * usual_ms)
    after_odd = np.r_[False, odd[:-1]][: len(odd)]
    too_long = intervals_ms > (1 + _FURTHEST_FROM_USUAL) * usual_ms
    return np.asarray(known & ~(odd | after_odd | too_long | in_arrhythmia))


def _band_powers(times_s: Floats, intervals_ms: Floats) -> dict[str, float]:
    grid_s = np.arange(times_s[0], times_s[-1], 1 / _SPECTRUM_RATE_HZ)
    even_ms = interpolate.CubicSpline(times_s, intervals_ms)(grid_s)
    # A spline swings wildly across a hole, so there a straight line takes its place.
    after = np.searchsorted(times_s, grid_s, side="right")
    in_hole = times_s[after] - times_s[after - 1] > _LONGEST_BRIDGE_S
    even_ms[in_hole] = np.interp(grid_s[in_hole], times_s, intervals_ms)
    size = min(len(even_ms), _SEGMENT_S * _SPECTRUM_RATE_HZ)
    rates_hz, density = signal.welch(even_ms, _SPECTRUM_RATE_HZ, nperseg=size, detrend="linear")
    return {
        name: float(density[(rates_hz >= low_hz) & (rates_hz < high_hz)].sum() * rates_hz[1])
        for name, (low_hz, high_hz) in _BANDS_HZ.items()
    }


def measures(
    times_s: Floats, intervals_ms: Floats, normal: NDArray[np.bool_], window_s: float
) -> dict[str, float]:
    """Of one window's beats, each with the interval that it ends. NaN if too few are usable."""
    own_ms = intervals_ms[normal]
    share = min(float(own_ms.sum()) / 1000 / window_s, 1)
    found = {"usable_share": share, "intervals": len(own_ms), **dict.fromkeys(MEASURES, math.nan)}
    pairs = normal[1:] & normal[:-1]  # a difference never spans an interval that was left out
    if share < _LEAST_SHARE or pairs.sum() < _FEWEST_INTERVALS:
        return found
    earlier_ms, later_ms = intervals_ms[:-1][pairs], intervals_ms[1:][pairs]
    differences_ms = later_ms - earlier_ms
    found |= {
        "mean_nn_ms": own_ms.mean(),
        "sdnn_ms": own_ms.std(ddof=1),
        "rmssd_ms": math.sqrt(np.mean(differences_ms**2)),
        "pnn50_percent": 100 * np.mean(abs(differences_ms) > 50),
        "sd1_ms": differences_ms.std(ddof=1) / math.sqrt(2),
        "sd2_ms": (later_ms + earlier_ms).std(ddof=1) / math.sqrt(2),
    }
    if share >= _LEAST_SHARE_FOR_SPECTRUM and window_s >= min(_SHORTEST_S.values()):
        powers = _band_powers(times_s[normal], own_ms)
        found |= {name: power for name, power in powers.items() if window_s >= _SHORTEST_S[name]}
        found["lf_hf"] = found["lf_ms2"] / found["hf_ms2"] if found["hf_ms2"] else math.nan
    return found
