"""Respiratory rate."""

from collections.abc import Iterator, Sequence

import numpy as np

from ppg_signals.arrays import Floats
from ppg_training.evaluation.metric import Metric, columns, mean, mean_absolute_error
from ppg_training.evaluation.streams import StreamEvaluation, StreamRun

SOURCES = {
    "test": ["capnobase", "bidmc", "marsh"],
    "validation": ["vitaldb", "bidmc", "mimic_perform_af", "cinc2015"],
}

_NAME = "Respiratory rate, MAE /min"


def rates_bpm(runs: Sequence[StreamRun]) -> Floats:
    rows = [
        (true, reading.respiratory_rate_bpm)
        for run in runs
        if (breaths := run.recording.breaths)
        for end_s, reading in run.every(30, 60)
        if (true := breaths.rate_bpm(end_s - 30, end_s))
    ]
    return columns(rows, 2)


def metrics(evaluation: StreamEvaluation) -> Iterator[Metric]:
    sources = SOURCES[evaluation.split]
    rates = {source: rates_bpm(evaluation.runs(source)) for source in sources}
    each = [mean_absolute_error(_NAME, source, *rates[source]) for source in sources]
    yield Metric(
        _NAME,
        "mean of the sources",
        mean([metric.value for metric in each]),
        sum(metric.count for metric in each),
        mean([metric.answered or 0 for metric in each]),
        headline=True,
    )
    yield from each
    true, given = np.concatenate(list(rates.values()), axis=1)
    for edge, chosen in (("breathing under 10", true < 10), ("breathing over 30", true > 30)):
        yield mean_absolute_error(_NAME, edge, true[chosen], given[chosen])
