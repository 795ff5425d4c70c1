"""Calibrates the rhythm probabilities, and chooses where each label starts and how it holds."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import softmax

from ppg_sdk import Reading
from ppg_sdk.manifest import NEVER, RhythmClass
from ppg_signals.arrays import Flags, Floats
from ppg_training.evaluation.episodes import PIECE_S, Joined

_WANTED_PRECISION = 0.8
_PRECISION = 0.85  # with a margin for other patients
_FEWEST_WINDOWS = 20
_LOWEST_START = {False: 0.6, True: 0.8}  # by whether it is abnormal
_HOLDS = 0.6, 0.5, 0.4, 0.3
_WRONG_COSTS = 3  # times as much as no label


def calibrated(probabilities: Floats, temperature: float) -> Floats:
    return np.asarray(softmax(np.log(probabilities + 1e-30) / temperature, axis=1))


def temperature(probabilities: Floats, allowed: Flags) -> float:
    """What the logits must be divided by, to make the labels likeliest."""

    def surprise(candidate: float) -> float:
        return float(-np.log((calibrated(probabilities, candidate) * allowed).sum(1)).mean())

    return round(float(min(np.geomspace(0.5, 4, 43), key=surprise)), 3)


def start(chances: Floats, right: Flags, abnormal: bool) -> float:
    """The lowest probability from which a label is shown to be precise enough."""
    if not right.any():  # as for most of the thirteen classes: there is only the teacher's word
        return _PRECISION
    for lowest in np.arange(_LOWEST_START[abnormal], 1, 0.01):
        given = chances >= lowest
        if given.sum() >= _FEWEST_WINDOWS and right[given].mean() >= _PRECISION:
            return round(float(lowest), 2)
    return NEVER


def confirmed(rhythm: RhythmClass, right: Sequence[bool]) -> RhythmClass:
    """From each time that a stream gave its label. The stream's own rules pick other windows than
    a threshold alone does, and can leave the worse ones."""
    wrong = rhythm.abnormal and sum(right) < _WANTED_PRECISION * len(right)
    return replace(rhythm, start=NEVER) if wrong else rhythm


def hold(run: Callable[[float, Joined], Sequence[Reading]], recordings: Sequence[Joined]) -> float:
    """The probability to keep a label at, which follows AF in and out at the least cost."""

    def cost(candidate: float) -> float:
        return sum(
            1 if reading.rhythm is None else _WRONG_COSTS
            for recording in recordings
            for reading in run(candidate, recording)
            if reading.rhythm is None
            or (reading.rhythm == "af") != (PIECE_S < reading.time_s <= 2 * PIECE_S)
        )

    return min(_HOLDS, key=cost)


def label_chances(probabilities: Floats, classes: Sequence[RhythmClass], label: str) -> Floats:
    return np.asarray(probabilities[:, [each.label == label for each in classes]].sum(1))
