"""Metrics of a network alone, outside `Stream`: it reads whole windows and withholds nothing.

This is the only way to compare teachers, students and int8 bundles on equal terms.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from ppg_sdk import bundle, frontend
from ppg_sdk.decisions.breathing import respiratory_rate
from ppg_sdk.network import PRESSURE_UNIT_MMHG, PRESSURES, Network
from ppg_signals.arrays import Floats
from ppg_training.data import datasets
from ppg_training.data.datasets import Recording, Split
from ppg_training.data.rhythms import RHYTHMS, members
from ppg_training.evaluation import breathing, rhythm
from ppg_training.evaluation.faults import FAULTS
from ppg_training.evaluation.metric import mean
from ppg_training.models.student import Student
from ppg_training.student.distillation import Ensemble
from ppg_training.student.examples.analysis import Analysis
from ppg_training.student.examples.batches import Group
from ppg_training.student.examples.example import TYPICAL_PRESSURE_MMHG, Example, waveform
from ppg_training.student.runs import holds_student, load_student

_MOST_WINDOWS = 30  # of each long recording
_GROUP_SIZE = 128

_Truth = Callable[[Recording, int], Sequence[float] | None]
"""The reference values of the window that ends at that second. None leaves the window out."""


class Predictions(NamedTuple):
    """A row for each window. NaN is what a network does not estimate."""

    rhythms: Floats
    """A probability for each of its classes."""
    pressures_mmhg: Floats
    respiratory_rate_bpm: Floats


class Model(NamedTuple):
    classes: Sequence[str]
    predict: Callable[[Group], Predictions]


def _predictions(estimates: Floats, breaths: np.ndarray) -> Predictions:
    values, logits = np.split(estimates, [len(PRESSURES)], axis=1)
    return Predictions(
        torch.tensor(logits).softmax(1).numpy(),
        TYPICAL_PRESSURE_MMHG + PRESSURE_UNIT_MMHG * values,
        np.array([[respiratory_rate(each)[0]] for each in breaths.tolist()]),
    )


def from_student(student: Student, classes: Sequence[str]) -> Model:
    @torch.no_grad()
    def predict(group: Group) -> Predictions:
        outputs = student(*group.inputs)
        return _predictions(outputs.estimates.numpy(), outputs.breathing.softmax(1).numpy())

    return Model(classes, predict)


def from_bundle(folder: Path) -> Model:
    loaded, core = bundle.load(folder), frontend.Core(frontend.RATE_HZ)
    network = Network(loaded.network, core)

    def predict(group: Group) -> Predictions:
        rows = []
        for frames, _, features, spectra in zip(
            *(each.numpy() for each in group.inputs), strict=True
        ):
            network.restart()
            core.features[:], core.breathing[:] = features, spectra[0]
            for done, second in enumerate(frames.reshape(-1, *core.frames.shape), 1):
                core.frames[:] = second
                network.step(2**done - 1)
            network.estimate()
            rows.append((network.estimates, network.breathing))
        return _predictions(*map(np.array, zip(*rows, strict=True)))

    return Model([each.name for each in loaded.manifest.classes], predict)


def from_teachers(runs: Sequence[Path]) -> Model:
    ensemble = Ensemble(runs)

    def predict(group: Group) -> Predictions:
        taught = ensemble.outputs(group)
        sets, unknown = taught.sets.float(), np.full((len(group.waveforms), 3), np.nan)
        shares = taught.log_odds.sigmoid() @ (sets / sets.sum(1, keepdim=True))
        return Predictions(shares.numpy(), unknown[:, :2], unknown[:, 2:])

    return Model(ensemble.classes, predict)


def load_model(name: str) -> Model:
    """A bundle, a run, or runs joined by `+` into an ensemble."""
    if (Path(name) / bundle.MANIFEST_FILE).exists():
        return from_bundle(Path(name))
    if Path(name).is_dir() and holds_student(Path(name)):
        student, config = load_student(Path(name))
        return from_student(student, config.classes)
    return from_teachers([Path(run) for run in name.split("+")])


class WindowSet:
    """Windows of one length, and what is true of each."""

    def __init__(self, recordings: Sequence[Recording], window_s: int, truth: _Truth) -> None:
        rows = [row for recording in recordings for row in _windows(recording, window_s, truth)]
        examples = [example for example, _ in rows]
        self.truths = np.array([true for _, true in rows], float)
        self._groups = [
            Group.of(examples[first : first + _GROUP_SIZE])
            for first in range(0, len(examples), _GROUP_SIZE)
        ]

    def predictions(self, model: Model) -> Predictions:
        return Predictions(
            *map(np.concatenate, zip(*map(model.predict, self._groups), strict=True))
        )

    def six_rhythms(self, model: Model) -> Floats:
        within = np.array([members([name], model.classes) for name in RHYTHMS])
        return np.asarray(self.predictions(model).rhythms @ within.T)


def _windows(
    recording: Recording, window_s: int, truth: _Truth
) -> Iterator[tuple[Example, Sequence[float]]]:
    ends_s, rate_hz = range(window_s, int(recording.duration_s) + 1, window_s), recording.rate_hz
    for end_s in ends_s[:: len(ends_s) // (_MOST_WINDOWS + 1) + 1]:
        if (true := truth(recording, end_s)) is not None:
            samples = recording.ppg[int((end_s - window_s) * rate_hz) :]
            samples = samples[: math.ceil(window_s * rate_hz)]
            if (analysis := Analysis(samples, rate_hz, window_s)).sign:
                upright = waveform(analysis.sign * samples, rate_hz, window_s)
                yield Example(analysis.inputs(2**window_s - 1), (), upright, True), true


def _labels(recording: Recording, end_s: int) -> Sequence[float]:
    return members(recording.rhythms, RHYTHMS)


def of_clips(clips: Sequence[Recording]) -> WindowSet:
    return WindowSet(clips, 10, _labels)


def _presumed_sinus(recording: Recording, end_s: int) -> Sequence[float] | None:
    """An operation counts only where its beats are steady."""
    heartbeats = recording.heartbeats
    if recording.arterial and heartbeats and not heartbeats.looks_sinus(end_s - 30, end_s):
        return None
    return members(["sinus"], RHYTHMS)


def _breaths(recording: Recording, end_s: int) -> Sequence[float] | None:
    rate_bpm = recording.breaths.rate_bpm(end_s - 30, end_s) if recording.breaths else None
    return [rate_bpm] if rate_bpm else None


def _pressures(recording: Recording, end_s: int) -> Sequence[float] | None:
    return recording.arterial.pressure_mmhg(end_s) if recording.arterial else None


def _with_every_fault(recording: Recording) -> Recording:
    for fault in FAULTS.values():
        recording = fault(recording)
    return recording


class WindowSets:
    """Every window set of one split."""

    def __init__(self, load: Callable[[str], list[Recording]], split: Split) -> None:
        def window_set(names: Sequence[str], truth: _Truth) -> WindowSet:
            return WindowSet([recording for name in names for recording in load(name)], 30, truth)

        self.clips = of_clips(load("liu2022"))
        self.poor_sensor_clips = of_clips(list(map(_with_every_fault, load("liu2022"))))
        self.patients = window_set(["mimic_perform_af"], _labels)
        self.sinus = window_set(rhythm.SINUS_SOURCES[split], _presumed_sinus)
        self.breaths = window_set(breathing.SOURCES[split], _breaths)
        self.pressures = window_set(["vitaldb"], _pressures)

    @classmethod
    def read(cls, data: Path, split: Split) -> "WindowSets":
        return cls(cache(lambda name: datasets.load(data, name, split)), split)

    def metrics(self, model: Model) -> dict[str, float]:
        def macro_auroc(window_set: WindowSet, scores: Floats) -> float:
            return mean(
                [
                    rhythm.auroc(*pair)
                    for pair in zip(window_set.truths.T > 0, scores.T, strict=True)
                ]
            )

        clips, af = self.clips.six_rhythms(model), RHYTHMS.index("af")
        guesses = np.array(RHYTHMS)[self.sinus.six_rhythms(model).argmax(1)]
        breaths_bpm = self.breaths.predictions(model).respiratory_rate_bpm
        pressures = abs(self.pressures.predictions(model).pressures_mmhg - self.pressures.truths)
        return {
            "Six rhythms, AUROC": macro_auroc(self.clips, clips),
            "Accuracy": mean(clips.argmax(1) == self.clips.truths.argmax(1)),
            "Poor sensor, AUROC": macro_auroc(
                self.poor_sensor_clips, self.poor_sensor_clips.six_rhythms(model)
            ),
            "AF, AUROC": rhythm.auroc(
                self.patients.truths[:, af] > 0, self.patients.six_rhythms(model)[:, af]
            ),
            "False rhythm": mean(np.isin(guesses, ("af", "svt", "vt"))),
            "Breathing, MAE": mean(abs(breaths_bpm - self.breaths.truths)),
            "Systolic, MAE": mean(pressures[:, 0]),
            "Diastolic, MAE": mean(pressures[:, 1]),
        }
