"""Random draws that the simulator and the training examples share."""

import numpy as np

from ppg_signals.arrays import Floats


def log_uniform(low: float, high: float, rng: np.random.Generator) -> float:
    return float(low * (high / low) ** rng.random())


def drifting(times_s: Floats, knot_s: float, rng: np.random.Generator) -> Floats:
    """A value of about unit size that turns every `knot_s` seconds."""
    knots_s = np.arange(times_s[0] - rng.random() * knot_s, times_s[-1] + knot_s, knot_s)
    return np.interp(times_s, knots_s, rng.normal(size=len(knots_s)))
