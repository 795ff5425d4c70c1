"""Contec's legacy protocol and BerryMed's BCI. Only the rate tells their frames apart."""

import math
import re

from ppg_bridge.decoders.marked import MarkedDecoder
from ppg_bridge.decoders.sample import Sample, device_sample


class ContecLegacy(MarkedDecoder):
    frame, frame_bytes = re.compile(rb"[\x80-\xff][\x00-\x7f]{4}"), 5
    off_flags = 0x10  # finger out, or a search that has lasted too long: accounts differ

    def parse(self, frame: bytes) -> Sample:
        flags, wave, more_flags, rate, spo2 = frame
        off = bool(flags & self.off_flags or more_flags & 0x10)
        return device_sample(wave, off, spo2, (more_flags & 0x40) << 1 | rate)


class BerryMed(ContecLegacy):
    off_flags = 0x30  # no signal, or the probe is unplugged

    def parse(self, frame: bytes) -> Sample:
        sample = super().parse(frame)
        return sample if sample.value else sample._replace(value=math.nan)


def encode(sample: Sample, index: int) -> bytes:
    rate, spo2 = int(sample.pulse_rate_bpm or 255), int(sample.spo2_percent or 127)
    flags = rate >> 1 & 0x40 | 0x10 * sample.sensor_off
    return bytes([0x86, int(sample.value), flags, rate & 0x7F, spo2])
