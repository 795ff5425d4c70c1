"""Rhythm probabilities and labels."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.metrics import roc_auc_score

from ppg_sdk import Reading
from ppg_signals.arrays import Flags
from ppg_training.datasets import RHYTHMS
from ppg_training.evaluation.figure import Figure, Floor, mean
from ppg_training.evaluation.trial import Run, Trial

_ALARMING = ("af", "svt", "vt")


def _labels(readings: Sequence[Reading]) -> np.ndarray:
    """Empty where withheld. A slow or fast sinus label counts as sinus."""
    return np.array([(reading.rhythm or "").partition("_")[0] for reading in readings], str)


def _probabilities(readings: Sequence[Reading]) -> tuple[np.ndarray, Flags]:
    """A row for each reading that has them, and which those are."""
    given = [reading.rhythm_probabilities for reading in readings]
    rows = [[row.get(name, 0) for name in RHYTHMS] for row in given if row]
    return np.array(rows).reshape(-1, len(RHYTHMS)), np.array([bool(row) for row in given])


def _auroc(true: Flags, scores: np.ndarray) -> float:
    return float(roc_auc_score(true, scores)) if 0 < true.sum() < len(true) else math.nan


def _clips(runs: Sequence[Run]) -> Iterator[Figure]:
    readings = [run.readings[-1] for run in runs]
    true = np.array([run.recording.rhythms[0] for run in runs])
    scores, answered = _probabilities(readings)
    auroc = mean([_auroc(true[answered] == name, scores[:, i]) for i, name in enumerate(RHYTHMS)])
    accuracy = mean(np.array(RHYTHMS)[scores.argmax(axis=1)] == true[answered])
    share, floor = mean(answered), Floor(at_least=0.95, answered=0.9)
    yield Figure("Six rhythms, macro AUROC", "liu2022", auroc, len(true), share, floor=floor)
    yield Figure("Six rhythms, accuracy", "liu2022", accuracy, len(true), share)
    labels = _labels(readings)
    for name in RHYTHMS:
        hits, right = labels[true == name] == name, true[labels == name] == name
        yield Figure(f"Label {name}, sensitivity", "liu2022", mean(hits), len(hits))
        yield Figure(f"Label {name}, precision", "liu2022", mean(right), len(right))


def _long_recordings(trial: Trial) -> Iterator[Figure]:
    with_af, without = (
        [reading for run in trial.patients(af=af) for _, reading in run.every(30, 30)]
        for af in (True, False)
    )
    scores, answered = _probabilities(with_af + without)
    true = np.arange(len(answered)) < len(with_af)
    auroc = _auroc(true[answered], scores[:, RHYTHMS.index("af")])
    floor = Floor(at_least=0.96, answered=0.8)
    yield Figure("AF, AUROC", "mimic_perform_af", auroc, len(true), mean(answered), floor=floor)
    labels = _labels(with_af)
    for name, floor in (("af", Floor(at_least=0.6)), ("sinus", Floor(at_most=0.1))):
        share = mean(labels == name)
        yield Figure(f"Readings labelled {name}", "AF patients", share, len(labels), floor=floor)


def _false_labels(
    source: str, readings: Sequence[Reading], floor: Floor | None = None
) -> Iterator[Figure]:
    labels = _labels(readings)
    given, answered = labels[labels != ""], mean(labels != "")
    share = mean(np.isin(given, _ALARMING))
    yield Figure("Labels af, svt or vt", source, share, len(labels), answered, floor=floor)
    for name in ("pac", "pvc") if floor else RHYTHMS[1:]:
        yield Figure(f"Labels {name}", source, mean(given == name), len(labels), answered)


def _all_readings(runs: Sequence[Run]) -> list[Reading]:
    return [reading for run in runs for reading in run.readings]


def figures(trial: Trial) -> Iterator[Figure]:
    yield from _clips(trial.runs("liu2022"))
    yield from _long_recordings(trial)
    floor = Floor(at_most=0.03, answered=0.8)
    if trial.split == "test":
        presumed_sinus = _all_readings(trial.runs("capnobase", "marsh"))
        yield from _false_labels("capnobase, marsh", presumed_sinus, floor)
        yield from _false_labels("spc2015", _all_readings(trial.runs("spc2015")))
    else:
        screened_sinus = [
            reading
            for run in trial.runs("vitaldb")
            if (heartbeats := run.recording.heartbeats)
            for end_s, reading in run.every(1, 30)
            if heartbeats.looks_sinus(end_s - 35, end_s)
        ]
        yield from _false_labels("vitaldb, screened sinus", screened_sinus, floor)
    yield from _false_labels("non-AF patients", _all_readings(trial.patients(af=False)))
