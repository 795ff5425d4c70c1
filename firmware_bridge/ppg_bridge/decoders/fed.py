"""Samples that a caller has already decoded, as rows of doubles, so that they can be recorded."""

import math

import numpy as np

from ppg_bridge.decoders.envelope import LONGEST_PACKET, Kind, Unwrapper, wrapped
from ppg_bridge.decoders.protocol import RAW_LIGHT_RANGE, Protocol
from ppg_bridge.decoders.sample import MISSING, Sample, known_spo2
from ppg_sdk import SampleError
from ppg_sdk.arguments import as_acceleration, as_red, as_samples

_FIELDS = 8  # the value, red, x, y, z, the tick, the device's SpO2, and 1 if the sensor is off
_ROW_BYTES = 8 * _FIELDS
MOST_SAMPLES = LONGEST_PACKET // _ROW_BYTES


def packet(
    samples: object,
    red: object = None,
    acceleration_g: object = None,
    tick: float | None = None,
    spo2_percent: float | None = None,
    sensor_off: bool = False,
) -> bytes:
    """`tick` is the device's time or counter at the first sample. Raises SampleError."""
    values = as_samples(samples)
    if len(values) > MOST_SAMPLES:
        raise SampleError(f"a packet may hold {MOST_SAMPLES:,} samples, not {len(values):,}")
    rows = np.full((len(values), _FIELDS), np.nan, "<f8")
    rows[:, 0], rows[:, 7] = values, bool(sensor_off)
    if red is not None:
        rows[:, 1] = as_red(red, len(values))
    if acceleration_g is not None:
        rows[:, 2:5] = as_acceleration(acceleration_g, len(values))
    rows[:1, 5], rows[:, 6] = as_samples([tick, spo2_percent])
    return wrapped(Kind.SAMPLES, rows.tobytes())


def _sample(row: list[float]) -> Sample:
    value, red, x, y, z, tick, spo2_percent, off = row
    if math.isnan(value) and math.isnan(tick) and off != 1:
        return MISSING
    axes = None if math.isnan(x + y + z) else (x, y, z)
    return Sample(value, off == 1, known_spo2(spo2_percent), None, red, axes, tick)


class Fed:
    def __init__(self) -> None:
        self._unwrapper = Unwrapper()

    def feed(self, data: bytes) -> list[Sample]:
        samples: list[Sample] = []
        for kind, body in self._unwrapper.packets(data):
            if kind == Kind.SAMPLES and len(body) % _ROW_BYTES == 0:
                samples += map(_sample, np.frombuffer(body, "<f8").reshape(-1, _FIELDS).tolist())
        return samples


def _encode(sample: Sample, index: int, rate_hz: float) -> bytes:
    channels = sample.value, sample.red, sample.acceleration_g
    return packet(*channels, index, sample.spo2_percent, sample.sensor_off)


PROTOCOL = Protocol(
    name="samples",
    decoder=Fed,
    encode=_encode,
    lines=(),
    value_range=RAW_LIGHT_RANGE,
    has_checksum=True,
    samples_to_detect=1,
    bytes_to_detect=2 * LONGEST_PACKET,
)
