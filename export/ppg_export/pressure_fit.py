"""Fits how far the network's pressure outputs are to be believed, and how wide the ranges are."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ppg_sdk import analyze
from ppg_sdk.manifest import PressureFit
from ppg_sdk.network import PRESSURE_UNIT_MMHG
from ppg_sdk.pressure import CUFF_LAPSES_S, drift, widening
from ppg_signals.arrays import Floats
from ppg_training.datasets import Recording
from ppg_training.errors import DataError

UNFITTED = tuple(
    PressureFit(typical_mmhg, 0, PRESSURE_UNIT_MMHG, 0, 0, 0, 0, 0) for typical_mmhg in (1000, 0)
)
"""Systolic and diastolic fits through which a stream shows the network's own outputs."""

_TRUST = 0.7  # a gain fitted on a handful of patients is partly luck


class Trace(NamedTuple):
    """One recording's reference windows. Columns are systolic and diastolic."""

    times_s: Floats
    true_mmhg: Floats
    outputs: Floats


def trace(recording: Recording, unfitted_bundle: Path) -> Trace:
    assert recording.arterial is not None
    rows = []
    for reading in analyze(recording.ppg, recording.rate_hz, model=unfitted_bundle, hop_s=30):
        true_mmhg = recording.arterial.pressure_mmhg(reading.time_s)
        if true_mmhg and (shown := reading.blood_pressure):
            rows.append((reading.time_s, *true_mmhg, shown.systolic_mmhg, shown.diastolic_mmhg))
    table = np.array(rows).reshape(-1, 5)
    outputs = (table[:, 3:] - [fit.typical_mmhg for fit in UNFITTED]) / PRESSURE_UNIT_MMHG
    return Trace(table[:, 0], table[:, 1:3], outputs)


def _slope(x: Floats, y: Floats, highest: float) -> float:
    """Through the origin, with the least absolute error."""
    slopes = np.linspace(0, highest, 41)
    return float(slopes[np.argmin([abs(y - slope * x).mean() for slope in slopes])])


def _pairs(traces: Sequence[Trace], column: int) -> Floats:
    """Rows of age, cuff pressure, change of pressure and change of output, for any two windows."""
    found = []
    for times_s, true_mmhg, outputs in traces:
        ages_s = times_s - times_s[:, None]
        cuff, later = np.nonzero((ages_s > 0) & (ages_s <= CUFF_LAPSES_S))
        changes = [values[later, column] - values[cuff, column] for values in (true_mmhg, outputs)]
        found.append(np.array([ages_s[cuff, later], true_mmhg[cuff, column], *changes]))
    return np.concatenate(found, axis=1)


def fit(seen: Sequence[Trace], unseen: Sequence[Trace], column: int) -> PressureFit:
    """The network flatters itself on patients it has `seen`, so its gains come from the `unseen`.

    The ranges give the network no credit, so that both groups can set them.
    """
    if min(sum(len(each.times_s) for each in group) for group in (seen, unseen)) < 2:
        raise DataError("the network gives too few pressures to fit: train it for longer")
    everyone = [*seen, *unseen]
    typical_mmhg = float(np.median(np.concatenate([each.true_mmhg[:, column] for each in seen])))
    typical_output = float(np.median(np.concatenate([each.outputs[:, column] for each in seen])))
    departures_mmhg = (
        np.concatenate([each.true_mmhg[:, column] for each in everyone]) - typical_mmhg
    )
    below_mmhg, above_mmhg = abs(np.quantile(departures_mmhg, [0.05, 0.95]))
    gain_mmhg = _TRUST * _slope(
        np.concatenate([each.outputs[:, column] for each in unseen]) - typical_output,
        np.concatenate([each.true_mmhg[:, column] for each in unseen]) - typical_mmhg,
        PRESSURE_UNIT_MMHG,
    )

    def pull_mmhg(ages_s: Floats, cuffs_mmhg: Floats) -> Floats:
        return np.asarray(np.vectorize(drift)(ages_s) * (typical_mmhg - cuffs_mmhg))

    ages_s, cuffs_mmhg, changes_mmhg, _ = _pairs(everyone, column)
    cuff_return = _slope(pull_mmhg(ages_s, cuffs_mmhg), changes_mmhg, 1)
    errors_mmhg = changes_mmhg - cuff_return * pull_mmhg(ages_s, cuffs_mmhg)
    spread_mmhg = np.quantile(abs(errors_mmhg) / np.vectorize(widening)(ages_s), 0.9)
    ages_s, cuffs_mmhg, changes_mmhg, output_changes = _pairs(unseen, column)
    errors_mmhg = changes_mmhg - cuff_return * pull_mmhg(ages_s, cuffs_mmhg)
    cuff_gain_mmhg = _TRUST * _slope(output_changes, errors_mmhg, PRESSURE_UNIT_MMHG)

    values = typical_mmhg, typical_output, gain_mmhg, below_mmhg, above_mmhg
    values_with_cuff = cuff_gain_mmhg, cuff_return, spread_mmhg
    return PressureFit(*(round(float(value), 3) for value in (*values, *values_with_cuff)))
