"""Which sample rate to believe: what is stated for a sensor, or what the host measures."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from ppg_bridge.errors import SensorError
from ppg_sdk import frontend
from ppg_signals.deliveries import Deliveries
from ppg_signals.timing import RATE_TOLERANCE, USUAL_RATES_HZ

_FEWEST_DELIVERIES = 4  # of fewer, every one may have followed a loss

# How uncertain the measurement may still be, for a rate that is stated, usual, or neither.
_STATED_WITHIN, _USUAL_WITHIN, _MEASURED_WITHIN = 0.2, 0.03, 0.015
_RULED_OUT_BY = 2.5  # times the uncertainty; it is tried again and again, and chance must not do it
_CLOCK_ERROR = 0.01  # a sensor at the very limit of the rates may be measured just beyond it


class Rate(NamedTuple):
    hz: float
    uncertainty: float
    """Of the measurement that it agrees with."""


def _agreeing(rates_hz: Iterable[float], measured_hz: float, within: float) -> float | None:
    return next((each for each in rates_hz if abs(each / measured_hz - 1) <= within), None)


def believed_rate(
    measured: Deliveries, stated_hz: Iterable[float], is_counted: bool
) -> Rate | None:
    """None while the measurement is too rough.

    A rate that the user, the protocol or the device's clock states stands until the measurement
    rules it out. Sensors do state wrong ones.
    """
    rate_hz, uncertainty = measured.rate_hz, measured.uncertainty
    doubt = _RULED_OUT_BY * uncertainty
    # The device's own clock stands until more has built up than jitter could explain.
    if is_counted:
        doubt += 2 * measured.tolerance_s / (measured.seen * measured.spacing_s)
    if stated := _agreeing(stated_hz, rate_hz, min(doubt, _STATED_WITHIN)):
        return Rate(stated, uncertainty)
    if measured.seen < _FEWEST_DELIVERIES or uncertainty > _USUAL_WITHIN:
        return None
    if usual := _agreeing(USUAL_RATES_HZ, rate_hz, uncertainty):
        return Rate(usual, uncertainty)
    return Rate(rate_hz, uncertainty) if uncertainty <= _MEASURED_WITHIN else None


def clock_rate_hz(ticks_per_sample: float, measured_hz: float) -> float | None:
    """The rate by a device's ticks, if they are seconds, or milli-, micro- or nanoseconds."""
    ticks_per_s = ticks_per_sample * measured_hz
    power = round(math.log(ticks_per_s, 1000))
    if not 0 <= power <= 3 or abs(ticks_per_s / 1000**power - 1) > _STATED_WITHIN:
        return None
    return float(1000**power / ticks_per_sample)


def within_limits(rate_hz: float) -> float:
    return min(max(rate_hz, frontend.MIN_RATE_HZ), frontend.MAX_RATE_HZ)


def check_rate(rate: Rate, given_hz: float | None) -> None:
    """Raises SensorError if the sensor cannot be used at that rate."""
    if rate.hz < (1 - _CLOCK_ERROR) * frontend.MIN_RATE_HZ:
        raise SensorError(
            f"the sensor sends {rate.hz:.3g} samples a second, "
            f"and {frontend.MIN_RATE_HZ} are needed: "
            "in its sketch, print every raw sample, lower sampleAverage or any delay(), "
            "or raise sampleRate or the baud rate"
        )
    if rate.hz > (1 + _CLOCK_ERROR) * frontend.MAX_RATE_HZ:
        raise SensorError(
            f"the sensor sends {rate.hz:,.0f} samples a second, and {frontend.MAX_RATE_HZ} is the "
            "limit: slow it down, or give saved data to `ppg analyze`"
        )
    if given_hz and abs(given_hz / rate.hz - 1) > RATE_TOLERANCE + min(rate.uncertainty, 0.1):
        raise SensorError(
            f"the rate was given as {given_hz:g} Hz, but the sensor sends {rate.hz:.4g}"
        )
