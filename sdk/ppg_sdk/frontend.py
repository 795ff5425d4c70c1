"""The C front end in Python. Training and benchmarks reach it here, as `Stream` does."""

import inspect
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ppg_sdk._core import (
    ACQUIRE_S,
    BREATH_BINS,
    BREATH_CHANNELS,
    FEATURES,
    FRAME_CHANNELS,
    FRAME_RATE_HZ,
    FRONT_END_VERSION,
    MAX_RATE_HZ,
    MIN_BREATH_BPM,
    MIN_RATE_BPM,
    MIN_RATE_HZ,
    RATE_BIN_BPM,
    RATE_BINS,
    RATE_CHANNELS,
    RATE_HZ,
    RATE_WINDOW_S,
    SHAPE_FEATURES,
    VERSION,
    WINDOW_S,
    Core,
    Lock,
)

__all__ = [
    "ACQUIRE_S",
    "BREATH_BINS",
    "BREATH_CHANNELS",
    "C_SOURCES",
    "FEATURES",
    "FRAME_CHANNELS",
    "FRAME_RATE_HZ",
    "FRONT_END_VERSION",
    "MAX_RATE_HZ",
    "MIN_BREATH_BPM",
    "MIN_RATE_BPM",
    "MIN_RATE_HZ",
    "RATE_BINS",
    "RATE_BIN_BPM",
    "RATE_CHANNELS",
    "RATE_HZ",
    "RATE_WINDOW_S",
    "SHAPE_FEATURES",
    "SINUS_ARRHYTHMIA_FEATURE",
    "VERSION",
    "WINDOW_S",
    "Core",
    "Lock",
    "analyse_recording",
    "replay",
]

SINUS_ARRHYTHMIA_FEATURE = FEATURES - 1
"""Its place in `Core.features`."""

C_SOURCES = Path(inspect.getfile(Core)).parent / "c"
"""An install carries the core's sources, to build them for other processors."""


def replay(core: Core, known_sign: int) -> Iterator[int]:
    """Decide scale and polarity from the last ACQUIRE_S seconds, and analyse each of them again.

    After each, this yields the time at which that second ends. A flat signal yields nothing.
    `known_sign` is 1 for an upright pulse, -1 for an inverted one, and 0 to let the core decide.
    """
    core.acquire(known_sign)
    time_s = core.seconds - ACQUIRE_S
    while core.step():
        time_s += 1
        yield time_s


def analyse_recording(
    core: Core, samples: NDArray[np.float64], duration_s: int, known_sign: int = 0
) -> Iterator[int]:
    """Analyse every second of a recording in a new core, acquiring once. It yields as `replay`."""
    position = 0
    for _ in range(duration_s):
        position = core.push(samples, position)
        if core.seconds == ACQUIRE_S:
            yield from replay(core, known_sign)
        elif core.step():
            yield core.seconds
