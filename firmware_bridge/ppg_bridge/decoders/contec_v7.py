"""Contec's protocol V7.0. The device is silent until asked, and stops unless it is reminded."""

import re

from ppg_bridge.decoders.marked import MarkedDecoder
from ppg_bridge.decoders.sample import Sample, device_sample

START = bytes.fromhex("7d81a1808080808080")
KEEP_ALIVE = bytes.fromhex("7d81af808080808080")
STOP = bytes.fromhex("7d81a2808080808080")

_LIVE = 0x01
_TYPES_BY_LENGTH = {
    9: b"\x01\x04\x05\x11\x15",
    8: b"\x07\x08\x0f\x12",
    6: b"\x09",
    4: b"\x0a\x0b",
    3: b"\x0d\x0e\x10",
    2: b"\x0c",
}


class ContecV7(MarkedDecoder):
    frame_bytes = 9
    frame = re.compile(
        b"|".join(rb"[%b][\x80-\xff]{%d}" % (types, n - 1) for n, types in _TYPES_BY_LENGTH.items())
    )

    def parse(self, frame: bytes) -> Sample | None:
        if frame[0] != _LIVE:
            return None
        # The second byte carries the true top bit of each byte after it.
        flags, wave, _, rate, spo2 = (
            frame[2 + i] & 0x7F | (frame[1] >> i & 1) << 7 for i in range(5)
        )
        return device_sample(wave & 0x7F, bool(flags & 0x80), spo2, rate)


def encode(sample: Sample, index: int) -> bytes:
    rate, spo2 = int(sample.pulse_rate_bpm or 255), int(sample.spo2_percent or 127)
    data = [0x06 | 0x80 * sample.sensor_off, int(sample.value), 0x10, rate, spo2, 0xFF, 0xFF]
    top_bits = sum((byte >> 7) << i for i, byte in enumerate(data))
    return bytes([_LIVE, *(byte | 0x80 for byte in (top_bits, *data))])
