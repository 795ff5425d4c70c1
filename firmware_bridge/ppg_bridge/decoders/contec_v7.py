"""Contec's protocol V7.0. The device is silent until asked, and stops unless it is asked again."""

import re
from typing import ClassVar, Final

from ppg_bridge.decoders.marked import MarkedDecoder
from ppg_bridge.decoders.protocol import Commands, LineSettings, Protocol
from ppg_bridge.decoders.sample import Sample, device_sample

START = bytes.fromhex("7d81a1808080808080")
"""It also serves as the key press that some sketches and older oximeters wait for. No known device
takes it for anything else."""
KEEP_ALIVE = bytes.fromhex("7d81af808080808080")
STOP = bytes.fromhex("7d81a2808080808080")

_LIVE: Final = 0x01  # the type of frame that holds a sample
_SENSOR_OFF: Final = 0x80
_TYPES_BY_LENGTH = {
    9: b"\x01\x04\x05\x11\x15",
    8: b"\x07\x08\x0f\x12",
    6: b"\x09",
    4: b"\x0a\x0b",
    3: b"\x0d\x0e\x10",
    2: b"\x0c",
}
_FRAME = re.compile(
    b"|".join(rb"[%b][\x80-\xff]{%d}" % (types, n - 1) for n, types in _TYPES_BY_LENGTH.items())
)


def _data_byte(frame: bytes, place: int) -> int:
    """The second byte carries the true top bit of each byte after it."""
    return (frame[2 + place] & 0x7F) | (((frame[1] >> place) & 1) << 7)


class ContecV7(MarkedDecoder):
    frame: ClassVar[re.Pattern[bytes]] = _FRAME
    frame_bytes: ClassVar[int] = 9

    def parse(self, frame: bytes) -> Sample | None:
        if frame[0] != _LIVE:
            return None
        flags, wave = _data_byte(frame, 0), _data_byte(frame, 1)
        rate, spo2 = _data_byte(frame, 3), _data_byte(frame, 4)
        return device_sample(wave & 0x7F, bool(flags & _SENSOR_OFF), spo2, rate)


def encode(sample: Sample, index: int, rate_hz: float) -> bytes:
    rate, spo2 = int(sample.pulse_rate_bpm or 255), int(sample.spo2_percent or 127)
    flags = 0x06 | (_SENSOR_OFF if sample.sensor_off else 0)
    data = [flags, int(sample.value), 0x10, rate, spo2, 0xFF, 0xFF]
    top_bits = sum((byte >> 7) << i for i, byte in enumerate(data))
    return bytes([_LIVE, *(byte | 0x80 for byte in (top_bits, *data))])


PROTOCOL = Protocol(
    name="contec-v7",
    decoder=ContecV7,
    encode=encode,
    lines=(LineSettings(115_200), LineSettings(19_200)),
    value_range=(0, 127),
    rate_hz=60,
    commands=Commands(start=START, keep_alive=KEEP_ALIVE, keep_alive_every_s=4, stop=STOP),
    sends_for_s=30,
)
