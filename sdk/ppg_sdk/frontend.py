"""The C front end in Python. Training and benchmarks reach it here, as `Stream` does."""

from pathlib import Path

from ppg_sdk import _core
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
    MIN_RATE_HZ,
    RATE_HZ,
    RATE_WINDOW_S,
    SHAPE_FEATURES,
    WINDOW_S,
    Core,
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
    "MIN_RATE_HZ",
    "RATE_HZ",
    "RATE_WINDOW_S",
    "SHAPE_FEATURES",
    "WINDOW_S",
    "Core",
]

C_SOURCES = Path(_core.__file__).parent / "c"
"""An install carries the core's sources, to build them for other processors."""
