"""Puts a missing sample in the place of each that the device's own time or counter shows lost."""

import numpy as np

from ppg_bridge.decoders.sample import MISSING, Sample
from ppg_signals.ticks import RESTART, Cadence, Losses

# After a longer jump, or a restart, a gap is only marked, and the host's clock gives its length.
_LONGEST_COUNTED_LOSS_S = 20
_GAP_MARK_S = 0.25


class LossFiller:
    """Holds back one sample, whose tick shows whether the one before it was damaged."""

    def __init__(self, cadence: Cadence, rate_hz: float) -> None:
        self._losses = Losses(cadence, _LONGEST_COUNTED_LOSS_S * rate_hz)
        self._gap_mark = round(_GAP_MARK_S * rate_hz)
        self._held: list[Sample] = []

    def feed(self, samples: list[Sample]) -> list[Sample]:
        if not samples:
            return []
        samples, self._held = self._held + samples[:-1], samples[-1:]
        lost = self._losses.before(np.array([each.tick for each in samples]), self._held[0].tick)
        for place in np.flatnonzero(lost)[::-1]:
            count = self._gap_mark if lost[place] == RESTART else lost[place]
            samples[place:place] = [MISSING] * count
        return samples
