"""One measured number, with what it must be read beside."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ppg_signals.arrays import Floats


@dataclass(frozen=True)
class Floor:
    """What the product must reach."""

    at_least: float = -math.inf
    at_most: float = math.inf
    answered: float = 0.0


@dataclass(frozen=True)
class Figure:
    measure: str
    source: str
    value: float
    """NaN if there was nothing to measure."""
    count: int
    """Of windows, clips or beats, answered or not."""
    answered: float | None = None
    rival: tuple[str, float] | None = None
    """A peer or a baseline, on the windows that were answered."""
    floor: Floor | None = None

    @property
    def met(self) -> bool | None:
        if (floor := self.floor) is None:
            return None
        return (
            floor.at_least <= self.value <= floor.at_most and (self.answered or 0) >= floor.answered
        )


def mean(values: ArrayLike) -> float:
    return float(np.asarray(values).mean()) if np.size(values) else math.nan


def columns(rows: Iterable[Iterable[float | None]], count: int) -> Floats:
    """The rows as that many columns, with NaN for None."""
    return np.array([list(row) for row in rows], float).reshape(-1, count).T


def error_figure(
    measure: str,
    source: str,
    true: Floats,
    given: Floats,
    rival: tuple[str, Floats] | None = None,
    floor: Floor | None = None,
) -> Figure:
    """Mean absolute error. NaN in `given` is a withheld answer."""
    answered = np.isfinite(given)
    beside = None
    if rival is not None:
        beside = rival[0], mean(abs(rival[1] - true)[answered & np.isfinite(rival[1])])
    value = mean(abs(given - true)[answered])
    return Figure(measure, source, value, len(true), mean(answered), beside, floor)
