"""The bytes of Polar's measurement service: its commands, replies and frames."""

import math
import struct
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ppg_signals.arrays import Floats

PPG, ACCELERATION = 1, 2
LIST_SETTINGS, START, STOP = 1, 2, 3
RATE, BITS, RANGE, CHANNELS, SCALE = 0, 1, 2, 4, 5

_SETTING_TYPES = {RATE: "H", BITS: "H", RANGE: "H", CHANNELS: "B", SCALE: "f"}
_REPLY = 0xF0
_HEADER = struct.Struct("<BQB")  # the measurement, the time of the last sample, and the format
_COMPRESSED = 0x80
_SHAPES = {  # by measurement and format: the channels, and the bytes of each
    (PPG, 0x00): (4, 3),
    (PPG, 0x80): (4, 3),
    (ACCELERATION, 0x00): (3, 1),
    (ACCELERATION, 0x01): (3, 2),
    (ACCELERATION, 0x02): (3, 3),
    (ACCELERATION, 0x80): (3, 2),
    (ACCELERATION, 0x81): (3, 2),
}
_MOST_ROWS = 2000  # a frame of 232 bytes holds fewer


class Reply(NamedTuple):
    operation: int
    measurement: int
    status: int
    has_more: bool
    settings: dict[int, tuple[float, ...]]


class Frame(NamedTuple):
    measurement: int
    time_ns: int
    format: int
    rows: Floats

    def in_g(self, scale: float) -> Floats:
        if not self.format & _COMPRESSED:
            return self.rows / 1000
        return self.rows * (scale if self.format == _COMPRESSED and scale != 1 else scale / 1000)


def command(operation: int, measurement: int, settings: Mapping[int, float] | None = None) -> bytes:
    chosen = sorted((settings or {}).items())
    packed = [struct.pack(f"<BB{_SETTING_TYPES[key]}", key, 1, value) for key, value in chosen]
    return bytes([operation, measurement]) + b"".join(packed)


def parse_reply(packet: bytes) -> Reply | None:
    if len(packet) < 4 or packet[0] != _REPLY:
        return None
    settings, at = {}, 5
    while at + 2 <= len(packet) and packet[at] in _SETTING_TYPES:
        values = struct.Struct(f"<{packet[at + 1]}{_SETTING_TYPES[packet[at]]}")
        if at + 2 + values.size > len(packet):
            break
        settings[packet[at]] = values.unpack_from(packet, at + 2)
        at += 2 + values.size
    return Reply(packet[1], packet[2], packet[3], any(packet[4:5]), settings)


def acceleration_scale(packet: bytes) -> float | None:
    reply = parse_reply(packet)
    if reply is None or reply.measurement != ACCELERATION or not reply.settings.get(SCALE):
        return None
    scale = reply.settings[SCALE][0]
    return scale if math.isfinite(scale) else None


def _signed(data: bytes, bits: int, count: int) -> Floats:
    """`count` numbers of that many bits each, packed lowest bit first."""
    if bits == 0:
        return np.zeros(count)
    digits = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")[: bits * count]
    weights = 2.0 ** np.arange(bits)
    weights[-1] *= -1
    return np.asarray(digits.reshape(count, bits) @ weights)


def _decompressed(body: bytes, channels: int, size: int) -> Floats | None:
    """One whole sample, then blocks of differences: each a width, a count, and those numbers."""
    at, rows = channels * size, 1
    parts = [_signed(body[:at], 8 * size, channels)]
    while at + 2 <= len(body):
        bits, count = body[at], body[at + 1]
        end, rows = at + 2 + math.ceil(bits * count * channels / 8), rows + count
        if bits > 32 or end > len(body) or rows > _MOST_ROWS:
            return None
        parts.append(_signed(body[at + 2 : end], bits, count * channels))
        at = end
    return np.concatenate(parts).reshape(-1, channels).cumsum(axis=0)


def parse(packet: bytes) -> Frame | None:
    """None for one that is cut short, or of another kind."""
    if len(packet) < _HEADER.size:
        return None
    measurement, time_ns, form = _HEADER.unpack_from(packet)
    measurement, body = measurement & 0x3F, packet[_HEADER.size :]
    if (shape := _SHAPES.get((measurement, form))) is None or len(body) < math.prod(shape):
        return None
    channels, size = shape
    rows = None
    if form & _COMPRESSED:
        rows = _decompressed(body, channels, size)
    elif len(body) % (channels * size) == 0:
        rows = _signed(body, 8 * size, len(body) // size).reshape(-1, channels)
    return None if rows is None else Frame(measurement, time_ns, form, rows)
