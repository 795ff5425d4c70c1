"""The landmarks of one pulse, which runs from its onset to the next."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.signal import find_peaks

from ppg_signals.arrays import Floats

_FAINTEST_WAVE = 0.03  # of the steepest rise, or of the a wave: anything less is ripple
_LATEST_DIASTOLIC_S = 0.5  # after the systolic peak


class Fiducials(NamedTuple):
    """Sample numbers. None is a point that this pulse does not have."""

    onset: int
    steepest: int
    peak: int
    end: int
    notch: int | None
    diastolic_peak: int | None
    waves: tuple[int | None, ...]
    """The second derivative's a, b, c, d and e."""


def onsets(samples: Floats, rate_hz: float) -> list[int]:
    """The minimum before each strong upstroke."""
    slope = np.gradient(samples)
    height = 0.5 * np.quantile(slope, 0.98)
    upstrokes = find_peaks(slope, height=max(height, 1e-9), distance=0.33 * rate_hz)[0]
    minima = find_peaks(-samples)[0]
    before = np.searchsorted(minima, upstrokes) - 1
    return sorted({int(minima[place]) for place in before if place >= 0})


def _diastolic(
    slope: Floats, curvature: Floats, peak: int, last: int, faintest: float
) -> tuple[int, int] | None:
    """The notch and the diastolic peak: a dip and a rise, or else a shoulder in the fall."""
    flat_places, found = find_peaks(slope[peak:last], prominence=faintest)
    if len(flat_places) == 0:
        return None
    flattest = peak + int(flat_places[found["prominences"].argmax()])
    if slope[flattest] <= 0:
        fastest = peak + int(slope[peak:flattest].argmin())
        return fastest + int(curvature[fastest:flattest].argmax()), flattest
    falling = np.flatnonzero(slope <= 0)
    place = np.searchsorted(falling, flattest)
    if place == len(falling):
        return None
    sides = np.array([falling[place - 1], falling[place] - 1])
    notch, top = sides + (abs(slope[sides + 1]) < abs(slope[sides]))
    return int(notch), int(top)


def _waves(
    curvature: Floats, steepest: int, peak: int, notch: int | None
) -> tuple[int | None, ...]:
    a, b = (
        int(curvature[: steepest + 1].argmax()),
        steepest + int(curvature[steepest : peak + 1].argmin()),
    )
    faintest = _FAINTEST_WAVE * abs(curvature[a])
    crests = b + find_peaks(curvature[b:], prominence=faintest)[0]
    if notch is None or len(crests) == 0:
        return a, b, None, None, None
    e = int(crests[abs(crests - notch).argmin()])
    if crests[0] == e:
        return a, b, None, None, e
    c = int(crests[0])
    return a, b, c, c + int(curvature[c:e].argmin()), e


def of_pulse(
    samples: Floats, slopes: Floats, curvatures: Floats, onset: int, end: int, rate_hz: float
) -> Fiducials:
    """`slopes` and `curvatures` are the signal's first two derivatives."""
    slope, curvature = slopes[onset:end], curvatures[onset:end]
    steepest = int(slope[: len(slope) * 2 // 3 + 1].argmax())
    peak = steepest + int(samples[onset + steepest : end].argmax())
    last = min(len(slope), peak + round(_LATEST_DIASTOLIC_S * rate_hz))
    diastolic = _diastolic(slope, curvature, peak, last, _FAINTEST_WAVE * slope[steepest])
    notch, top = diastolic or (None, None)
    moved = [
        None if place is None else onset + place
        for place in (notch, top, *_waves(curvature, steepest, peak, notch))
    ]
    return Fiducials(
        onset, onset + steepest, onset + peak, end, moved[0], moved[1], tuple(moved[2:])
    )


def locate(samples: Floats, rate_hz: float) -> list[Fiducials]:
    """The landmarks of every whole pulse in a smooth, upright signal."""
    slopes = np.gradient(samples)
    curvatures = np.gradient(slopes)
    return [
        of_pulse(samples, slopes, curvatures, onset, end, rate_hz)
        for onset, end in pairwise(onsets(samples, rate_hz))
    ]
