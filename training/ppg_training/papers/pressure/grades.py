"""Errors in blood pressure, as the study and the device standards put them."""

import numpy as np

from ppg_signals.arrays import Floats
from ppg_training.papers.ext_ppg.metrics import Metrics, agreement

_BHS_PERCENT = {"A": (60, 85, 95), "B": (50, 75, 90), "C": (40, 65, 85)}
"""Of the errors, within 5, 10 and 15 mmHg."""


def accuracy(true: Floats, estimates: Floats, baseline: float | Floats) -> Metrics:
    """The benchmark's agreement, with RMSE and R²."""
    agreed = agreement(true, estimates, baseline)

    def measure(weights: Floats) -> dict[str, float]:
        square = np.average((estimates - true) ** 2, weights=weights)
        variance = np.average((true - np.average(true, weights=weights)) ** 2, weights=weights)
        explained = float(1 - square / variance) if variance > 1e-9 else 0.0
        return agreed(weights) | {"rmse": float(np.sqrt(square)), "r2": explained}

    return measure


def grades(errors_mmhg: Floats) -> dict[str, str]:
    """The error limits alone: neither standard's protocol or count of subjects is followed."""
    within = [100 * np.mean(abs(errors_mmhg) <= limit) for limit in (5, 10, 15)]
    earned = (g for g, least in _BHS_PERCENT.items() if np.greater_equal(within, least).all())
    met = abs(errors_mmhg.mean()) <= 5 and errors_mmhg.std(ddof=1) <= 8
    return {"AAMI limits": "met" if met else "not met", "BHS grade": next(earned, "D")}
