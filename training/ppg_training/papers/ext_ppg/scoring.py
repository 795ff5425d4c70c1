"""From an experiment's predictions to the measures in results.json."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ppg_signals.arrays import Flags, Floats
from ppg_training.evaluation.results import Measure
from ppg_training.papers.ext_ppg.experiment import TaskData
from ppg_training.papers.ext_ppg.metrics import Metrics, Roc, agreement, intervals
from ppg_training.papers.ext_ppg.subgroups import subgroups

_FEWEST_PATIENTS = 3  # in a subgroup, and of each class in it
_PLOTTED_POINTS = 400


def count_patients(subjects: np.ndarray) -> int:
    return len(np.unique(subjects))


def plot_points(*series: Floats) -> list[list[float]]:
    """Evenly spaced values of each series, few enough to store."""
    places = np.unique(np.linspace(0, len(series[0]) - 1, _PLOTTED_POINTS).astype(int))
    return [np.round(each[places], 4).tolist() for each in series]


def by_subgroup(
    metrics: Metrics,
    subjects: np.ndarray,
    groups: Mapping[str, Mapping[str, Flags]],
    classes: Sequence[Flags] = (),
) -> dict[str, dict[str, Any]]:
    """A subgroup gets metrics only if it has enough patients, and enough of each class."""

    def within(member: Flags) -> dict[str, Any]:
        parts = [member, *(member & each for each in classes)]
        enough = all(count_patients(subjects[part]) >= _FEWEST_PATIENTS for part in parts)
        values = metrics(member.astype(float)) if enough else None
        return {"patients": count_patients(subjects[member]), "metrics": values}

    return {
        kind: {name: within(member) for name, member in members.items()}
        for kind, members in groups.items()
    }


def _score_output(
    data: TaskData, model: str, split: str, column: int, given: Floats, resamples: int
) -> Measure:
    segments = data.cache.labels[data.rows[split]]
    true, subjects = data.targets[data.rows[split], column].astype(float), segments["subject"]
    trained = data.targets[data.rows["train"], column]
    name = list(data.task.outputs)[column]
    labels = {"task": data.task.name, "model": model, "split": split}
    details: dict[str, Any] = {"segments": len(true), "patients": count_patients(subjects)}
    classes = []
    if data.task.regression:
        metrics = agreement(true, given, float(np.median(trained)))
        details["plot"] = plot_points((true + given) / 2, given - true)
    else:
        metrics = roc = Roc(true, given)
        classes = [true == 1, true == 0]
        details["positive_patients"] = count_patients(subjects[true == 1])
        curve = roc.curve(np.ones(len(true)))
        if curve is None or np.ptp(trained) == 0:
            note = f"no data in the {split if curve is None else 'train'} split"
            return Measure(name, {}, note=note, labels=labels, details=details)
        details["plot"] = plot_points(*curve)
    if split == "test":
        details["subgroups"] = by_subgroup(metrics, subjects, subgroups(segments), classes)
    return Measure(
        name,
        metrics(np.ones(len(true))),
        labels=labels,
        intervals=intervals(metrics, subjects, resamples),
        details=details,
    )


def score(
    data: TaskData, model: str, split: str, predictions: Floats, resamples: int
) -> list[Measure]:
    """One measure for each of the task's outputs."""
    return [
        _score_output(data, model, split, column, predictions[:, column], resamples)
        for column in range(len(data.task.outputs))
    ]
