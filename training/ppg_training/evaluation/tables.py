"""The tables that `ppg-train evaluate` and `compare` print, as the docs hold them."""

import math
from collections.abc import Callable, Iterable, Mapping
from itertools import chain

from ppg_command import markdown_table
from ppg_training.evaluation import (
    alarms,
    breathing,
    episodes,
    heart_rate,
    no_pulse,
    pressure,
    pulse,
    rhythm,
    subgroups,
    variability,
)
from ppg_training.evaluation.faults import FAULTS
from ppg_training.evaluation.metric import Metric
from ppg_training.evaluation.streams import StreamEvaluation

_HEADINGS = ("Measure", "Records", "Count", "ppg-sdk", "Answered", "Peer or baseline")
_TOPICS = {
    "Beats and heart rate": [pulse.metrics],
    "Variability over two minutes": [variability.metrics],
    "Heart rate in motion": [heart_rate.in_motion],
    "Heart rate in hard cases": [heart_rate.at_the_bedside],
    "Breathing": [breathing.metrics],
    "Six rhythms": [rhythm.on_clips],
    "Atrial fibrillation": [rhythm.af_detection, episodes.metrics],
    "False rhythm labels": [rhythm.false_labels],
    "Alarms": [alarms.true_alarms, alarms.pauses, alarms.false_alarms],
    "No pulse": [no_pulse.metrics],
    "Blood pressure": [pressure.metrics],
}


def _number(value: float) -> str:
    if math.isnan(value):
        return "-"
    return f"{value:.4f}" if value <= 1 else f"{value:.2f}"


def _row(metric: Metric) -> tuple[str, ...]:
    answered = beside = ""
    if metric.answered is not None and metric.count:
        answered = f"{metric.answered:.1%}"
    if metric.baseline:
        beside = f"{metric.baseline.name} {_number(metric.baseline.value)}"
    return metric.name, metric.source, f"{metric.count:,}", _number(metric.value), answered, beside


def of_metrics(metrics: Iterable[Metric]) -> str:
    return markdown_table(_HEADINGS, map(_row, metrics))


def by_topic(evaluation: StreamEvaluation) -> str:
    """One table of headline results, then every other metric under its topic."""
    headlines: list[Metric] = []
    sections = {"Headline results": headlines}
    for topic, parts in _TOPICS.items():
        metrics = list(chain.from_iterable(part(evaluation) for part in parts))
        headlines.extend(metric for metric in metrics if metric.headline)
        if others := [metric for metric in metrics if not metric.headline]:
            sections[topic] = others
    return "\n\n".join(
        f"## {title}\n\n{of_metrics(metrics)}" for title, metrics in sections.items()
    )


def by_subgroup(evaluation: StreamEvaluation) -> str:
    return of_metrics(subgroups.metrics(evaluation))


def by_sensor_fault(evaluation_with: Callable[[str], StreamEvaluation]) -> str:
    """The main metrics, with a column for each fault."""

    def main_metrics(evaluation: StreamEvaluation) -> list[Metric]:
        macro_auroc, _ = rhythm.six_rhythms(evaluation)
        false_labels = rhythm.PresumedSinus(evaluation).labels(rhythm.ALARMING)
        af = rhythm.af_detection(evaluation)
        return [pulse.heart_rate(evaluation), macro_auroc, *af, false_labels]

    def cell(metric: Metric) -> str:
        if metric.answered is None:
            return _number(metric.value)
        return f"{_number(metric.value)} at {metric.answered:.1%}"

    columns = {fault: main_metrics(evaluation_with(fault)) for fault in FAULTS}
    body = [(row[0].name, *map(cell, row)) for row in zip(*columns.values(), strict=True)]
    return markdown_table(("Measure", *columns), body)


def by_network(metrics: Mapping[str, Mapping[str, float]]) -> str:
    """A row for each network, from its metrics by name."""
    names = next(iter(metrics.values()))
    body = [(network, *map(_number, row.values())) for network, row in metrics.items()]
    return markdown_table(("Network", *names), body)
