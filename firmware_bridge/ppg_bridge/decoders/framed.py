"""The project's own protocol. docs/sensors.md gives the layout, and ppg_frame.c encodes it."""

import struct
from binascii import crc_hqx
from collections.abc import Sequence

from ppg_bridge.decoders.sample import MISSING, Sample

VERSION = 1
MOST_SAMPLES = 32

_START = bytes([0xA5, 0x5A, VERSION])
_HEADER = struct.Struct("<3sBIIB")  # start, flags, rate in millihertz, sequence, count
_SENSOR_OFF = 0x01
_LONGEST_LOSS_S = 2  # a longer one, or a restart, is a gap whose length the host's clock gives


class Framed:
    def __init__(self) -> None:
        self._unread = b""
        self._expected: int | None = None
        self.rate_hz: float | None = None
        """What the sensor says that it sends."""

    def feed(self, data: bytes) -> list[Sample]:
        data, samples, at = self._unread + data, [], 0
        while (start := data.find(_START, at)) >= 0 and len(data) >= start + _HEADER.size:
            count = data[start + _HEADER.size - 1]
            end = start + _HEADER.size + 4 * count + 2
            if 0 < count <= MOST_SAMPLES and end > len(data):
                break
            # A CRC that follows its data, high byte first, leaves no remainder.
            if 0 < count <= MOST_SAMPLES and crc_hqx(data[start:end], 0xFFFF) == 0:
                samples += self._accept(data[start:end])
                at = end
            else:
                at = start + 1
        self._unread = data[start if start >= 0 else max(at, len(data) - len(_START) + 1) :]
        return samples

    def _accept(self, frame: bytes) -> list[Sample]:
        _, flags, rate_mhz, sequence, count = _HEADER.unpack_from(frame)
        self.rate_hz = rate_mhz / 1000
        lost = 0 if self._expected is None else (sequence - self._expected) % 2**32
        self._expected = sequence + count
        if lost > _LONGEST_LOSS_S * min(self.rate_hz, 1000):
            lost = round(min(self.rate_hz, 1000) / 4)
        values = struct.unpack_from(f"<{count}i", frame, _HEADER.size)
        return [MISSING] * lost + [Sample(value, bool(flags & _SENSOR_OFF)) for value in values]


def encode(values: Sequence[int], sequence: int, rate_hz: float, sensor_off: bool = False) -> bytes:
    header = _HEADER.pack(_START, sensor_off, round(1000 * rate_hz), sequence % 2**32, len(values))
    body = header + struct.pack(f"<{len(values)}i", *values)
    return body + crc_hqx(body, 0xFFFF).to_bytes(2, "big")
