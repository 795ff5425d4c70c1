"""The five-byte frames of Contec's older oximeters."""

import re
from typing import ClassVar, Final

from ppg_bridge.decoders import contec_v7
from ppg_bridge.decoders.marked import MarkedDecoder
from ppg_bridge.decoders.protocol import Commands, LineSettings, Protocol
from ppg_bridge.decoders.sample import Sample, device_sample

# In the third byte:
_PROBE_ERROR: Final = 0x10
_RATE_TOP_BIT: Final = 0x40


class ContecLegacy(MarkedDecoder):
    frame: ClassVar[re.Pattern[bytes]] = re.compile(rb"[\x80-\xff][\x00-\x7f]{4}")
    frame_bytes: ClassVar[int] = 5
    # Sources differ: the finger is out, or the search has lasted too long.
    off_flags: ClassVar[int] = 0x10

    def parse(self, frame: bytes) -> Sample:
        flags, wave, more_flags, rate, spo2 = frame[0], frame[1], frame[2], frame[3], frame[4]
        off = bool(flags & self.off_flags or more_flags & _PROBE_ERROR)
        if more_flags & _RATE_TOP_BIT:
            rate += 128
        return device_sample(wave, off, spo2, rate)


def encode(sample: Sample, index: int, rate_hz: float) -> bytes:
    rate, spo2 = int(sample.pulse_rate_bpm or 255), int(sample.spo2_percent or 127)
    more_flags = (_RATE_TOP_BIT if rate & 0x80 else 0) | (_PROBE_ERROR if sample.sensor_off else 0)
    return bytes([0x86, int(sample.value), more_flags, rate & 0x7F, spo2])


PROTOCOL = Protocol(
    name="contec-legacy",
    decoder=ContecLegacy,
    encode=encode,
    lines=(LineSettings(19_200, "O"),),
    value_range=(0, 127),
    rate_hz=60,
    commands=Commands(start=contec_v7.START),
    look_alikes=("berrymed",),
)
