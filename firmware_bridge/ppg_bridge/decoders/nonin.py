"""Nonin's data formats 2 and 7: five bytes a frame, and 25 frames a packet.

No byte marks the start of a frame, and random bytes pass for one once in 512 tries. So after any
damage, a frame counts only if the next one passes too.
"""

from dataclasses import replace
from typing import Final

from ppg_bridge.decoders.protocol import LineSettings, Protocol
from ppg_bridge.decoders.sample import MISSING, Sample, device_sample, lost_frames

_FRAME_BYTES: Final = 5
_PACKET_FRAMES: Final = 25
_NUMBER_FRAMES: Final = (
    3  # a packet's first frames carry the pulse rate's two halves, then the SpO2
)
_MOST_OVERCOUNTED: Final = 2  # stray bytes can be counted as this many frames that were never sent

# The status byte:
_ALWAYS_SET: Final = 0x80
_DISCONNECTED: Final = 0x40
_SENSOR_ALARM: Final = 0x08
_FIRST_FRAME: Final = 0x01


class NoninFormat7:
    def __init__(self) -> None:
        self._unread = b""
        self._skipped = _FRAME_BYTES  # bytes since the last frame; the start counts as damage
        self._place: int | None = None  # of the last frame in its packet; None until one begins
        self._number_bytes: list[int] = []
        self._spo2_percent = self._pulse_rate_bpm = 0

    def unpack(self, frame: bytes) -> tuple[int, int]:
        """The status byte and the wave."""
        return frame[0], (frame[1] << 8) | frame[2]

    def _is_frame(self, frame: bytes) -> bool:
        checksum = (frame[0] + frame[1] + frame[2] + frame[3]) & 0xFF
        return checksum == frame[4] and bool(self.unpack(frame)[0] & _ALWAYS_SET)

    def feed(self, data: bytes) -> list[Sample]:
        data = self._unread + data
        samples: list[Sample] = []
        at = 0
        while len(data) - at >= _FRAME_BYTES * (2 if self._skipped else 1):
            end = at + _FRAME_BYTES
            frame, following = data[at:end], data[end : end + _FRAME_BYTES]
            if self._is_frame(frame) and (not self._skipped or self._is_frame(following)):
                samples += self._accept(frame)
                self._skipped, at = 0, end
            else:
                self._skipped, at = self._skipped + 1, at + 1
        self._unread = data[at:]
        return samples

    def _accept(self, frame: bytes) -> list[Sample]:
        status, wave = self.unpack(frame)
        lost: list[Sample] = []
        if self._place is not None:
            lost = lost_frames(self._skipped, _FRAME_BYTES)
            self._place += 1 + len(lost)
            if status & _FIRST_FRAME:
                lost += [MISSING] * _vanished_frames(self._place)
        if status & _FIRST_FRAME:
            self._place, self._number_bytes = 0, []
        if self._place is None:
            return []
        if self._place < _NUMBER_FRAMES and self._place == len(self._number_bytes):
            self._number_bytes.append(frame[3])
            if len(self._number_bytes) == _NUMBER_FRAMES:
                high, low, self._spo2_percent = self._number_bytes
                self._pulse_rate_bpm = ((high & 0x03) << 7) | (low & 0x7F)
        off = bool(status & (_DISCONNECTED | _SENSOR_ALARM))
        return [*lost, device_sample(wave, off, self._spo2_percent, self._pulse_rate_bpm)]


class NoninFormat2(NoninFormat7):
    def unpack(self, frame: bytes) -> tuple[int, int]:
        """A frame starts with 1. Anything else gets a status that no true frame has."""
        status = frame[1] if frame[0] == 1 else 0
        return status, frame[2]


def _vanished_frames(counted: int) -> int:
    """How many frames left no byte behind, if a packet ended after `counted` of them."""
    if counted > _PACKET_FRAMES and counted % _PACKET_FRAMES <= _MOST_OVERCOUNTED:
        return 0
    return -counted % _PACKET_FRAMES


def _status_and_number(sample: Sample, index: int) -> tuple[int, int]:
    place = index % _PACKET_FRAMES
    status = _ALWAYS_SET
    if sample.sensor_off:
        status |= _SENSOR_ALARM
    if place == 0:
        status |= _FIRST_FRAME
    rate = int(sample.pulse_rate_bpm or 511)
    numbers = rate >> 7, rate & 0x7F, int(sample.spo2_percent or 127)
    return status, numbers[place] if place < _NUMBER_FRAMES else 0


def _with_checksum(*body: int) -> bytes:
    return bytes([*body, sum(body) & 0xFF])


def _encode_2(sample: Sample, index: int, rate_hz: float) -> bytes:
    status, number = _status_and_number(sample, index)
    return _with_checksum(1, status, int(sample.value), number)


def _encode_7(sample: Sample, index: int, rate_hz: float) -> bytes:
    status, number = _status_and_number(sample, index)
    return _with_checksum(status, *divmod(int(sample.value), 256), number)


FORMAT_2 = Protocol(
    name="nonin-2",
    decoder=NoninFormat2,
    encode=_encode_2,
    lines=(LineSettings(9600),),
    value_range=(0, 254),
    rate_hz=75,
    has_checksum=True,
)
FORMAT_7 = replace(
    FORMAT_2, name="nonin-7", decoder=NoninFormat7, encode=_encode_7, value_range=(0, 65_535)
)
