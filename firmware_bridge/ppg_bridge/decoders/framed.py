"""The project's own protocol. docs/sensors.md gives the layout, and ppg_frame.c encodes it."""

import math
import re
import struct
from binascii import crc_hqx
from collections.abc import Sequence
from typing import Final

from ppg_bridge.decoders.protocol import RAW_LIGHT_RANGE, SKETCH_LINES, Protocol
from ppg_bridge.decoders.sample import MISSING, Sample

MOST_SAMPLES = 32

_MARK = b"\xa5\x5a"
_START = re.compile(re.escape(_MARK) + b"[\x01\x02]")
_HEADER = struct.Struct("<2sBBIIB")  # mark, version, flags, rate in millihertz, sequence, count
_CRC_BYTES, _CRC_SEED = 2, 0xFFFF
_SENSOR_OFF, _HAS_RED, _HAS_ACCELERATION = 0x01, 0x02, 0x04
_ROWS = {
    0: struct.Struct("<i"),
    _HAS_RED: struct.Struct("<2i"),
    _HAS_ACCELERATION: struct.Struct("<i3h"),
    _HAS_RED | _HAS_ACCELERATION: struct.Struct("<2i3h"),
}
_NO_ACCELERATION: Final = -32_768
_FASTEST_HZ: Final = 1000  # a frame that claims more must not make a loss fill memory
# A longer jump in the sequence may be a restart. It is only marked, with a run of missing samples
# that is long enough to be a gap, and the host's clock gives its true length.
_LONGEST_COUNTED_LOSS_S: Final = 20
_GAP_MARK_S: Final = 0.25


def _channels(version: int, flags: int) -> int:
    return flags & (_HAS_RED | _HAS_ACCELERATION) if version == 2 else 0


def _sample(row: tuple[int, ...], channels: int, off: bool) -> Sample:
    red = row[1] if channels & _HAS_RED else math.nan
    if channels & _HAS_ACCELERATION and row[-3] != _NO_ACCELERATION:
        x_mg, y_mg, z_mg = row[-3:]
        return Sample(row[0], off, None, None, red, (x_mg / 1000, y_mg / 1000, z_mg / 1000))
    return Sample(row[0], off, None, None, red)


class Framed:
    def __init__(self) -> None:
        self._unread = b""
        self._next_sequence: int | None = None
        self.rate_hz: float | None = None
        """What the sensor says that it sends."""

    def feed(self, data: bytes) -> list[Sample]:
        data = self._unread + data
        samples: list[Sample] = []
        at = 0
        while (found := _START.search(data, at)) and len(data) >= found.start() + _HEADER.size:
            start = found.start()
            _, version, flags, rate_mhz, sequence, count = _HEADER.unpack_from(data, start)
            channels, body = _channels(version, flags), start + _HEADER.size
            end = body + _ROWS[channels].size * count + _CRC_BYTES
            plausible = 0 < count <= MOST_SAMPLES
            if plausible and end > len(data):
                break  # the rest of the frame is still to come
            # A CRC that follows its data, high byte first, leaves no remainder.
            if plausible and crc_hqx(data[start:end], _CRC_SEED) == 0:
                self.rate_hz = rate_mhz / 1000
                samples += [MISSING] * self._lost_before(sequence, rate_mhz / 1000)
                self._next_sequence = sequence + count
                for row in _ROWS[channels].iter_unpack(data[body : end - _CRC_BYTES]):
                    samples.append(_sample(row, channels, bool(flags & _SENSOR_OFF)))
                at = end
            else:
                at = start + 1
        # With no start in sight, the last bytes may yet be the beginning of one.
        self._unread = data[found.start() if found else max(at, len(data) - len(_MARK)) :]
        return samples

    def _lost_before(self, sequence: int, rate_hz: float) -> int:
        lost = 0 if self._next_sequence is None else (sequence - self._next_sequence) % 2**32
        rate_hz = min(rate_hz, _FASTEST_HZ)
        if lost > _LONGEST_COUNTED_LOSS_S * rate_hz:
            return round(_GAP_MARK_S * rate_hz)
        return lost


def _row(sample: Sample, channels: int) -> bytes:
    numbers = [int(sample.value), int(sample.red)] if channels & _HAS_RED else [int(sample.value)]
    if sample.acceleration_g:
        numbers += [round(1000 * each) for each in sample.acceleration_g]
    elif channels & _HAS_ACCELERATION:
        numbers += [_NO_ACCELERATION] * 3
    return _ROWS[channels].pack(*numbers)


def encode(samples: Sequence[Sample], sequence: int, rate_hz: float) -> bytes:
    """One frame: of version 1 if it has a single channel, so that any host can read it."""
    channels = 0 if math.isnan(samples[0].red) else _HAS_RED
    if any(sample.acceleration_g for sample in samples):
        channels |= _HAS_ACCELERATION
    version, flags = 2 if channels else 1, channels | samples[0].sensor_off
    body = _HEADER.pack(
        _MARK, version, flags, round(1000 * rate_hz), sequence % 2**32, len(samples)
    )
    body += b"".join(_row(sample, channels) for sample in samples)
    return body + crc_hqx(body, _CRC_SEED).to_bytes(_CRC_BYTES, "big")


PROTOCOL = Protocol(
    name="framed",
    decoder=Framed,
    encode=lambda sample, index, rate_hz: encode([sample], index, rate_hz),
    lines=SKETCH_LINES,
    value_range=RAW_LIGHT_RANGE,
    has_checksum=True,
    counts_losses=True,
)
