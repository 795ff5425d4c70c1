"""Whole seconds of samples through the C core, acquired and replayed as `Stream` does it."""

import numpy as np

from ppg_sdk import frontend
from ppg_sdk.network import pooling_weights
from ppg_signals.arrays import Floats


class Analysis:
    def __init__(self, samples: Floats, rate_hz: float, duration_s: int, sign: int = 0) -> None:
        """A `sign` of 1 or -1 forces the polarity."""
        self.core = core = frontend.Core(rate_hz)
        self.frames = np.zeros((duration_s, *core.frames.shape), np.float32)
        self.gaps = np.zeros(duration_s, bool)
        found: list[tuple[float, int]] = []
        frames, samples = core.frames, np.ascontiguousarray(samples)
        for time_s in frontend.analyse_recording(core, samples, duration_s, sign):
            second = time_s - 1
            self.frames[second], self.gaps[second] = frames, core.step_has_gap
            found += [(beat_s, second) for beat_s, _, _ in core.beats]
        self.sign = core.sign
        self.found_s, self.reported_in_s = np.array(found).reshape(-1, 2).T

    def inputs(self, usable: int) -> list[np.ndarray]:
        """The student's arguments, with the heads reading the seconds set in `usable`."""
        self.core.summarize(usable)
        frames = self.frames.reshape(1, -1, frontend.FRAME_CHANNELS)
        spectra = self.core.breathing[None].copy()
        return [frames, pooling_weights(usable)[None], self.core.features.copy(), spectra]
