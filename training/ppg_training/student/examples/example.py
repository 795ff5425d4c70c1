"""From a clean segment to the student's inputs and targets."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ppg_sdk import frontend
from ppg_sdk.network import FULL_WINDOW, PRESSURE_UNIT_MMHG
from ppg_signals.arrays import Floats
from ppg_training.data import waveforms
from ppg_training.data.rhythms import members
from ppg_training.student.examples.analysis import Analysis
from ppg_training.student.examples.clean_segment import CleanSegment
from ppg_training.student.examples.quality_labels import label_seconds
from ppg_training.student.examples.sensor import SensorOutput

TYPICAL_PRESSURE_MMHG = np.array([115.0, 60.0])  # only centres the targets
SHORTEST_BREATHING_S = 18
# A knock can make the core pick the wrong polarity. The quality head learns to reject a pulse that
# is upside down, so that the stream picks again. This share of examples is inverted on purpose.
_WRONG_POLARITY_SHARE = 0.02
# An undershoot can be steeper than its pulse. Either polarity then gives the rate, and a user may
# state the true one.
_STATED_POLARITY_SHARE = 0.3


class Targets(NamedTuple):
    """NaN marks a missing label, and so does a row of `rhythms` with no class allowed."""

    quality: Floats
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
    """Enough of it is usable for a rhythm, and it is of a kind that the teachers know."""


def waveform(samples: Floats, rate_hz: float, duration_s: int) -> Floats:
    places = np.arange(duration_s * waveforms.RATE_HZ) * (rate_hz / waveforms.RATE_HZ)
    known = np.flatnonzero(np.isfinite(samples))
    return np.interp(places, known, samples[known]) if len(known) else np.zeros(len(places))


def make_example(
    segment: CleanSegment,
    sensed: SensorOutput,
    duration_s: int,
    classes: Sequence[str],
    rng: np.random.Generator,
) -> Example:
    sign = 0
    if sensed.is_reshaped and rng.random() < _STATED_POLARITY_SHARE:
        sign = 1
    elif segment.heartbeats is not None and rng.random() < _WRONG_POLARITY_SHARE:
        sign = -1
    analysis = Analysis(sensed.samples, segment.rate_hz, duration_s, sign)
    labels = label_seconds(sensed, segment, analysis)
    if segment.heartbeats is not None and analysis.sign < 0 and not sensed.is_reshaped:
        labels[labels[:, 1] == 1, 1:] = 0, np.nan, np.nan
    faulty = analysis.gaps | (labels[:, 1] == 0)
    # The quality head misses some faults, and the other heads must not take those for a rhythm.
    dropped = faulty if rng.random() < 0.6 else analysis.gaps | (labels[:, 0] == 0)
    dropped = dropped | np.r_[dropped[1:], False]
    # Bit 0 is the newest second.
    usable = sum(1 << age for age, drop in enumerate(dropped[::-1]) if not drop) & FULL_WINDOW
    inputs = analysis.inputs(usable)

    core, pressures = analysis.core, np.full(2, np.nan)
    readable = core.cover_s >= 4 and faulty[-frontend.WINDOW_S :].mean() < 0.6
    if readable and segment.pressure_mmhg and not sensed.is_reshaped:
        pressures = (segment.pressure_mmhg - TYPICAL_PRESSURE_MMHG) / PRESSURE_UNIT_MMHG
    allowed = np.array(members(segment.rhythms if readable else (), classes), float)
    breaths_bpm = np.nan
    if readable and segment.respiratory_rate_bpm and core.cover_s >= SHORTEST_BREATHING_S:
        breaths_bpm = segment.respiratory_rate_bpm
    # A teacher has no quality head, so it gets the clean pulse if a fault would hide it.
    seen = segment.pulse if (sensed.disturbed | sensed.pulseless).any() else sensed.samples
    targets = Targets(labels, pressures, allowed, np.array(breaths_bpm))
    for_teachers = bool(readable) and segment.suits_teachers and not sensed.is_reshaped
    return Example(inputs, targets, waveform(seen, segment.rate_hz, duration_s), for_teachers)
