"""The red and infrared light that an oximeter would see of a pulse."""

import numpy as np

from ppg_signals.arrays import Floats

CURVE = 0.0, -25.0, 110.0
"""The textbook line from the ratio of ratios to SpO2, which the simulated sensor obeys."""

_INFRARED_LEVEL, _RED_LEVEL = 130_000, 90_000
_PERFUSION = 0.01


def red_beside(infrared: Floats, spo2_percent: float | Floats) -> Floats:
    """Counts of red light, for counts of infrared that are near 130,000."""
    ratio = (spo2_percent - CURVE[2]) / CURVE[1]
    return np.asarray(_RED_LEVEL * (1 + ratio * (infrared / _INFRARED_LEVEL - 1)))


def lights(pulse: Floats, spo2_percent: float | Floats) -> tuple[Floats, Floats]:
    """Infrared and red counts, which fall with each beat of a pulse of about unit height."""
    infrared = _INFRARED_LEVEL * (1 - _PERFUSION * pulse)
    return infrared, red_beside(infrared, spo2_percent)
