"""The signal that every timing runs on."""

from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import numpy as np

from ppg_sdk import PpgError, find_pulse
from ppg_signals.arrays import Floats
from ppg_signals.files import RecordingError, open_recording
from ppg_signals.simulator import simulate

RATE_HZ = 125
SECONDS = 240
"""Each timed round covers this much, so that it averages over the recording."""
SIGNAL_VARIABLE = "PPG_BENCH_SIGNAL"
"""Names the .npy file that takes the signal to the benchmark's process."""


def signal(recording: Path | None, column: str | None, rate_hz: float | None) -> Floats:
    """The start of a recording at RATE_HZ, or else a simulated pulse."""
    if recording is None:
        return simulate("sinus", SECONDS, RATE_HZ)
    try:
        source = open_recording(recording, column=column, rate_hz=rate_hz, find_pulse=find_pulse)
        samples = np.empty(0)
        for piece, _ in source.pieces():
            samples = np.r_[samples, piece]
            if len(samples) >= SECONDS * source.rate_hz:
                places = np.arange(SECONDS * RATE_HZ) * source.rate_hz / RATE_HZ
                return np.asarray(np.interp(places, np.arange(len(samples)), samples))
    except RecordingError as error:
        raise PpgError(f"{recording}: {error}") from error
    raise PpgError(f"{recording} is shorter than the {SECONDS} s that a benchmark takes")


def seconds(samples: Floats) -> Iterator[Floats]:
    return cycle(samples.reshape(-1, RATE_HZ))
