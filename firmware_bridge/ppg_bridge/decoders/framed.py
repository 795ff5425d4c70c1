"""The project's own protocol. docs/sensors.md gives the layout, and ppg_frame.c encodes it."""

import struct
from binascii import crc_hqx
from collections.abc import Sequence

from ppg_bridge.decoders.protocol import RAW_LIGHT_RANGE, SKETCH_LINES, Protocol
from ppg_bridge.decoders.sample import MISSING, Sample

VERSION = 1
MOST_SAMPLES = 32

_START = bytes([0xA5, 0x5A, VERSION])
_HEADER = struct.Struct("<3sBIIB")  # start, flags, rate in millihertz, sequence, count
_SAMPLE_BYTES, _CRC_BYTES = 4, 2
_CRC_SEED = 0xFFFF
_SENSOR_OFF = 0x01
_FASTEST_HZ = 1000  # a frame that claims more must not make a loss fill memory
# A longer jump in the sequence may be a restart. It is only marked, with a run of missing samples
# that is long enough to be a gap, and the host's clock gives its true length.
_LONGEST_COUNTED_LOSS_S = 2
_GAP_MARK_S = 0.25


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
        while (start := data.find(_START, at)) >= 0 and len(data) >= start + _HEADER.size:
            count = data[start + _HEADER.size - 1]
            end = start + _HEADER.size + _SAMPLE_BYTES * count + _CRC_BYTES
            plausible = 0 < count <= MOST_SAMPLES
            if plausible and end > len(data):
                break  # the rest of the frame is still to come
            # A CRC that follows its data, high byte first, leaves no remainder.
            if plausible and crc_hqx(data[start:end], _CRC_SEED) == 0:
                samples += self._accept(data[start:end])
                at = end
            else:
                at = start + 1
        if start < 0:  # the last bytes may yet be the beginning of _START
            start = max(at, len(data) - len(_START) + 1)
        self._unread = data[start:]
        return samples

    def _accept(self, frame: bytes) -> list[Sample]:
        _, flags, rate_mhz, sequence, count = _HEADER.unpack_from(frame)
        self.rate_hz = rate_mhz / 1000
        lost = 0 if self._next_sequence is None else (sequence - self._next_sequence) % 2**32
        self._next_sequence = sequence + count
        rate_hz = min(self.rate_hz, _FASTEST_HZ)
        if lost > _LONGEST_COUNTED_LOSS_S * rate_hz:
            lost = round(_GAP_MARK_S * rate_hz)
        values = struct.unpack_from(f"<{count}i", frame, _HEADER.size)
        return [MISSING] * lost + [Sample(value, bool(flags & _SENSOR_OFF)) for value in values]


def encode(values: Sequence[int], sequence: int, rate_hz: float, sensor_off: bool = False) -> bytes:
    header = _HEADER.pack(_START, sensor_off, round(1000 * rate_hz), sequence % 2**32, len(values))
    body = header + struct.pack(f"<{len(values)}i", *values)
    return body + crc_hqx(body, _CRC_SEED).to_bytes(_CRC_BYTES, "big")


def _encode_one(sample: Sample, index: int, rate_hz: float) -> bytes:
    return encode([int(sample.value)], index, rate_hz, sample.sensor_off)


PROTOCOL = Protocol(
    name="framed",
    decoder=Framed,
    encode=_encode_one,
    lines=SKETCH_LINES,
    value_range=RAW_LIGHT_RANGE,
    has_checksum=True,
)
