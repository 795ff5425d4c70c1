"""Blood pressure from the shape of the pulse, the network's outputs and any cuff readings."""

import math
import time
from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

import numpy as np

from ppg_sdk.arguments import number_between
from ppg_sdk.decisions import thresholds
from ppg_sdk.decisions.records import new_blood_pressure
from ppg_sdk.errors import CalibrationError
from ppg_sdk.manifest import Manifest, PressureFit
from ppg_sdk.network import PRESSURES, Tensor
from ppg_sdk.reading import BloodPressure, Status


def drift(age_s: float) -> float:
    """How far pressure has drifted from a cuff reading, from 0 to 1."""
    return 1 - math.exp(-age_s / thresholds.DRIFT_TIME_S)


def widening(age_s: float) -> float:
    """The share of its final width that the range has reached."""
    return math.sqrt(
        thresholds.NARROWEST_RANGE**2 + (1 - thresholds.NARROWEST_RANGE**2) * drift(age_s)
    )


def checked_cuff(systolic_mmhg: object, diastolic_mmhg: object) -> list[float]:
    systolic = number_between("systolic_mmhg", systolic_mmhg, 50, 260, CalibrationError)
    diastolic = number_between("diastolic_mmhg", diastolic_mmhg, 25, 160, CalibrationError)
    if systolic - diastolic < thresholds.LEAST_PULSE_PRESSURE_MMHG:
        raise CalibrationError(
            f"systolic_mmhg must be at least {thresholds.LEAST_PULSE_PRESSURE_MMHG} above "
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
    return_mmhg: float
    """How far it moves back towards its usual value in the end, if the pulse does not change."""


def _anchor(fit: PressureFit, cuffs: Sequence[Cuff], side: int) -> _Anchor:
    """`side` is 0 for systolic and 1 for diastolic."""
    sitting = [cuff for cuff in cuffs if cuffs[-1].time_s - cuff.time_s <= thresholds.ONE_SITTING_S]
    mmhg = fmean(cuff.pressures_mmhg[side] for cuff in sitting)
    score_mmhg = fmean(cuff.scores_mmhg[side] for cuff in sitting)
    usual_mmhg = score_mmhg + fmean(c.pressures_mmhg[side] - c.scores_mmhg[side] for c in cuffs)
    to_typical_mmhg = fit.cuff_return * (fit.typical_mmhg - mmhg)
    to_usual_mmhg = fit.cuff_memory * (usual_mmhg - mmhg)
    return _Anchor(mmhg, score_mmhg, to_typical_mmhg + to_usual_mmhg)


_Estimate = tuple[float, tuple[float, float]]


def _limited(value: float, limit: float) -> float:
    return max(-limit, min(value, limit))


def _without_cuff(fit: PressureFit, score_mmhg: float) -> _Estimate:
    departure_mmhg = score_mmhg - fit.typical_score_mmhg
    mmhg = fit.typical_mmhg + _limited(departure_mmhg, thresholds.LARGEST_DEPARTURE_MMHG)
    return mmhg, (mmhg - fit.below_mmhg, mmhg + fit.above_mmhg)


def _with_cuff(fit: PressureFit, score_mmhg: float, anchor: _Anchor, age_s: float) -> _Estimate:
    change_mmhg = _limited(score_mmhg - anchor.score_mmhg, thresholds.LARGEST_CHANGE_MMHG)
    followed_mmhg = anchor.mmhg + change_mmhg
    mmhg = followed_mmhg + drift(age_s) * anchor.return_mmhg
    half_mmhg = fit.cuff_spread_mmhg * widening(age_s)
    # Pressure may not return to its usual value, so the range always holds what the pulse says.
    return mmhg, (min(mmhg - half_mmhg, followed_mmhg), max(mmhg + half_mmhg, followed_mmhg))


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
        self._absent_s = self._not_ok_s = 0  # both since the last second that was `ok`

    def calibrate(self, systolic_mmhg: object, diastolic_mmhg: object, time_s: float) -> None:
        pressures_mmhg = checked_cuff(systolic_mmhg, diastolic_mmhg)
        if self._scores_mmhg is None:
            raise CalibrationError(
                "there is no usable pulse to calibrate: wait for a reading with blood pressure"
            )
        self.take([*self.cuffs, Cuff(time_s, pressures_mmhg, self._scores_mmhg, time.time())])

    def take(self, cuffs: Sequence[Cuff]) -> None:
        """In place of those in force."""
        self.cuffs = cuffs[-thresholds.MOST_CUFFS :]
        self._absent_s = self._not_ok_s = 0
        self._anchors = [_anchor(f, self.cuffs, side) for side, f in enumerate(self._fits) if cuffs]

    def withhold(self, status: Status, time_s: float) -> None:
        """Call for each second that gets no estimate."""
        self._scores_mmhg = None
        self._note(status, time_s)

    def _note(self, status: Status, time_s: float) -> None:
        if status is Status.OK:
            self._absent_s = self._not_ok_s = 0
        else:
            self._not_ok_s += 1
            self._absent_s += status in (Status.SENSOR_OFF, Status.NO_PULSE, Status.GAP)
        if self.cuffs and (
            self._absent_s >= thresholds.ANOTHER_PERSON_AFTER_S
            or self._not_ok_s >= thresholds.CUFF_FORGOTTEN_AFTER_S
            or time_s - self.cuffs[-1].time_s > thresholds.CUFF_LAPSES_S
        ):
            self.take(())

    def estimate(
        self, shape: Tensor, outputs: Sequence[float], time_s: float
    ) -> BloodPressure | None:
        """From the core's description of the pulse, and the network's values of PRESSURES."""
        self._note(Status.OK, time_s)
        (high, low), (high_fit, low_fit) = outputs[: len(PRESSURES)], self._fits
        high_sum, low_sum, high_cuff_sum, low_cuff_sum = self._weights.dot(shape).tolist()
        self._scores_mmhg = (
            high_cuff_sum + high_fit.cuff_gain_mmhg * high,
            low_cuff_sum + low_fit.cuff_gain_mmhg * low,
        )
        if self.cuffs:
            age_s = time_s - self.cuffs[-1].time_s
            systolic = _with_cuff(high_fit, self._scores_mmhg[0], self._anchors[0], age_s)
            diastolic = _with_cuff(low_fit, self._scores_mmhg[1], self._anchors[1], age_s)
        else:
            systolic = _without_cuff(high_fit, high_sum + high_fit.gain_mmhg * high)
            diastolic = _without_cuff(low_fit, low_sum + low_fit.gain_mmhg * low)
        if systolic[0] <= diastolic[0]:
            return None
        calibrated = bool(self.cuffs)
        return new_blood_pressure(systolic[0], diastolic[0], systolic[1], diastolic[1], calibrated)
