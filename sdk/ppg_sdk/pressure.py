"""Blood pressure from the network's outputs and, if there is one, the last cuff reading."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ppg_sdk.arguments import number_between
from ppg_sdk.errors import CalibrationError
from ppg_sdk.manifest import Manifest, PressureFit
from ppg_sdk.reading import BloodPressure, Status

CUFF_LAPSES_S = 1800
_FORGOTTEN_AFTER_S = 60  # without a pulse: time enough to put the probe on someone else
_DRIFT_TIME_S = 360
_NARROWEST = 0.3  # of the final range, just after a cuff reading
_LEAST_PULSE_PRESSURE_MMHG = 10


def drift(age_s: float) -> float:
    """How far pressure has forgotten a cuff reading, from 0 to 1."""
    return 1 - math.exp(-age_s / _DRIFT_TIME_S)


def widening(age_s: float) -> float:
    """The share of its final width that the range has reached."""
    return math.sqrt(_NARROWEST**2 + (1 - _NARROWEST**2) * drift(age_s))


class _Cuff(NamedTuple):
    time_s: float
    pressures_mmhg: tuple[float, float]
    outputs: Sequence[float]


_Estimate = tuple[float, tuple[float, float]]


def _without_cuff(fit: PressureFit, output: float) -> _Estimate:
    mmhg = fit.typical_mmhg + fit.gain_mmhg * (output - fit.typical_output)
    return mmhg, (mmhg - fit.below_mmhg, mmhg + fit.above_mmhg)


def _with_cuff(fit: PressureFit, change: float, cuff_mmhg: float, age_s: float) -> _Estimate:
    returned_mmhg = fit.cuff_return * drift(age_s) * (fit.typical_mmhg - cuff_mmhg)
    mmhg = cuff_mmhg + returned_mmhg + fit.cuff_gain_mmhg * change
    half_mmhg = fit.cuff_spread_mmhg * widening(age_s)
    # The pull towards the typical is a bet, so the range never leaves the unpulled value out.
    unpulled_mmhg = mmhg - returned_mmhg
    return mmhg, (min(mmhg - half_mmhg, unpulled_mmhg), max(mmhg + half_mmhg, unpulled_mmhg))


class PressureEstimator:
    def __init__(self, manifest: Manifest) -> None:
        self._fits = manifest.systolic, manifest.diastolic
        self._cuff: _Cuff | None = None
        self._outputs: Sequence[float] | None = None
        self._absent_s = 0

    def calibrate(self, systolic_mmhg: float, diastolic_mmhg: float, time_s: float) -> None:
        systolic = number_between("systolic_mmhg", systolic_mmhg, 50, 260, CalibrationError)
        diastolic = number_between("diastolic_mmhg", diastolic_mmhg, 25, 160, CalibrationError)
        if systolic - diastolic < _LEAST_PULSE_PRESSURE_MMHG:
            raise CalibrationError(
                f"systolic_mmhg must be at least {_LEAST_PULSE_PRESSURE_MMHG} above "
                f"diastolic_mmhg, not {systolic:g} over {diastolic:g}"
            )
        if self._outputs is None:
            raise CalibrationError(
                "there is no usable pulse to calibrate: wait for a reading with blood pressure"
            )
        self._cuff = _Cuff(time_s, (systolic, diastolic), self._outputs)

    def note_unusable(self, status: Status, lost: bool) -> None:
        """Call for each second that is not `ok`, saying whether the pulse is now lost."""
        if lost:
            self._outputs = None
        self._absent_s += status is not Status.POOR_SIGNAL
        if self._absent_s >= _FORGOTTEN_AFTER_S:
            self._cuff = None

    def estimate(self, outputs: Sequence[float], time_s: float) -> BloodPressure | None:
        self._outputs, self._absent_s = outputs, 0
        cuff = self._cuff
        if cuff is not None and time_s - cuff.time_s > CUFF_LAPSES_S:
            cuff = self._cuff = None
        if cuff is None:
            systolic, diastolic = map(_without_cuff, self._fits, outputs)
        else:
            systolic, diastolic = (
                _with_cuff(fit, now - then, mmhg, time_s - cuff.time_s)
                for fit, now, then, mmhg in zip(
                    self._fits, outputs, cuff.outputs, cuff.pressures_mmhg, strict=True
                )
            )
        if systolic[0] <= diastolic[0]:
            return None
        return BloodPressure(systolic[0], diastolic[0], systolic[1], diastolic[1], cuff is not None)
