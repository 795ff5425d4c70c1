"""The paper's metrics. Each takes a weight a segment, which is how patients are resampled."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ppg_signals.arrays import Floats

Metrics = Callable[[Floats], dict[str, float]]

_OPERATING_POINT = 0.8 - 1e-9


class Roc:
    """Sorts once, so that each resample costs only two running sums."""

    def __init__(self, true: Floats, scores: Floats) -> None:
        self._order = np.argsort(-scores, kind="stable")
        self._true = true[self._order]
        self._thresholds = np.flatnonzero(np.diff(scores[self._order], append=-np.inf))

    def curve(self, weights: Floats) -> tuple[Floats, Floats] | None:
        """False and true positive rates; None unless both classes are there."""
        weights = weights[self._order]
        false, true = (
            np.r_[0, np.cumsum(weights * of)[self._thresholds]]
            for of in (1 - self._true, self._true)
        )
        return (false / false[-1], true / true[-1]) if false[-1] and true[-1] else None

    def __call__(self, weights: Floats) -> dict[str, float]:
        if (curve := self.curve(weights)) is None:
            return dict.fromkeys(("auroc", "sensitivity", "specificity"), math.nan)
        false, true = curve
        return {
            "auroc": float(np.diff(false) @ (true[1:] + true[:-1]) / 2),
            "sensitivity": float(true[1 - false >= _OPERATING_POINT].max()),
            "specificity": float(1 - false[true >= _OPERATING_POINT].min()),
        }


def agreement(true: Floats, estimates: Floats, baseline: float | Floats) -> Metrics:
    """MAE beside a constant's, and Bland and Altman's bias and 95% limits."""
    errors = estimates - true

    def measure(weights: Floats) -> dict[str, float]:
        total = weights.sum()
        bias = weights @ errors / total
        reach = 1.96 * np.sqrt(weights @ (errors - bias) ** 2 / max(total - 1, 1))
        values = {
            "mae": weights @ abs(errors) / total,
            "baseline_mae": weights @ abs(baseline - true) / total,
            "bias": bias,
            "lower_limit": bias - reach,
            "upper_limit": bias + reach,
        }
        return {name: float(value) for name, value in values.items()}

    return measure


def with_intervals(metrics: Metrics, subjects: np.ndarray, resamples: int) -> dict[str, Any]:
    """Each value and its 95% interval. Patients are resampled, since their segments are alike."""
    rng = np.random.default_rng(0)
    patients, patient_of = np.unique(subjects, return_inverse=True)
    chances = np.full(len(patients), 1 / len(patients))
    draws = [
        metrics(rng.multinomial(len(patients), chances)[patient_of].astype(float))
        for _ in range(resamples)
    ]
    found: dict[str, Any] = {}
    for name, value in metrics(np.ones(len(subjects))).items():
        drawn = [draw[name] for draw in draws if not math.isnan(draw[name])]
        interval = (
            np.quantile(drawn, [0.025, 0.975]).tolist() if drawn and len(patients) > 1 else None
        )
        found[name] = {"value": value, "interval": interval}
    return found
