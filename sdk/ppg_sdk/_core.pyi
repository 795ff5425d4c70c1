"""The C core. sdk/core/include/ppg.h documents each call and field."""

import numpy as np
from numpy.typing import NDArray

VERSION: str
FRONT_END_VERSION: int
MIN_RATE_HZ: int
MAX_RATE_HZ: int
RATE_HZ: int
FRAME_RATE_HZ: int
ACQUIRE_S: int
WINDOW_S: int
RATE_WINDOW_S: int
FRAME_CHANNELS: int
FEATURES: int
SHAPE_FEATURES: int
MIN_BREATH_BPM: int
BREATH_BINS: int
BREATH_CHANNELS: int
MIN_RATE_BPM: int
RATE_BIN_BPM: int
RATE_BINS: int
RATE_CHANNELS: int

class Lock:
    """A sign is 1 for an upright pulse, -1 for an inverted one, and 0 for one that is not known."""

    def __init__(self, known_sign: int, /) -> None: ...

    sign: int
    analysed: bool
    pulse_seen: bool
    quality: float
    beats: list[tuple[float, float, float]]
    """Each one's time, interval and amplitude."""

class Core:
    def __init__(self, rate_hz: float, /) -> None: ...
    def push(self, samples: NDArray[np.float64], start: int, /) -> int:
        """Take samples from `start` to the end of the current second; return the next index."""

    def push_one(self, sample: float, /) -> bool:
        """Take one sample; return whether it ended a second."""

    def push_acceleration(self, rows: NDArray[np.float64], start: int, end: int, /) -> None:
        """Take the rows of the samples that `push` has just taken."""

    def push_lights(
        self, infrared: NDArray[np.float64], red: NDArray[np.float64], start: int, end: int, /
    ) -> None:
        """The same for its two lights."""

    def compare_lights(self, from_s: float, to_s: float, /) -> tuple[float, float, float, float]:
        """Their ratio of ratios and correlation, and the infrared's swing and perfusion."""

    def leap(self, seconds: int, /) -> None: ...
    def correct_rate(self, rate_hz: float, /) -> bool: ...
    def rate_spectra(self, into: NDArray[np.float32], known_bpm: float, /) -> float: ...
    def follow(self, lock: Lock, /) -> bool: ...
    def acquire(self, sign: int, /) -> None: ...
    def step(self) -> bool: ...
    def summarize(self, usable: int, /) -> None: ...
    def summarize_beats(self, usable: int, /) -> None: ...
    def waveform(self, into: NDArray[np.float32], /) -> int: ...
    def input(self, into: NDArray[np.float32], /) -> int: ...

    # Copies of `frames`, `features` and `breathing`, which cost far less than those views.
    frame_bytes: bytes
    feature_bytes: bytes
    breathing_bytes: bytes

    seconds: int
    had_gap: bool
    motion_g: float
    sign: int
    """The polarity that `acquire` last chose, or 0 if it found a flat signal."""

    # Written by `step`. The arrays here and below are views that later calls overwrite.
    frames: NDArray[np.float32]
    beats: list[tuple[float, float, float]]
    """Each one's time, interval and amplitude."""
    beat_count: int
    step_has_gap: bool

    # Written by `summarize` and `follow`.
    features: NDArray[np.float32]
    shape: NDArray[np.float32]
    breathing: NDArray[np.float32]
    pulse_rate_bpm: float
    rate_cover_s: float
    sdnn_ms: float
    rmssd_ms: float
    pnn50_percent: float
    cover_s: float
    rate_jump: float
    since_beat_s: float
    correlation: float
    last_correlation: float
    overtone_share: float
    levels: float
    rise_s: float
    breath_depth: float
    rate_intervals: int
    longest_s: float
    clipped_share: float
    in_pause: bool
