"""Blood pressure from the shape of the pulse, the network's outputs and any cuff readings."""

import math
import time
from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

import numpy as np

from ppg_sdk.arguments import number_between
from ppg_sdk.errors import CalibrationError
from ppg_sdk.manifest import Manifest, PressureFit
from ppg_sdk.network import PRESSURES, Tensor
from ppg_sdk.reading import BloodPressure, Status

CUFF_LAPSES_S = 1800
MOST_CUFFS = 8
LARGEST_DEPARTURE_MMHG = 15  # with no cuff: another sensor's filters reshape the pulse too
LARGEST_CHANGE_MMHG = 40
_FORGOTTEN_AFTER_S = 60  # without a pulse: time enough to put the probe on someone else
_ONE_SITTING_S = 180  # readings this close are repeats, and are averaged
_DRIFT_TIME_S = 360
_NARROWEST = 0.3  # of the final range, just after a cuff reading
_LEAST_PULSE_PRESSURE_MMHG = 10


def drift(age_s: float) -> float:
    """How far pressure has forgotten a cuff reading, from 0 to 1."""
    return 1 - math.exp(-age_s / _DRIFT_TIME_S)


def widening(age_s: float) -> float:
    """The share of its final width that the range has reached."""
    return math.sqrt(_NARROWEST**2 + (1 - _NARROWEST**2) * drift(age_s))


def checked_cuff(systolic_mmhg: float, diastolic_mmhg: float) -> list[float]:
    systolic = number_between("systolic_mmhg", systolic_mmhg, 50, 260, CalibrationError)
    diastolic = number_between("diastolic_mmhg", diastolic_mmhg, 25, 160, CalibrationError)
    if systolic - diastolic < _LEAST_PULSE_PRESSURE_MMHG:
        raise CalibrationError(
            f"systolic_mmhg must be at least {_LEAST_PULSE_PRESSURE_MMHG} above "
            f"diastolic_mmhg, not {systolic:g} over {diastolic:g}"
        )
    return [systolic, diastolic]


class Cuff(NamedTuple):
    time_s: float
    pressures_mmhg: Sequence[float]
    scores_mmhg: Sequence[float]
    """What the pulse said then. Only a change in it has meaning."""
    unix_s: float


class _Anchor(NamedTuple):
    """What the cuff readings say of one pressure."""

    mmhg: float
    score_mmhg: float
    pull_mmhg: float
    """Where it goes in the end, if the pulse does not change."""


def _anchor(fit: PressureFit, cuffs: Sequence[Cuff], side: int) -> _Anchor:
    sitting = [cuff for cuff in cuffs if cuffs[-1].time_s - cuff.time_s <= _ONE_SITTING_S]
    mmhg = fmean(cuff.pressures_mmhg[side] for cuff in sitting)
    score_mmhg = fmean(cuff.scores_mmhg[side] for cuff in sitting)
    usual_mmhg = score_mmhg + fmean(c.pressures_mmhg[side] - c.scores_mmhg[side] for c in cuffs)
    pull_mmhg = fit.cuff_return * (fit.typical_mmhg - mmhg) + fit.cuff_memory * (usual_mmhg - mmhg)
    return _Anchor(mmhg, score_mmhg, pull_mmhg)


_Estimate = tuple[float, tuple[float, float]]


def _without_cuff(fit: PressureFit, score_mmhg: float) -> _Estimate:
    departure_mmhg = score_mmhg - fit.typical_score_mmhg
    if abs(departure_mmhg) > LARGEST_DEPARTURE_MMHG:
        departure_mmhg = math.copysign(LARGEST_DEPARTURE_MMHG, departure_mmhg)
    mmhg = fit.typical_mmhg + departure_mmhg
    return mmhg, (mmhg - fit.below_mmhg, mmhg + fit.above_mmhg)


def _with_cuff(fit: PressureFit, score_mmhg: float, anchor: _Anchor, age_s: float) -> _Estimate:
    change_mmhg = max(
        -LARGEST_CHANGE_MMHG, min(score_mmhg - anchor.score_mmhg, LARGEST_CHANGE_MMHG)
    )
    unpulled_mmhg = anchor.mmhg + change_mmhg
    mmhg = unpulled_mmhg + drift(age_s) * anchor.pull_mmhg
    half_mmhg = fit.cuff_spread_mmhg * widening(age_s)
    # The pull is a bet, so the range never leaves the unpulled value out.
    return mmhg, (min(mmhg - half_mmhg, unpulled_mmhg), max(mmhg + half_mmhg, unpulled_mmhg))


@lru_cache(maxsize=8)
def _matrix(*rows: tuple[float, ...]) -> Tensor:
    return np.array(rows, np.float32)


class PressureEstimator:
    def __init__(self, manifest: Manifest) -> None:
        self._fits = fits = manifest.systolic, manifest.diastolic
        self._weights = _matrix(
            *(tuple(fit.weights) for fit in fits), *(tuple(fit.cuff_weights) for fit in fits)
        )
        self.cuffs: Sequence[Cuff] = ()
        """Those that are in force, oldest first."""
        self._anchors: Sequence[_Anchor] = ()
        self._scores_mmhg: Sequence[float] | None = None
        self._absent_s = 0

    def calibrate(self, systolic_mmhg: float, diastolic_mmhg: float, time_s: float) -> None:
        pressures_mmhg = checked_cuff(systolic_mmhg, diastolic_mmhg)
        if self._scores_mmhg is None:
            raise CalibrationError(
                "there is no usable pulse to calibrate: wait for a reading with blood pressure"
            )
        self.take([*self.cuffs, Cuff(time_s, pressures_mmhg, self._scores_mmhg, time.time())])

    def take(self, cuffs: Sequence[Cuff]) -> None:
        """In place of those in force."""
        self.cuffs, self._absent_s = cuffs[-MOST_CUFFS:], 0
        self._anchors = [_anchor(f, self.cuffs, side) for side, f in enumerate(self._fits) if cuffs]

    def withhold(self, status: Status, time_s: float) -> None:
        """Call for each second that gets no estimate."""
        self._scores_mmhg = None
        self._absent_s += status not in (Status.OK, Status.POOR_SIGNAL)
        self._expire(time_s)

    def _expire(self, time_s: float) -> None:
        if self.cuffs and (
            self._absent_s >= _FORGOTTEN_AFTER_S or time_s - self.cuffs[-1].time_s > CUFF_LAPSES_S
        ):
            self.take(())

    def estimate(
        self, shape: Tensor, outputs: Sequence[float], time_s: float
    ) -> BloodPressure | None:
        """From the core's description of the pulse, and the network's values of PRESSURES."""
        self._absent_s = 0
        self._expire(time_s)
        (high, low), (high_fit, low_fit) = outputs[: len(PRESSURES)], self._fits
        high_sum, low_sum, high_cuff_sum, low_cuff_sum = self._weights.dot(shape).tolist()
        self._scores_mmhg = (
            high_cuff_sum + high_fit.cuff_gain_mmhg * high,
            low_cuff_sum + low_fit.cuff_gain_mmhg * low,
        )
        if self.cuffs:
            ages_s = [time_s - self.cuffs[-1].time_s] * 2
            systolic, diastolic = map(
                _with_cuff, self._fits, self._scores_mmhg, self._anchors, ages_s
            )
        else:
            systolic = _without_cuff(high_fit, high_sum + high_fit.gain_mmhg * high)
            diastolic = _without_cuff(low_fit, low_sum + low_fit.gain_mmhg * low)
        if systolic[0] <= diastolic[0]:
            return None
        return BloodPressure(systolic[0], diastolic[0], systolic[1], diastolic[1], bool(self.cuffs))
