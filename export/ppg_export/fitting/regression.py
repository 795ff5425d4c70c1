"""A robust linear fit of pressure, and how far the network deserves to be mixed into it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ppg_signals.arrays import Floats

_SHARE_KEPT = 0.7  # of the network's fitted share, which is partly luck with so few patients
_FOLDS = 5


class Rows(NamedTuple):
    """One person's windows: the regression's inputs, the network's estimate, and the truth."""

    inputs: Floats
    network_mmhg: Floats
    true_mmhg: Floats
    importance: Floats


def joined(people: Sequence[Rows]) -> Rows:
    return Rows(*map(np.concatenate, zip(*people, strict=True)))


def weights(rows: Rows, shrinkage: float) -> Floats:
    """Ridge regression through the origin, reweighted towards the least absolute error.

    `shrinkage` is that of standardised weights.
    """
    sizes = np.sqrt((rows.inputs**2).mean(0)) + 1e-9
    scaled, importance = rows.inputs / sizes, rows.importance
    for _ in range(5):
        ridge = shrinkage * importance.sum() * np.eye(len(sizes))
        weighted = scaled.T * importance
        found = np.linalg.solve(weighted @ scaled + ridge, weighted @ rows.true_mmhg)
        importance = rows.importance / np.maximum(abs(rows.true_mmhg - scaled @ found), 2)
    return np.asarray(found / sizes)


def held_out(people: Sequence[Rows], shrinkage: float) -> Floats:
    """Everyone's estimates, each from weights that were fitted without that person."""
    folds = [
        weights(joined([p for i, p in enumerate(people) if i % _FOLDS != fold]), shrinkage)
        for fold in range(_FOLDS)
    ]
    return np.concatenate([person.inputs @ folds[i % _FOLDS] for i, person in enumerate(people)])


def network_share(rows: Rows, shape_mmhg: Floats, errors_mmhg: Floats) -> float:
    """The best mix of the two estimates: 0 is the shape's alone, and 1 the network's alone."""
    shares = np.linspace(0, 1, 21)[:, None]
    costs = abs(errors_mmhg - shares * (rows.network_mmhg - shape_mmhg)) @ rows.importance
    return _SHARE_KEPT * float(shares[costs.argmin(), 0])
