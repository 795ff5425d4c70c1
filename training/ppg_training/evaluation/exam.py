"""Networks alone, with no stream round them: each reads whole windows, and withholds nothing.

This is the one footing on which teachers, students and int8 bundles can be compared.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache, reduce
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from ppg_sdk import bundle, frontend
from ppg_sdk.decisions.vitals import respiratory_rate
from ppg_sdk.network import PRESSURE_UNIT_MMHG, PRESSURES, Network
from ppg_signals.arrays import Floats
from ppg_training import checkpoints, datasets
from ppg_training.config import RHYTHMS
from ppg_training.datasets import Recording, Split
from ppg_training.distillation import Ensemble
from ppg_training.evaluation import breathing, rhythm
from ppg_training.evaluation.faults import FAULTS
from ppg_training.evaluation.figure import mean
from ppg_training.examples.analysis import Analysis
from ppg_training.examples.batches import Group
from ppg_training.examples.example import TYPICAL_PRESSURE_MMHG, Example, waveform
from ppg_training.rhythm_sets import members
from ppg_training.student import Student

_MOST_WINDOWS = 30  # of each long recording
_GROUP_SIZE = 128

_Truth = Callable[[Recording, int], Sequence[float] | None]
"""Of the window that ends at that second. None leaves it out."""


class Answers(NamedTuple):
    """A row for each window. NaN is what a network does not estimate."""

    rhythms: Floats
    """A probability for each of its classes."""
    pressures_mmhg: Floats
    respiratory_rate_bpm: Floats


class Candidate(NamedTuple):
    classes: Sequence[str]
    answer: Callable[[Group], Answers]


def _answers(estimates: Floats, breaths: np.ndarray) -> Answers:
    values, logits = np.split(estimates, [len(PRESSURES)], axis=1)
    return Answers(
        torch.tensor(logits).softmax(1).numpy(),
        TYPICAL_PRESSURE_MMHG + PRESSURE_UNIT_MMHG * values,
        np.array([[respiratory_rate(each)[0]] for each in breaths]),
    )


def from_student(student: Student, classes: Sequence[str]) -> Candidate:
    @torch.no_grad()
    def answer(group: Group) -> Answers:
        outputs = student(*group.inputs)
        return _answers(outputs.estimates.numpy(), outputs.breathing.softmax(1).numpy())

    return Candidate(classes, answer)


def from_bundle(folder: Path) -> Candidate:
    model, core = bundle.load(folder), frontend.Core(frontend.RATE_HZ)
    network = Network(model.network, core)

    def answer(group: Group) -> Answers:
        rows = []
        for frames, _, cues, spectra in zip(*(each.numpy() for each in group.inputs), strict=True):
            network.restart()
            core.features[:], core.breathing[:] = cues, spectra[0]
            for done, second in enumerate(frames.reshape(-1, *core.frames.shape), 1):
                core.frames[:] = second
                network.step(2**done - 1)
            rows.append((network.estimates.copy(), network.breathing.copy()))
        return _answers(*map(np.array, zip(*rows, strict=True)))

    return Candidate([each.name for each in model.manifest.classes], answer)


def from_teachers(runs: Sequence[Path]) -> Candidate:
    ensemble = Ensemble(runs)

    def answer(group: Group) -> Answers:
        lesson = ensemble.lesson(group)
        sets, unknown = lesson.sets.float(), np.full((len(group.waveforms), 3), np.nan)
        shares = lesson.log_odds.sigmoid() @ (sets / sets.sum(1, keepdim=True))
        return Answers(shares.numpy(), unknown[:, :2], unknown[:, 2:])

    return Candidate(ensemble.classes, answer)


def candidate(name: str) -> Candidate:
    """A bundle, a run, or runs joined by `+` into an ensemble."""
    if (Path(name) / bundle.MANIFEST_FILE).exists():
        return from_bundle(Path(name))
    if Path(name).is_dir() and checkpoints.holds_student(Path(name)):
        student, config = checkpoints.load_student(Path(name))
        return from_student(student, config.classes)
    return from_teachers([Path(run) for run in name.split("+")])


class Paper:
    """Windows of one length, and what is true of each."""

    def __init__(self, recordings: Sequence[Recording], window_s: int, truth: _Truth) -> None:
        rows = [row for recording in recordings for row in _windows(recording, window_s, truth)]
        examples = [example for example, _ in rows]
        self.truths = np.array([true for _, true in rows], float)
        self._groups = [
            Group.of(examples[first : first + _GROUP_SIZE])
            for first in range(0, len(examples), _GROUP_SIZE)
        ]

    def answers(self, sitter: Candidate) -> Answers:
        return Answers(*map(np.concatenate, zip(*map(sitter.answer, self._groups), strict=True)))

    def six_rhythms(self, sitter: Candidate) -> Floats:
        within = np.array([members([name], sitter.classes) for name in RHYTHMS])
        return np.asarray(self.answers(sitter).rhythms @ within.T)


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


def _presumed_sinus(recording: Recording, end_s: int) -> Sequence[float] | None:
    screen = recording.heartbeats if recording.arterial else None
    return (
        members(["sinus"], RHYTHMS) if not screen or screen.looks_sinus(end_s - 30, end_s) else None
    )


def _breaths(recording: Recording, end_s: int) -> Sequence[float] | None:
    rate_bpm = recording.breaths.rate_bpm(end_s - 30, end_s) if recording.breaths else None
    return [rate_bpm] if rate_bpm else None


def _pressures(recording: Recording, end_s: int) -> Sequence[float] | None:
    return recording.arterial.pressure_mmhg(end_s) if recording.arterial else None


def _worn(recording: Recording) -> Recording:
    return reduce(lambda so_far, fault: fault(so_far), FAULTS.values(), recording)


class Exam:
    def __init__(self, load: Callable[[str], list[Recording]], split: Split) -> None:
        def paper(names: Sequence[str], truth: _Truth) -> Paper:
            return Paper([recording for name in names for recording in load(name)], 30, truth)

        self.clips = Paper(load("liu2022"), 10, _labels)
        self.worn_clips = Paper(list(map(_worn, load("liu2022"))), 10, _labels)
        self.patients = paper(["mimic_perform_af"], _labels)
        self.sinus = paper(rhythm.SINUS_SOURCES[split], _presumed_sinus)
        self.breaths = paper(breathing.SOURCES[split], _breaths)
        self.pressures = paper(["vitaldb"], _pressures)

    @classmethod
    def read(cls, data: Path, split: Split) -> "Exam":
        return cls(cache(lambda name: datasets.load(data, name, split)), split)

    def marks(self, sitter: Candidate) -> dict[str, float]:
        def macro_auroc(paper: Paper, scores: Floats) -> float:
            return mean(
                [rhythm.auroc(*pair) for pair in zip(paper.truths.T > 0, scores.T, strict=True)]
            )

        clips, af = self.clips.six_rhythms(sitter), RHYTHMS.index("af")
        guesses = np.array(RHYTHMS)[self.sinus.six_rhythms(sitter).argmax(1)]
        breaths_bpm = self.breaths.answers(sitter).respiratory_rate_bpm
        pressures = abs(self.pressures.answers(sitter).pressures_mmhg - self.pressures.truths)
        return {
            "Six rhythms, AUROC": macro_auroc(self.clips, clips),
            "Accuracy": mean(clips.argmax(1) == self.clips.truths.argmax(1)),
            "Poor sensor, AUROC": macro_auroc(self.worn_clips, self.worn_clips.six_rhythms(sitter)),
            "AF, AUROC": rhythm.auroc(
                self.patients.truths[:, af] > 0, self.patients.six_rhythms(sitter)[:, af]
            ),
            "False rhythm": mean(np.isin(guesses, rhythm.ALARMING)),
            "Breathing, MAE": mean(abs(breaths_bpm - self.breaths.truths)),
            "Systolic, MAE": mean(pressures[:, 0]),
            "Diastolic, MAE": mean(pressures[:, 1]),
        }
