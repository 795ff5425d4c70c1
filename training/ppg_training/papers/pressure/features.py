"""Heights, times, widths, areas and ratios of a window's pulses, and how alike the pulses are."""

import math
import warnings
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ppg_analysis.fiducials import Fiducials
from ppg_signals.arrays import Floats


def _of_pulse(
    samples: Floats, curvature: Floats, points: Fiducials, rate_hz: float
) -> dict[str, float]:
    onset, steepest, peak, end, notch, diastolic, waves = points
    pulse = samples[onset : end + 1] - np.linspace(samples[onset], samples[end], end + 1 - onset)
    height, rise = max(pulse[peak - onset], 1e-9), peak - onset

    def time_s(place: int | None) -> float:
        return math.nan if place is None else (place - onset) / rate_hz

    def level(place: int | None) -> float:
        return math.nan if place is None else pulse[place - onset] / height

    def area(first: int | None, last: int | None) -> float:
        if first is None or last is None:
            return math.nan
        return float(pulse[first - onset : last - onset].sum() / height / rate_hz)

    found = {
        "heart rate": 60 / time_s(end),
        "height": height,
        "steepest rise": (samples[steepest + 1] - samples[steepest]) * rate_hz / height,
        "time to the steepest rise": time_s(steepest),
        "time to the peak": time_s(peak),
        "rising share": time_s(peak) / time_s(end),
        "time to the notch": time_s(notch),
        "peak to diastolic peak": time_s(diastolic) - time_s(peak),
        "notch height": level(notch),
        "diastolic height": level(diastolic),
        "area": area(onset, end),
        "rising area": area(onset, peak),
        "area after the peak over before": area(peak, end) / (abs(area(onset, peak)) + 1e-9),
        "area after the notch over before": area(notch, end) / (abs(area(onset, notch)) + 1e-9),
    }
    for percent in (25, 50, 75):
        above = pulse >= percent / 100 * height
        before_s, after_s = above[:rise].sum() / rate_hz, above[rise:].sum() / rate_hz
        found[f"width at {percent}%"] = before_s + after_s
        found[f"rising share of the width at {percent}%"] = before_s / (before_s + after_s + 1e-9)
    a, *later = (math.nan if place is None else curvature[place] for place in waves)
    for name, value, place in zip("bcde", later, waves[1:], strict=True):
        found |= {f"{name} over a": value / (abs(a) + 1e-9), f"time to {name}": time_s(place)}
    return found


def of_window(samples: Floats, pulses: Sequence[Fiducials], rate_hz: float) -> dict[str, float]:
    """The median of each feature, or NaN if most of the pulses lack it."""
    curvature = np.gradient(np.gradient(samples))
    rows = [_of_pulse(samples, curvature, points, rate_hz) for points in pulses]
    table = np.array([list(row.values()) for row in rows])
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        medians = np.where(np.isnan(table).mean(0) > 0.5, np.nan, np.nanmedian(table, axis=0))
    return dict(zip(rows[0], medians.tolist(), strict=True))


def quality(samples: Floats, pulses: Sequence[Fiducials]) -> float:
    """The mean correlation of each pulse with the one before, lined up at their peaks."""
    correlations = []
    for pair in pairwise(pulses):
        before = min(points.peak - points.onset for points in pair)
        after = min(points.end - points.peak for points in pair)
        pieces = [samples[points.peak - before : points.peak + after + 1] for points in pair]
        correlations.append(np.asarray(np.corrcoef(pieces))[0, 1])
    return float(np.mean(correlations)) if correlations else 0.0
