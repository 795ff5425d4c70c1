"""The paper's metrics. Each takes one weight for each segment, so patients can be resampled."""

import math
from collections.abc import Callable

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
    """The MAE of the estimates and of the baseline, and Bland-Altman bias and 95% limits."""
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


def intervals(metrics: Metrics, subjects: np.ndarray, resamples: int) -> dict[str, list[float]]:
    """Each metric's 95% interval. Whole patients are resampled, since their segments are alike."""
    patients, patient_of = np.unique(subjects, return_inverse=True)
    if len(patients) < 2:
        return {}
    rng = np.random.default_rng(0)
    chances = np.full(len(patients), 1 / len(patients))
    draws = [
        metrics(rng.multinomial(len(patients), chances)[patient_of].astype(float))
        for _ in range(resamples)
    ]
    found = {}
    for name in draws[0]:
        if drawn := [draw[name] for draw in draws if not math.isnan(draw[name])]:
            found[name] = np.quantile(drawn, [0.025, 0.975]).tolist()
    return found
