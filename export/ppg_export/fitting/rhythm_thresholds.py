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
_LOWEST_START, _LOWEST_ABNORMAL_START = 0.6, 0.8
_HOLDS = 0.6, 0.5, 0.4, 0.3
_WRONG_LABEL_COST = 3  # a missing label costs 1


def calibrated(probabilities: Floats, temperature: float) -> Floats:
    return np.asarray(softmax(np.log(probabilities + 1e-30) / temperature, axis=1))


def temperature(probabilities: Floats, allowed: Flags) -> float:
    """What the logits must be divided by, to make the labels likeliest."""

    def log_loss(candidate: float) -> float:
        return float(-np.log((calibrated(probabilities, candidate) * allowed).sum(1)).mean())

    return round(float(min(np.geomspace(0.5, 4, 43), key=log_loss)), 3)


def start(scores: Floats, right: Flags, abnormal: bool) -> float:
    """The lowest probability from which a label is shown to be precise enough."""
    if not right.any():  # no window has this rhythm, as for most of the thirteen classes
        return _PRECISION
    for lowest in np.arange(_LOWEST_ABNORMAL_START if abnormal else _LOWEST_START, 1, 0.01):
        given = scores >= lowest
        if given.sum() >= _FEWEST_WINDOWS and right[given].mean() >= _PRECISION:
            return round(float(lowest), 2)
    return NEVER


def confirmed(rhythm: RhythmClass, right: Sequence[bool]) -> RhythmClass:
    """Withdraws an abnormal label that a stream gets wrong too often.

    `right` has an item for each time that a stream gave the label. The stream's rules pick other
    windows than a threshold alone does, so its precision can be lower.
    """
    wrong = rhythm.abnormal and sum(right) < _WANTED_PRECISION * len(right)
    return replace(rhythm, start=NEVER) if wrong else rhythm


def hold(run: Callable[[float, Joined], Sequence[Reading]], recordings: Sequence[Joined]) -> float:
    """The probability down to which a label is kept. It is the one that best follows AF."""

    def cost(candidate: float) -> float:
        total = 0
        for recording in recordings:
            for reading in run(candidate, recording):
                in_af = PIECE_S < reading.time_s <= 2 * PIECE_S
                if reading.rhythm is None:
                    total += 1
                elif (reading.rhythm == "af") != in_af:
                    total += _WRONG_LABEL_COST
        return total

    return min(_HOLDS, key=cost)


def label_probabilities(
    probabilities: Floats, classes: Sequence[RhythmClass], label: str
) -> Floats:
    return np.asarray(probabilities[:, [each.label == label for each in classes]].sum(1))
