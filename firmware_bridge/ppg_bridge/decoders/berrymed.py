"""BerryMed's BCI protocol. Its frames are those of Contec's older oximeters, at another rate."""

import math
from typing import ClassVar

from ppg_bridge.decoders import contec_legacy
from ppg_bridge.decoders.protocol import LineSettings, Protocol
from ppg_bridge.decoders.sample import Sample


class BerryMed(contec_legacy.ContecLegacy):
    off_flags: ClassVar[int] = 0x30  # no signal, or the probe is unplugged

    def parse(self, frame: bytes) -> Sample:
        sample = super().parse(frame)
        if sample.value == 0:  # the device's mark for an invalid sample
            sample.value = math.nan
        return sample


PROTOCOL = Protocol(
    name="berrymed",
    decoder=BerryMed,
    encode=contec_legacy.encode,
    lines=(LineSettings(115_200),),
    value_range=(1, 100),
    rate_hz=100,
    look_alikes=("contec-legacy",),
)
