"""Fits the weights that turn pulse shape and the network's outputs into pressures and ranges.

The shape's weights are fitted on every patient. The network is too accurate on patients that it was
trained on (`seen`), so its share is fitted on `unseen` patients alone. The ranges come from the
shape's errors, as if the network added nothing.
"""

from collections.abc import Sequence

import numpy as np

from ppg_export.fitting import regression, without_cuff
from ppg_export.fitting.pressure_traces import WINDOW_S, Trace
from ppg_export.fitting.regression import Rows
from ppg_sdk import frontend
from ppg_sdk.decisions.pressure import drift, widening
from ppg_sdk.decisions.thresholds import MOST_CUFFS
from ppg_sdk.manifest import PressureFit
from ppg_sdk.network import PRESSURE_UNIT_MMHG
from ppg_signals.arrays import Floats
from ppg_training.errors import DataError

_NO_WEIGHTS = [0.0] * frontend.SHAPE_FEATURES
UNFITTED = tuple(
    PressureFit(mmhg, 0, _NO_WEIGHTS, 0, 0, 0, _NO_WEIGHTS, 0, 0, 0, 0) for mmhg in (120, 60)
)

_CUFF_EVERY_S = 900
_SHRINKAGE = 0.01


def _after_cuffs(trace: Trace, column: int, typical_mmhg: float) -> tuple[Rows, Floats]:
    """Changes since a cuff reading, for several timings of the cuff, and the range's widening.

    The inputs are the change of shape, the way back to the typical pressure, and the way to the
    patient's own earlier readings.
    """
    rows, true_mmhg = [], trace.true_mmhg[:, column]
    for first in range(0, min(len(true_mmhg), _CUFF_EVERY_S // WINDOW_S), 6):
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
    network_mmhg, change_mmhg, widths = table[:, -3:].T
    return Rows(table[:, :-3], network_mmhg, change_mmhg, np.ones(len(table))), widths


def _with_cuff(
    traces: Sequence[Trace], unseen: int, column: int, typical_mmhg: float
) -> tuple[Floats, float, float, float, float]:
    """The last fields of `PressureFit`. The last `unseen` traces are new to the network."""
    count = frontend.SHAPE_FEATURES
    found, widths = zip(*(_after_cuffs(each, column, typical_mmhg) for each in traces), strict=True)
    weights = regression.weights(regression.joined(found), _SHRINKAGE)[:count]

    def with_stream_inputs(rows: Rows) -> Rows:
        """As in a stream, earlier cuff readings are first adjusted to the newest one's shape."""
        inputs = rows.inputs[:, : count + 2].copy()
        inputs[:, -1] -= rows.inputs[:, count + 2 :] @ weights
        return rows._replace(inputs=inputs)

    patients = list(map(with_stream_inputs, found))
    everyone, new = regression.joined(patients), regression.joined(patients[-unseen:])
    weights, (cuff_return, memory) = np.split(regression.weights(everyone, _SHRINKAGE), [count])
    errors_mmhg = everyone.true_mmhg - regression.held_out(patients, _SHRINKAGE)
    shape_mmhg = new.inputs[:, :count] @ weights
    share = regression.network_share(new, shape_mmhg, errors_mmhg[-len(shape_mmhg) :])
    spread_mmhg = float(np.quantile(abs(errors_mmhg) / np.concatenate(widths), 0.9))
    return (1 - share) * weights, share * PRESSURE_UNIT_MMHG, cuff_return, memory, spread_mmhg


def fit(
    seen: Sequence[Trace], unseen: Sequence[Trace], awake_mmhg: Floats, column: int
) -> PressureFit:
    long_seen, long_unseen = (
        [each for each in traces if np.ptp(each.times_s) > _CUFF_EVERY_S]
        for traces in (seen, unseen)
    )
    if len(long_seen) < 2 or not long_unseen:
        raise DataError("the network gives too few pressures to fit: train it for longer")
    cuffless = without_cuff.fit(seen, unseen, awake_mmhg, column)
    cuffed = _with_cuff([*long_seen, *long_unseen], len(long_unseen), column, cuffless.typical_mmhg)
    return PressureFit(*(np.round(np.asarray(value), 4).tolist() for value in (*cuffless, *cuffed)))
