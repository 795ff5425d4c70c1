"""From a scene to the student's inputs and targets."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ppg_sdk import frontend
from ppg_sdk.network import FULL_WINDOW, PRESSURE_UNIT_MMHG
from ppg_signals.arrays import Floats
from ppg_training.benchmark import segments
from ppg_training.examples.analysis import Analysis
from ppg_training.examples.scene import Scene
from ppg_training.examples.sensor import Sensed
from ppg_training.examples.verdicts import label_seconds
from ppg_training.rhythm_sets import members

TYPICAL_PRESSURE_MMHG = np.array([115.0, 60.0])  # only centres the targets
SHORTEST_BREATHING_S = 18
# A knock can fool the choice of polarity. The judge learns to refuse that, so it is made again.
_MISREAD_SHARE = 0.02


class Targets(NamedTuple):
    """NaN marks a missing label, and so does a row of `rhythms` with no class allowed."""

    judgements: Floats
    pressures: Floats
    rhythms: Floats
    respiratory_rate_bpm: Floats


class Example(NamedTuple):
    inputs: list[np.ndarray]
    targets: Sequence[Floats]
    """The fields of `Targets`, if it is for training."""
    waveform: Floats
    """For teachers: at the benchmark's rate, and not yet filtered."""
    readable: bool
    """Enough of it is usable for a rhythm."""


def waveform(samples: Floats, rate_hz: float, duration_s: int) -> Floats:
    places = np.arange(duration_s * segments.RATE_HZ) * (rate_hz / segments.RATE_HZ)
    known = np.flatnonzero(np.isfinite(samples))
    return np.interp(places, known, samples[known]) if len(known) else np.zeros(len(places))


def make_example(
    scene: Scene, sensed: Sensed, duration_s: int, classes: Sequence[str], rng: np.random.Generator
) -> Example:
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
    readable = core.cover_s >= 4 and faulty[-frontend.WINDOW_S :].mean() < 0.6
    if readable and scene.pressure_mmhg:
        pressures = (scene.pressure_mmhg - TYPICAL_PRESSURE_MMHG) / PRESSURE_UNIT_MMHG
    allowed = np.array(members(scene.rhythms if readable else (), classes), float)
    breaths_bpm = np.nan
    if readable and scene.respiratory_rate_bpm and core.cover_s >= SHORTEST_BREATHING_S:
        breaths_bpm = scene.respiratory_rate_bpm
    # A teacher has no judge to keep faults out, so it is spared those that hide the pulse.
    seen = scene.pulse if (sensed.disturbed | sensed.pulseless).any() else sensed.samples
    targets = Targets(labels, pressures, allowed, np.array(breaths_bpm))
    return Example(inputs, targets, waveform(seen, scene.rate_hz, duration_s), bool(readable))
