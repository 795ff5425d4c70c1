"""A stretch of pulse before any sensor fault, and what is known about it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ppg_signals.arrays import Flags, Floats
from ppg_training.data.references import Events

NO_BREATHING = -1.0
"""In place of a respiratory rate."""


class Traced(NamedTuple):
    """For each second of a wrist's recording, which has no reference for single beats."""

    heart_rates_bpm: Floats
    is_still: Flags


@dataclass(frozen=True)
class CleanSegment:
    pulse: Floats
    """About one unit high."""
    rate_hz: float
    heartbeats: Events | None = None
    """Without these or `traced`, the pulse is taken to be usable throughout."""
    rhythms: tuple[str, ...] = ()
    respiratory_rate_bpm: float | None = None
    pressure_mmhg: tuple[float, float] | None = None
    traced: Traced | None = None
    is_retimed: bool = False
    """Its beats were laid at chosen times and heights, and some may be too weak to detect."""
    suits_teachers: bool = True
    is_motion_alone: bool = False
    """It has no beat that is right, though a buried pulse would look the same."""


def sample_times_s(duration_s: int, rng: np.random.Generator) -> tuple[Floats, float]:
    """A time axis at some sensor's rate, and that rate."""
    rate_hz = rng.uniform(20, 45) if rng.random() < 0.25 else rng.uniform(45, 110)
    return np.arange(np.ceil(duration_s * rate_hz) + 1) / rate_hz, rate_hz
