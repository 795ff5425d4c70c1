"""The landmarks of one pulse, which runs from its onset to the next."""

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
    slope: Floats, bend: Floats, peak: int, last: int, faintest: float
) -> tuple[int, int] | None:
    """The notch and the diastolic peak: a dip and a rise, or else a shoulder in the fall."""
    lulls, found = find_peaks(slope[peak:last], prominence=faintest)
    if len(lulls) == 0:
        return None
    lull = peak + int(lulls[found["prominences"].argmax()])
    if slope[lull] <= 0:
        fastest = peak + int(slope[peak:lull].argmin())
        return fastest + int(bend[fastest:lull].argmax()), lull
    falling = np.flatnonzero(slope <= 0)
    place = np.searchsorted(falling, lull)
    if place == len(falling):
        return None
    sides = np.array([falling[place - 1], falling[place] - 1])
    notch, top = sides + (abs(slope[sides + 1]) < abs(slope[sides]))
    return int(notch), int(top)


def _waves(bend: Floats, steepest: int, peak: int, notch: int | None) -> tuple[int | None, ...]:
    a, b = int(bend[: steepest + 1].argmax()), steepest + int(bend[steepest : peak + 1].argmin())
    faintest = _FAINTEST_WAVE * abs(bend[a])
    crests = b + find_peaks(bend[b:], prominence=faintest)[0]
    if notch is None or len(crests) == 0:
        return a, b, None, None, None
    e = int(crests[abs(crests - notch).argmin()])
    if crests[0] == e:
        return a, b, None, None, e
    c = int(crests[0])
    return a, b, c, c + int(bend[c:e].argmin()), e


def locate(samples: Floats, rate_hz: float) -> list[Fiducials]:
    """Of every whole pulse in a smooth, upright signal."""
    slopes = np.gradient(samples)
    bends, found = np.gradient(slopes), []
    for onset, end in zip(starts := onsets(samples, rate_hz), starts[1:], strict=False):
        slope, bend = slopes[onset:end], bends[onset:end]
        steepest = int(slope[: len(slope) * 2 // 3 + 1].argmax())
        peak = steepest + int(samples[onset + steepest : end].argmax())
        last = min(len(slope), peak + round(_LATEST_DIASTOLIC_S * rate_hz))
        notch, top = _diastolic(slope, bend, peak, last, _FAINTEST_WAVE * slope[steepest]) or (
            None,
            None,
        )
        moved = [
            None if place is None else onset + place
            for place in (notch, top, *_waves(bend, steepest, peak, notch))
        ]
        found.append(
            Fiducials(
                onset, onset + steepest, onset + peak, end, moved[0], moved[1], tuple(moved[2:])
            )
        )
    return found
