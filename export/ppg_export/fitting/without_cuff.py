"""Fits pressure with no cuff. Each source counts the same, and each person within it.

A sensor reshapes the pulse, so weights that suit the sources they were fitted on can mislead on a
new one. The range therefore comes from leaving each source out in turn, and holds for the worst.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from ppg_export.fitting import regression
from ppg_export.fitting.pressure_traces import Trace
from ppg_export.fitting.regression import Rows
from ppg_sdk.decisions.thresholds import LARGEST_DEPARTURE_MMHG
from ppg_sdk.network import PRESSURE_UNIT_MMHG
from ppg_signals.arrays import Floats

_SHRINKAGE = 0.2


class Fit(NamedTuple):
    """The first fields of `PressureFit`."""

    typical_mmhg: float
    typical_score_mmhg: float
    weights: Floats
    gain_mmhg: float
    below_mmhg: float
    above_mmhg: float


def _median(values: Floats, importance: Floats) -> float:
    order = values.argsort()
    return float(np.interp(importance.sum() / 2, importance[order].cumsum(), values[order]))


def _people(traces: Sequence[Trace], column: int) -> list[tuple[str, Rows]]:
    """Each person's source, and windows."""
    by_person = defaultdict(list)
    for trace in traces:
        network_mmhg = PRESSURE_UNIT_MMHG * trace.outputs[:, column]
        rows = Rows(trace.shapes, network_mmhg, trace.true_mmhg[:, column], trace.times_s)
        by_person[trace.source, trace.subject].append(rows)
    sources, people = [source for source, _ in by_person], []
    for source, recordings in zip(sources, by_person.values(), strict=True):
        rows = regression.joined(recordings)
        share = 1 / (sources.count(source) * len(rows.inputs))
        people.append((source, rows._replace(importance=np.full(len(rows.inputs), share))))
    return people


def _limited(departures_mmhg: Floats) -> Floats:
    return departures_mmhg.clip(-LARGEST_DEPARTURE_MMHG, LARGEST_DEPARTURE_MMHG)


def _errors_mmhg(source: str, people: Sequence[tuple[str, Rows]]) -> tuple[Floats, Floats]:
    """Of that source, with weights from the others, and the importance of each."""
    own = regression.joined([rows for name, rows in people if name == source])
    errors_mmhg = own.true_mmhg
    if others := [rows for name, rows in people if name != source]:
        weights = regression.weights(regression.joined(others), _SHRINKAGE)
        errors_mmhg = errors_mmhg - _limited(own.inputs @ weights)
    return errors_mmhg, own.importance


def _narrowest_range(sources: Sequence[tuple[Floats, Floats]]) -> tuple[float, float]:
    """How far below and above the estimate it must reach, to hold 90% of every source."""

    def holds(below_mmhg: float, above_mmhg: float) -> bool:
        return all(
            np.average((errors >= -below_mmhg) & (errors <= above_mmhg), weights=importance) >= 0.9
            for errors, importance in sources
        )

    for width_mmhg in count(1):
        if reaches := [below for below in range(width_mmhg) if holds(below, width_mmhg - below)]:
            break
    below_mmhg = reaches[len(reaches) // 2]
    return below_mmhg, width_mmhg - below_mmhg


def fit(seen: Sequence[Trace], unseen: Sequence[Trace], awake_mmhg: Floats, column: int) -> Fit:
    """The network was trained on `seen`. `awake_mmhg` holds cuff readings that have no pulse."""
    people = _people([*seen, *unseen], column)
    everyone = regression.joined([rows for _, rows in people])
    shape = np.average(everyone.inputs, axis=0, weights=everyone.importance)
    typical_mmhg = _median(everyone.true_mmhg, everyone.importance)
    network_mmhg = _median(everyone.network_mmhg, everyone.importance)
    scale_free = np.arange(len(shape)) > 0  # the pulse's height is in the sensor's own units
    for place, (source, rows) in enumerate(people):
        departures = rows.network_mmhg - network_mmhg, rows.true_mmhg - typical_mmhg
        people[place] = (
            source,
            Rows((rows.inputs - shape) * scale_free, *departures, rows.importance),
        )

    each = [rows for _, rows in people]
    new = regression.joined(each[-len(_people(unseen, column)) :])
    held_mmhg = _limited(regression.held_out(each, _SHRINKAGE)[-len(new.inputs) :])
    share = regression.network_share(new, held_mmhg, new.true_mmhg - held_mmhg)
    weights = (1 - share) * regression.weights(regression.joined(each), _SHRINKAGE)

    errors = [_errors_mmhg(source, people) for source in dict(people)]
    errors.append((awake_mmhg[:, column] - typical_mmhg, np.ones(len(awake_mmhg))))
    score_mmhg = float(weights @ shape + share * network_mmhg)
    gain_mmhg = share * PRESSURE_UNIT_MMHG
    return Fit(typical_mmhg, score_mmhg, weights, gain_mmhg, *_narrowest_range(errors))
