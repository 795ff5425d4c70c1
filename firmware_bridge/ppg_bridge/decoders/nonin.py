"""Nonin's data formats 2 and 7: five bytes a frame, and 25 frames a packet.

No byte marks a frame, and one random place in 512 passes the checksum. So after any damage, a
frame counts only if the next one passes too.
"""

from ppg_bridge.decoders.sample import MISSING, Sample, device_sample, lost_frames

_FRAME_BYTES = 5
_PACKET_FRAMES = 25
_FIRST_FRAME, _OFF = 0x01, 0x48  # status bits; off is a sensor alarm or a disconnected sensor


class NoninFormat7:
    def __init__(self) -> None:
        self._unread = b""
        self._skipped = _FRAME_BYTES  # since the last frame
        self._place: int | None = None  # in the packet; None until one has begun
        self._extras = [0, 0, 0]  # of a packet's first frames: rate high, rate low, SpO2
        self._numbers = 0, 0

    @staticmethod
    def unpack(frame: bytes) -> tuple[int, int]:
        """The status, whose top bit is set in a true frame, and the wave."""
        return frame[0], frame[1] << 8 | frame[2]

    def _is_frame(self, frame: bytes) -> bool:
        return sum(frame[:4]) & 0xFF == frame[4] and self.unpack(frame)[0] >= 0x80

    def feed(self, data: bytes) -> list[Sample]:
        data, samples, at = self._unread + data, [], 0
        while len(data) - at >= _FRAME_BYTES * (2 if self._skipped else 1):
            frame, after = data[at : at + 5], data[at + 5 : at + 10]
            if self._is_frame(frame) and (not self._skipped or self._is_frame(after)):
                samples += self._accept(frame)
                self._skipped, at = 0, at + _FRAME_BYTES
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
            if status & _FIRST_FRAME:  # which shows frames that vanished whole
                short = -self._place % _PACKET_FRAMES
                lost += [MISSING] * (short if short < _PACKET_FRAMES - 2 or self._place < 3 else 0)
        if status & _FIRST_FRAME:
            self._place, self._extras = 0, []
        if self._place is None:
            return []
        if self._place == len(self._extras) < 3:
            self._extras.append(frame[3])
            if self._place == 2:
                high, low, spo2 = self._extras
                self._numbers = spo2, (high & 3) << 7 | low & 0x7F
        return [*lost, device_sample(wave, bool(status & _OFF), *self._numbers)]


class NoninFormat2(NoninFormat7):
    @staticmethod
    def unpack(frame: bytes) -> tuple[int, int]:
        return frame[1] if frame[0] == 1 else 0, frame[2]


def _status_and_extra(sample: Sample, index: int) -> tuple[int, int]:
    rate, place = int(sample.pulse_rate_bpm or 511), index % _PACKET_FRAMES
    extras = rate >> 7, rate & 0x7F, int(sample.spo2_percent or 127)
    return 0x80 | 0x08 * sample.sensor_off | (place == 0), extras[place] if place < 3 else 0


def encode_2(sample: Sample, index: int) -> bytes:
    status, extra = _status_and_extra(sample, index)
    body = 1, status, int(sample.value), extra
    return bytes([*body, sum(body) & 0xFF])


def encode_7(sample: Sample, index: int) -> bytes:
    status, extra = _status_and_extra(sample, index)
    body = status, *divmod(int(sample.value), 256), extra
    return bytes([*body, sum(body) & 0xFF])
