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
    red: float = math.nan
    """With it, `value` is the infrared."""
    acceleration_g: tuple[float, float, float] | None = None
    tick: float = math.nan
    """The device's own time or counter, in any unit."""


MISSING = Sample(math.nan)
"""Takes the place of a sample that did not arrive whole, so that later ones keep their times."""


def known_spo2(percent: float) -> float | None:
    """Devices mark an unknown number with 0 or with one that is out of range."""
    return percent if 0 < percent <= 100 else None


def known_pulse(rate_bpm: float) -> float | None:
    is_known = 0 < rate_bpm <= _FASTEST_PULSE_BPM and rate_bpm != _UNKNOWN_PULSE_BPM
    return rate_bpm if is_known else None


def device_sample(wave: float, off: bool, spo2_percent: float, pulse_rate_bpm: float) -> Sample:
    if off:
        return Sample(wave, sensor_off=True)
    return Sample(wave, False, known_spo2(spo2_percent), known_pulse(pulse_rate_bpm))


def lost_frames(skipped_bytes: int, frame_bytes: int) -> list[Sample]:
    """One stray byte is no lost frame, but the remaining half of a frame is."""
    count = (skipped_bytes + frame_bytes // 2 + 1) // frame_bytes
    return [MISSING] * min(count, _MOST_LOST_FRAMES)
