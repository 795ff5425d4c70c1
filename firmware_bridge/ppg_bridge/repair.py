"""Without a checksum, a damaged byte is a wild value or a false flag. Each lasts one sample."""

import math

from ppg_bridge.decoders.sample import MISSING, Sample

_WILD = 10  # times the usual change from one sample to the next


class Repair:
    """Holds back one sample, to see both its neighbours."""

    def __init__(self) -> None:
        self._before = self._held = MISSING
        self._started = False
        self._usual_change = math.nan

    def feed(self, samples: list[Sample]) -> list[Sample]:
        repaired = []
        for after in samples:
            if self._started:
                repaired.append(self._judge(after))
            self._held, self._started = after, True
        return repaired

    def _judge(self, after: Sample) -> Sample:
        before, sample = self._before, self._held
        if sample.sensor_off and not (before.sensor_off or after.sensor_off):
            return MISSING
        change = abs(sample.value - before.value)
        around = abs(after.value - before.value)
        # Beside a missing sample, `around` is NaN, and a wild change alone decides.
        if (
            change > _WILD * self._usual_change
            and not around > change / 3
            and not sample.sensor_off
        ):
            self._usual_change *= 1.1
            return MISSING
        if change > 0:
            usual = self._usual_change if self._usual_change > 0 else change
            self._usual_change = usual + 0.02 * (min(change, _WILD * usual) - usual)
        if sample is not MISSING:
            self._before = sample
        return sample
