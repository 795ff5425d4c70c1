"""An experiment's predictions as the entries of results.json."""

from typing import Any

import numpy as np

from ppg_signals.arrays import Floats
from ppg_training.papers.ext_ppg.experiment import TaskData
from ppg_training.papers.ext_ppg.metrics import Roc, agreement, with_intervals
from ppg_training.papers.ext_ppg.subgroups import subgroups

Entry = dict[str, Any]

FEWEST_PATIENTS = 3  # in a subgroup, and of each class in it
_PLOTTED = 400


def count_patients(subjects: np.ndarray) -> int:
    return len(np.unique(subjects))


def thinned(*series: Floats) -> list[list[float]]:
    places = np.unique(np.linspace(0, len(series[0]) - 1, _PLOTTED).astype(int))
    return [np.round(each[places], 4).tolist() for each in series]


def _score(data: TaskData, split: str, column: int, given: Floats, resamples: int) -> Entry:
    labels = data.cache.labels[data.rows[split]]
    true, subjects = data.targets[data.rows[split], column].astype(float), labels["subject"]
    trained = data.targets[data.rows["train"], column]
    entry: Entry = {"segments": len(true), "patients": count_patients(subjects)}
    if data.task.regression:
        metrics, classes = (
            agreement(true, given, float(np.median(trained))),
            [np.ones(len(true), bool)],
        )
        entry["plot"] = thinned((true + given) / 2, given - true)
    else:
        metrics = roc = Roc(true, given)
        classes = [true == 1, true == 0]
        entry["positive_patients"] = count_patients(subjects[true == 1])
        if (curve := roc.curve(np.ones(len(true)))) is None or np.ptp(trained) == 0:
            return entry | {"no_data": f"in the {split if curve is None else 'train'} split"}
        entry["plot"] = thinned(*curve)
    entry["metrics"] = with_intervals(metrics, subjects, resamples)

    def within(member: np.ndarray) -> Entry:
        enough = all(count_patients(subjects[member & each]) >= FEWEST_PATIENTS for each in classes)
        values = metrics(member.astype(float)) if enough else None
        return {"patients": count_patients(subjects[member]), "metrics": values}

    if split == "test":
        entry["subgroups"] = {
            kind: {name: within(member) for name, member in groups.items()}
            for kind, groups in subgroups(labels).items()
        }
    return entry


def score(
    data: TaskData, model: str, split: str, predictions: Floats, resamples: int
) -> list[Entry]:
    """One entry for each of the task's outputs."""
    return [
        {"task": data.task.name, "output": output, "model": model, "split": split}
        | _score(data, split, column, predictions[:, column], resamples)
        for column, output in enumerate(data.task.outputs)
    ]
