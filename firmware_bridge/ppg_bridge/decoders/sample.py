"""What every decoder puts out."""

import math
from typing import NamedTuple, Protocol


class Sample(NamedTuple):
    value: float
    sensor_off: bool = False
    spo2_percent: float | None = None
    pulse_rate_bpm: float | None = None
    """This and `spo2_percent` are the device's own, and None where it gives none."""


MISSING = Sample(math.nan)
"""Stands for a sample that was sent and did not arrive whole, so that time keeps its count."""


class Decoder(Protocol):
    """Does no I/O, buffers at most one frame, and gives the same however its input is cut."""

    def feed(self, data: bytes) -> list[Sample]: ...


def device_sample(wave: float, off: bool, spo2_percent: float, pulse_rate_bpm: float) -> Sample:
    """Devices mark an unknown number with 0 or with one that is out of range."""
    if off:
        return Sample(wave, sensor_off=True)
    return Sample(
        wave,
        spo2_percent=spo2_percent if 0 < spo2_percent <= 100 else None,
        pulse_rate_bpm=pulse_rate_bpm
        if 0 < pulse_rate_bpm <= 321 and pulse_rate_bpm != 255
        else None,
    )


def lost_frames(skipped_bytes: int, frame_bytes: int) -> list[Sample]:
    """A lone stray byte cost no frame; a frame that lost half its bytes still counts."""
    return [MISSING] * min((skipped_bytes + frame_bytes // 2 + 1) // frame_bytes, 1000)
