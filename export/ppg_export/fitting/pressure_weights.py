"""Fits the weights that turn pulse shape and the network's outputs into pressures and ranges.

The shape's weights are fitted on every patient. The network is too accurate on patients that it was
trained on (`seen`), so its share is fitted on `unseen` patients alone. The ranges come from the
shape's errors, as if the network added nothing.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ppg_sdk import Stream, frontend
from ppg_sdk.decisions.pressure import drift, widening
from ppg_sdk.decisions.thresholds import LARGEST_DEPARTURE_MMHG, MOST_CUFFS
from ppg_sdk.manifest import PressureFit
from ppg_sdk.network import PRESSURE_UNIT_MMHG
from ppg_signals.arrays import Floats
from ppg_training.data.datasets import Recording
from ppg_training.errors import DataError

_NO_WEIGHTS = [0.0] * frontend.SHAPE_FEATURES
UNFITTED = tuple(
    PressureFit(mmhg, 0, _NO_WEIGHTS, 0, 0, 0, _NO_WEIGHTS, 0, 0, 0, 0) for mmhg in (120, 60)
)

_SHARE_KEPT = 0.7  # of the network's fitted share, which is partly luck with so few patients
_WINDOW_S = 30
_CUFF_EVERY_S = 900
_FOLDS = 5
_SHRINKAGE = {"no cuff": 0.05, "cuff": 0.01}  # of standardised weights


class Trace(NamedTuple):
    """One recording's reference windows. Pressures and outputs are systolic, then diastolic."""

    times_s: Floats
    true_mmhg: Floats
    outputs: Floats
    shapes: Floats


class _Rows(NamedTuple):
    """One patient's windows: the regression's inputs, the network's estimate, and the truth."""

    inputs: Floats
    network_mmhg: Floats
    true_mmhg: Floats
    widths: Floats
    """The width of the range, as a share of its widest."""


def trace(recording: Recording, bundle: Path) -> Trace:
    assert recording.arterial is not None
    stream, rows = Stream(recording.rate_hz, model=bundle, hop_s=_WINDOW_S), []
    step = _WINDOW_S * recording.rate_hz
    for number in range(int(len(recording.ppg) / step)):
        for reading in stream.push(
            recording.ppg[round(number * step) : round((number + 1) * step)]
        ):
            true_mmhg = recording.arterial.pressure_mmhg(reading.time_s)
            if true_mmhg and reading.blood_pressure:
                rows.append([reading.time_s, *true_mmhg, *stream.pressure_inputs])
    table = np.array(rows).reshape(-1, 5 + frontend.SHAPE_FEATURES)
    return Trace(table[:, 0], table[:, 1:3], table[:, 3:5], table[:, 5:])


def _joined(patients: Sequence[_Rows]) -> _Rows:
    return _Rows(*map(np.concatenate, zip(*patients, strict=True)))


def _weights(rows: _Rows, shrinkage: float) -> Floats:
    """Ridge regression through the origin, reweighted towards the least absolute error."""
    sizes = np.sqrt((rows.inputs**2).mean(0)) + 1e-9
    scaled, importance = rows.inputs / sizes, np.ones(len(rows.inputs))
    for _ in range(5):
        moments = (scaled.T * importance) @ scaled + shrinkage * importance.sum() * np.eye(
            len(sizes)
        )
        weights = np.linalg.solve(moments, (scaled.T * importance) @ rows.true_mmhg)
        importance = 1 / np.maximum(abs(rows.true_mmhg - scaled @ weights), 2)
    return np.asarray(weights / sizes)


def _held_out(patients: Sequence[_Rows], shrinkage: float) -> Iterator[Floats]:
    """Each patient's estimates, from weights that were fitted without them."""
    folds = [
        _weights(_joined([p for i, p in enumerate(patients) if i % _FOLDS != fold]), shrinkage)
        for fold in range(_FOLDS)
    ]
    return (patient.inputs @ folds[i % _FOLDS] for i, patient in enumerate(patients))


def _network_share(rows: _Rows, shape_mmhg: Floats, errors_mmhg: Floats) -> float:
    """The best mix of the two estimates: 0 is the shape's alone, and 1 the network's alone."""
    shares = np.linspace(0, 1, 21)[:, None]
    costs = abs(errors_mmhg - shares * (rows.network_mmhg - shape_mmhg)).mean(1)
    return _SHARE_KEPT * float(shares[costs.argmin(), 0])


def _after_cuffs(trace: Trace, column: int, typical_mmhg: float) -> _Rows:
    """Changes since a cuff reading, for several timings of the cuff.

    The inputs are the change of shape, the way back to the typical pressure, and the way to the
    patient's own earlier readings.
    """
    rows, true_mmhg = [], trace.true_mmhg[:, column]
    for first in range(0, min(len(true_mmhg), _CUFF_EVERY_S // _WINDOW_S), 6):
        cuffs = [first]
        for now in range(first + 1, len(true_mmhg)):
            last = cuffs[-1]
            if (age_s := trace.times_s[now] - trace.times_s[last]) >= _CUFF_EVERY_S:
                cuffs = [*cuffs, now][-MOST_CUFFS:]
                continue
            towards_mmhg = np.array([typical_mmhg, true_mmhg[cuffs].mean()]) - true_mmhg[last]
            rows.append([
                *(trace.shapes[now] - trace.shapes[last]),
                *(drift(age_s) * towards_mmhg),
                *(drift(age_s) * (trace.shapes[cuffs].mean(0) - trace.shapes[last])),
                PRESSURE_UNIT_MMHG * (trace.outputs[now, column] - trace.outputs[last, column]),
                true_mmhg[now] - true_mmhg[last],
                widening(age_s),
            ])  # fmt: skip
    table = np.array(rows).reshape(-1, 2 * frontend.SHAPE_FEATURES + 5)
    return _Rows(table[:, :-3], *table[:, -3:].T)


def _fit_with_cuff(
    traces: Sequence[Trace], unseen: int, column: int, typical_mmhg: float
) -> tuple[Floats, float, float, float, float]:
    count, shrinkage = frontend.SHAPE_FEATURES, _SHRINKAGE["cuff"]
    patients = [_after_cuffs(each, column, typical_mmhg) for each in traces]
    weights = _weights(_joined(patients), shrinkage)[:count]

    def with_stream_inputs(rows: _Rows) -> _Rows:
        """As in a stream, earlier cuff readings are first adjusted to the newest one's shape."""
        inputs = rows.inputs[:, : count + 2].copy()
        inputs[:, -1] -= rows.inputs[:, count + 2 :] @ weights
        return rows._replace(inputs=inputs)

    patients = list(map(with_stream_inputs, patients))
    everyone, new = _joined(patients), _joined(patients[-unseen:])
    weights, (cuff_return, memory) = np.split(_weights(everyone, shrinkage), [count])
    errors_mmhg = everyone.true_mmhg - np.concatenate(list(_held_out(patients, shrinkage)))
    share = _network_share(new, new.inputs[:, :count] @ weights, errors_mmhg[-len(new.widths) :])
    spread_mmhg = float(np.quantile(abs(errors_mmhg) / everyone.widths, 0.9))
    return (1 - share) * weights, share * PRESSURE_UNIT_MMHG, cuff_return, memory, spread_mmhg


def _fit_without_cuff(
    traces: Sequence[Trace], unseen: int, column: int, typical_mmhg: float
) -> tuple[float, Floats, float, float, float]:
    shape = np.concatenate([each.shapes for each in traces]).mean(0)
    output = np.median(np.concatenate([each.outputs[:, column] for each in traces]))
    scale_free = np.arange(len(shape)) > 0  # the pulse's height is in the sensor's own units
    patients = [
        _Rows(
            (each.shapes - shape) * scale_free,
            PRESSURE_UNIT_MMHG * (each.outputs[:, column] - output),
            each.true_mmhg[:, column] - typical_mmhg,
            np.ones(len(each.times_s)),
        )
        for each in traces
    ]
    everyone, new = _joined(patients), _joined(patients[-unseen:])
    held_mmhg = np.concatenate(list(_held_out(patients, _SHRINKAGE["no cuff"])))
    held_mmhg = held_mmhg.clip(-LARGEST_DEPARTURE_MMHG, LARGEST_DEPARTURE_MMHG)
    errors_mmhg, newest = everyone.true_mmhg - held_mmhg, slice(-len(new.widths), None)
    share = _network_share(new, held_mmhg[newest], errors_mmhg[newest])
    weights = (1 - share) * _weights(everyone, _SHRINKAGE["no cuff"])
    gain_mmhg = share * PRESSURE_UNIT_MMHG
    below_mmhg, above_mmhg = abs(np.quantile(errors_mmhg, [0.05, 0.95]))
    return float(weights @ shape + gain_mmhg * output), weights, gain_mmhg, below_mmhg, above_mmhg


def fit(seen: Sequence[Trace], unseen: Sequence[Trace], column: int) -> PressureFit:
    seen, unseen = ([each for each in group if len(each.times_s) > 10] for group in (seen, unseen))
    if len(seen) < 2 or not unseen:
        raise DataError("the network gives too few pressures to fit: train it for longer")
    typical_mmhg = float(np.median(np.concatenate([each.true_mmhg[:, column] for each in seen])))
    arguments = [*seen, *unseen], len(unseen), column, typical_mmhg
    values = typical_mmhg, *_fit_without_cuff(*arguments), *_fit_with_cuff(*arguments)
    return PressureFit(*(np.round(np.asarray(value), 4).tolist() for value in values))
