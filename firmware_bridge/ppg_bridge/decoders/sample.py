"""What every decoder puts out."""

import math
from typing import Final

_FASTEST_PULSE_BPM: Final = 321  # the highest that any of these devices reports
_UNKNOWN_PULSE_BPM: Final = 255  # a byte of all ones
_MOST_LOST_FRAMES: Final = 1000  # the host's clock measures a longer loss


class Sample:
    """Once compiled, a plain class is far quicker to make than a named tuple or a dataclass."""

    def __init__(
        self,
        value: float,
        sensor_off: bool = False,
        spo2_percent: float | None = None,
        pulse_rate_bpm: float | None = None,
        red: float = math.nan,
        acceleration_g: tuple[float, float, float] | None = None,
        tick: float = math.nan,
    ) -> None:
        self.value, self.sensor_off, self.acceleration_g = value, sensor_off, acceleration_g
        self.spo2_percent, self.pulse_rate_bpm = spo2_percent, pulse_rate_bpm
        """The device's own, and None where it gives none."""
        self.red = red
        """With it, `value` is the infrared."""
        self.tick = tick
        """The device's own time or counter, in any unit."""

    def _fields(self) -> tuple[object, ...]:
        """With None for NaN, which would equal nothing."""
        value, red, tick = (None if math.isnan(n) else n for n in (self.value, self.red, self.tick))
        own_numbers = self.spo2_percent, self.pulse_rate_bpm
        return value, self.sensor_off, *own_numbers, red, self.acceleration_g, tick

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sample) and self._fields() == other._fields()

    def __hash__(self) -> int:
        return hash(self._fields())

    def __repr__(self) -> str:
        return f"Sample{self._fields()}"


MISSING: Final = Sample(math.nan)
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
