"""What every decoder puts out."""

import math
from typing import NamedTuple

_FASTEST_PULSE_BPM = 321  # the highest that any of these devices reports
_UNKNOWN_PULSE_BPM = 255  # a byte of all ones
_MOST_LOST_FRAMES = 1000  # the host's clock measures a longer loss


class Sample(NamedTuple):
    value: float
    sensor_off: bool = False
    spo2_percent: float | None = None
    pulse_rate_bpm: float | None = None
    """This and `spo2_percent` are the device's own, and None where it gives none."""


MISSING = Sample(math.nan)
"""Takes the place of a sample that did not arrive whole, so that later ones keep their times."""


def device_sample(wave: float, off: bool, spo2_percent: float, pulse_rate_bpm: float) -> Sample:
    """Devices mark an unknown number with 0 or with one that is out of range."""
    if off:
        return Sample(wave, sensor_off=True)
    has_spo2 = 0 < spo2_percent <= 100
    has_pulse = 0 < pulse_rate_bpm <= _FASTEST_PULSE_BPM and pulse_rate_bpm != _UNKNOWN_PULSE_BPM
    return Sample(
        wave,
        spo2_percent=spo2_percent if has_spo2 else None,
        pulse_rate_bpm=pulse_rate_bpm if has_pulse else None,
    )


def lost_frames(skipped_bytes: int, frame_bytes: int) -> list[Sample]:
    """One stray byte is no lost frame, but the remaining half of a frame is."""
    count = (skipped_bytes + frame_bytes // 2 + 1) // frame_bytes
    return [MISSING] * min(count, _MOST_LOST_FRAMES)
