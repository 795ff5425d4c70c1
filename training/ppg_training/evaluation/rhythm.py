"""Rhythm probabilities and labels."""

import math
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np
from sklearn.metrics import roc_auc_score

from ppg_sdk import Reading
from ppg_signals.arrays import Flags
from ppg_training.data.rhythms import ABNORMAL_LABELS, MEANINGS, RHYTHMS, members
from ppg_training.evaluation import retimed
from ppg_training.evaluation.metric import Metric, mean
from ppg_training.evaluation.streams import StreamEvaluation, StreamRun

ALARMING = "af", "tachyarrhythmia", "arrhythmia"
SINUS_SOURCES = {"test": ["capnobase", "marsh"], "validation": ["vitaldb"]}
"""Training takes no rhythm label from these. Validation records are screened for steady beats."""


def labels_of(readings: Sequence[Reading]) -> np.ndarray:
    """Empty where withheld. A slow or fast sinus label counts as sinus."""
    return np.array([(reading.rhythm or "").partition("_")[0] for reading in readings], str)


def _probabilities(readings: Sequence[Reading]) -> tuple[np.ndarray, Flags]:
    """A row for each reading that has them, and which those are."""
    given = [reading.rhythm_probabilities for reading in readings]
    rows = [
        [sum(compress(row.values(), members([name], list(row)))) for name in RHYTHMS]
        for row in given
        if row
    ]
    return np.array(rows).reshape(-1, len(RHYTHMS)), np.array([bool(row) for row in given])


def auroc(true: Flags, scores: np.ndarray) -> float:
    return float(roc_auc_score(true, scores)) if 0 < true.sum() < len(true) else math.nan


def _last_readings(evaluation: StreamEvaluation) -> tuple[list[Reading], np.ndarray]:
    """The last reading of each labelled clip, and the clip's true rhythm."""
    runs = evaluation.runs("liu2022")
    return [run.readings[-1] for run in runs], np.array([run.recording.rhythms[0] for run in runs])


def _class_aurocs(readings: Sequence[Reading], true: np.ndarray) -> list[float]:
    scores, answered = _probabilities(readings)
    return [auroc(true[answered] == name, scores[:, i]) for i, name in enumerate(RHYTHMS)]


def six_rhythms(evaluation: StreamEvaluation) -> tuple[Metric, Metric]:
    """The macro AUROC and the accuracy of the probabilities."""
    readings, true = _last_readings(evaluation)
    scores, answered = _probabilities(readings)
    area, share = mean(_class_aurocs(readings, true)), mean(answered)
    accuracy = mean(np.array(RHYTHMS)[scores.argmax(axis=1)] == true[answered])
    return (
        Metric("Six rhythms, macro AUROC", "liu2022", area, len(true), share, headline=True),
        Metric("Six rhythms, accuracy", "liu2022", accuracy, len(true), share),
    )


def _by_class(evaluation: StreamEvaluation) -> Iterator[Metric]:
    readings, true = _last_readings(evaluation)
    for name, area in zip(RHYTHMS, _class_aurocs(readings, true), strict=True):
        runs = compress(evaluation.runs("liu2022"), true == name)
        source = f"liu2022, {len({run.recording.name for run in runs})} patients"
        yield Metric(f"Class {name}, AUROC", source, area, int(sum(true == name)))


def _by_label(evaluation: StreamEvaluation) -> Iterator[Metric]:
    readings, true = _last_readings(evaluation)
    labels = labels_of(readings)
    abnormal, runs = np.isin(labels, ABNORMAL_LABELS), np.isin(true, MEANINGS["tachyarrhythmia"])
    shares = {
        "Abnormal clips with an abnormal label": abnormal[true != "sinus"],
        "Sinus clips with an abnormal label": abnormal[true == "sinus"],
        "SVT or VT clips with a sinus label": labels[runs] == "sinus",
    }
    for label, classes in MEANINGS.items():
        if label != "arrhythmia":  # which is given only where no other label can be
            shares[f"Label {label}, sensitivity"] = labels[np.isin(true, classes)] == label
        shares[f"Label {label}, precision"] = np.isin(true[labels == label], classes)
    for place, (name, hits) in enumerate(shares.items()):
        yield Metric(name, "liu2022", mean(hits), len(hits), headline=place < 2)


def on_clips(evaluation: StreamEvaluation) -> Iterator[Metric]:
    yield from six_rhythms(evaluation)
    yield from _by_class(evaluation)
    yield from _by_label(evaluation)


def af_detection(evaluation: StreamEvaluation) -> Iterator[Metric]:
    with_af, without = (
        [reading for run in evaluation.patients(af=af) for _, reading in run.every(30, 30)]
        for af in (True, False)
    )
    scores, answered = _probabilities(with_af + without)
    true = np.arange(len(answered)) < len(with_af)
    area = auroc(true[answered], scores[:, RHYTHMS.index("af")])
    yield Metric("AF, AUROC", "mimic_perform_af", area, len(true), mean(answered), headline=True)

    labels = labels_of(with_af)
    as_af, as_sinus = mean(labels == "af"), mean(labels == "sinus")
    yield Metric("Readings labelled af", "AF patients", as_af, len(labels), headline=True)
    yield Metric("Readings labelled sinus", "AF patients", as_sinus, len(labels))
    counts = [len(run.episodes) for run in evaluation.patients(af=True)]
    yield Metric("Episodes in 20 min of unbroken AF", "AF patients", mean(counts), len(counts))


def _label_share(
    kinds: Sequence[str], source: str, readings: Sequence[Reading], headline: bool = False
) -> Metric:
    """Of the readings that have a label, the share whose label is one of those kinds."""
    labels = labels_of(readings)
    share, answered = mean(np.isin(labels[labels != ""], kinds)), mean(labels != "")
    return Metric(f"Labels {_either(kinds)}", source, share, len(labels), answered, None, headline)


def _either(kinds: Sequence[str]) -> str:
    if len(kinds) == 1:
        return kinds[0]
    return f"{', '.join(kinds[:-1])} or {kinds[-1]}"


class PresumedSinus:
    """The readings and episodes of records on which any abnormal label is taken to be false."""

    def __init__(self, evaluation: StreamEvaluation) -> None:
        screened = evaluation.split != "test"

        def counts(run: StreamRun, time_s: float) -> bool:
            heartbeats = run.recording.heartbeats
            if not screened or heartbeats is None:
                return True
            return heartbeats.looks_sinus(time_s - 35, time_s)

        names = SINUS_SOURCES[evaluation.split]
        runs = evaluation.runs(*names)
        self._source = ", ".join([*names, "screened"] if screened else names)
        self._readings = [r for run in runs for r in run.readings if counts(run, r.time_s)]
        self._episodes = [e for run in runs for e in run.episodes if counts(run, e.start_s + 1)]

    def labels(self, kinds: Sequence[str], headline: bool = False) -> Metric:
        return _label_share(kinds, self._source, self._readings, headline)

    def episodes_an_hour(self, kinds: Sequence[str]) -> Metric:
        seconds = len(self._readings)
        rate = 3600 * sum(episode.rhythm in kinds for episode in self._episodes) / seconds
        return Metric(f"Episodes of {_either(kinds)} an hour", self._source, rate, seconds)


def _with_sinus_arrhythmia(evaluation: StreamEvaluation) -> Iterator[Reading]:
    """Steady beats, re-timed so that each interval swings with a breath."""
    for source in retimed.steady_beats(evaluation.runs("bidmc")):
        for swing, breaths_bpm in (0.25, 6), (0.15, 10), (0.25, 12), (0.2, 15), (0.15, 20):
            feet_s = [0.0]
            while feet_s[-1] < retimed.DURATION_S:
                breath = math.sin(2 * math.pi * feet_s[-1] * breaths_bpm / 60)
                feet_s.append(feet_s[-1] + source.interval_s * (1 + swing * breath))
            yield from StreamRun(source.at(np.array(feet_s)), evaluation.model).readings


def false_labels(evaluation: StreamEvaluation) -> Iterator[Metric]:
    sinus = PresumedSinus(evaluation)
    yield sinus.labels(ALARMING, headline=True)
    yield sinus.labels(["ectopy"])
    yield sinus.episodes_an_hour(ALARMING)
    yield sinus.episodes_an_hour(["ectopy"])

    names = ["spc2015", "outpatients", "camera"] if evaluation.split == "test" else ["camera"]
    runs = {name: evaluation.runs(name) for name in names}
    runs["non-AF patients"] = evaluation.patients(af=False)
    sources = {name: [r for run in some for r in run.readings] for name, some in runs.items()}
    sources["bidmc as sinus arrhythmia"] = list(_with_sinus_arrhythmia(evaluation))
    for source, readings in sources.items():
        yield _label_share(ALARMING, source, readings)
        yield _label_share(["ectopy"], source, readings)
