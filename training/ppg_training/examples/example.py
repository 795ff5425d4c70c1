"""From a scene to the student's inputs and targets."""

from typing import NamedTuple

import numpy as np

from ppg_sdk import _core
from ppg_sdk.network import FULL_WINDOW, PRESSURE_UNIT_MMHG
from ppg_signals.arrays import Floats
from ppg_training.datasets import RHYTHMS
from ppg_training.examples.analysis import Analysis
from ppg_training.examples.scene import Scene
from ppg_training.examples.sensor import Sensed
from ppg_training.examples.verdicts import label_seconds

_TYPICAL_PRESSURE_MMHG = np.array([115.0, 60.0])  # only centres the targets
_SHORTEST_BREATHING_S = 18
# A knock can fool the choice of polarity. The judge learns to refuse that, so it is made again.
_MISREAD_SHARE = 0.02


class Targets(NamedTuple):
    """NaN marks a missing label, and so does a row of `rhythms` with no class allowed."""

    judgements: Floats
    pressures: Floats
    rhythms: Floats
    respiratory_rate_bpm: Floats


def make_example(
    scene: Scene, sensed: Sensed, duration_s: int, rng: np.random.Generator
) -> tuple[list[np.ndarray], Targets]:
    misread = scene.heartbeats is not None and rng.random() < _MISREAD_SHARE
    analysis = Analysis(sensed.samples, scene.rate_hz, duration_s, -1 if misread else 0)
    labels = label_seconds(sensed, scene.rate_hz, analysis, scene.heartbeats)
    if scene.heartbeats is not None and analysis.sign < 0:
        labels[labels[:, 1] == 1, 1:] = 0, np.nan
    faulty = analysis.gaps | (labels[:, 1] == 0)
    # The judge lets some faults through, and the heads must not take those for a rhythm.
    dropped = faulty if rng.random() < 0.6 else analysis.gaps | (labels[:, 0] == 0)
    dropped = dropped | np.r_[dropped[1:], False]
    usable = sum(1 << age for age, drop in enumerate(dropped[::-1]) if not drop) & FULL_WINDOW
    inputs = analysis.inputs(usable)

    core, pressures = analysis.core, np.full(2, np.nan)
    readable = core.cover_s >= 4 and faulty[-_core.WINDOW_S :].mean() < 0.6
    if readable and scene.pressure_mmhg:
        pressures = (scene.pressure_mmhg - _TYPICAL_PRESSURE_MMHG) / PRESSURE_UNIT_MMHG
    allowed = np.array([readable and name in scene.rhythms for name in RHYTHMS], float)
    breaths_bpm = np.nan
    if readable and scene.respiratory_rate_bpm and core.cover_s >= _SHORTEST_BREATHING_S:
        breaths_bpm = scene.respiratory_rate_bpm
    return inputs, Targets(labels, pressures, allowed, np.array(breaths_bpm))
