"""One measured number, with what a reader needs beside it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ppg_signals.arrays import Floats


class Baseline(NamedTuple):
    """What a peer or a trivial method scores on the windows that we answered."""

    name: str
    value: float


@dataclass(frozen=True)
class Metric:
    name: str
    source: str
    """The records that it was measured on."""
    value: float
    """NaN if there was nothing to measure."""
    count: int
    """The number of windows, clips or beats, answered or not."""
    answered: float | None = None
    """The share of those that got an answer."""
    baseline: Baseline | None = None
    headline: bool = False
    """It goes in the first table, and not under its topic."""


def mean(values: ArrayLike) -> float:
    return float(np.asarray(values).mean()) if np.size(values) else math.nan


def columns(rows: Iterable[Iterable[float | None]], count: int) -> Floats:
    """The rows as that many columns, with NaN for None."""
    return np.array([list(row) for row in rows], float).reshape(-1, count).T


def mean_absolute_error(
    name: str,
    source: str,
    true: Floats,
    given: Floats,
    baseline: tuple[str, Floats] | None = None,
    headline: bool = False,
) -> Metric:
    """NaN in `given` is a withheld answer. `baseline` is a name and that method's estimates."""
    answered = np.isfinite(given)
    beside = None
    if baseline is not None:
        method, estimates = baseline
        beside = Baseline(method, mean(abs(estimates - true)[answered & np.isfinite(estimates)]))
    value = mean(abs(given - true)[answered])
    return Metric(name, source, value, len(true), mean(answered), beside, headline)
