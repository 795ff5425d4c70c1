"""Drops the samples that a damaged byte has spoilt, for protocols with no checksum.

Such a byte gives a wild value or a false sensor-off flag. Either lasts for just one sample.
"""

import math
from typing import Final

from ppg_bridge.decoders.sample import MISSING, Sample

_WILD_RATIO: Final = 10  # a change this many times the usual one is too steep for a pulse
_STEP_RATIO: Final = 3  # it is a true step if the next sample stays over a third as far away
_FOLLOWING_SHARE: Final = 0.02  # the usual change is a running mean over about 50 samples
_GROWTH_PER_DROP: Final = 1.1  # so a signal that has truly grown is soon let through


class Repair:
    """Holds back one sample, to compare it with both its neighbours."""

    def __init__(self) -> None:
        self._last_good = MISSING
        self._held: Sample | None = None
        self._usual_change = math.nan

    def feed(self, samples: list[Sample]) -> list[Sample]:
        repaired = []
        for following in samples:
            if self._held is not None:
                repaired.append(self._checked(self._held, following))
            self._held = following
        return repaired

    def _checked(self, sample: Sample, following: Sample) -> Sample:
        """The sample, or MISSING if it is damaged."""
        before = self._last_good
        if sample.sensor_off and not (before.sensor_off or following.sensor_off):
            return MISSING
        change = abs(sample.value - before.value)
        is_wild = change > _WILD_RATIO * self._usual_change
        # This is false if the following sample is missing, and then a wild change alone decides.
        is_step = abs(following.value - before.value) > change / _STEP_RATIO
        if is_wild and not is_step and not sample.sensor_off:
            self._usual_change *= _GROWTH_PER_DROP
            return MISSING
        if change > 0:
            usual = self._usual_change if self._usual_change > 0 else change
            capped = min(change, _WILD_RATIO * usual)
            self._usual_change = usual + _FOLLOWING_SHARE * (capped - usual)
        if sample is not MISSING:
            self._last_good = sample
        return sample
