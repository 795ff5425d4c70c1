"""Simulated breathing."""

import numpy as np

from ppg_signals.arrays import Floats

_LEAD_S = 20  # breaths reach this far past both ends, so every beat has a phase


class Breathing:
    """Breaths at about `rate_bpm`; `unevenness` is the relative scatter of length and depth."""

    def __init__(
        self, duration_s: float, rate_bpm: float, rng: np.random.Generator, unevenness: float = 0.05
    ) -> None:
        count = int((duration_s + 3 * _LEAD_S) * rate_bpm / 60 * 1.5) + 3
        scatter = rng.normal(0, unevenness, count)
        self.times_s: Floats = np.cumsum(60 / rate_bpm * np.exp(scatter)) - _LEAD_S * (
            1 + rng.random()
        )
        self._depths = np.exp(0.7 * scatter + rng.normal(0, unevenness, count))
        self._overtone = rng.uniform(0, 0.45)
        self._overtone_phase = rng.uniform(0, 2 * np.pi)

    def wave(self, times_s: Floats, lag: float = 0.0) -> Floats:
        """The effect of breathing, of about unit size, `lag` breaths late."""
        phase = 2 * np.pi * (np.interp(times_s, self.times_s, np.arange(len(self.times_s))) - lag)
        shape = np.sin(phase) + self._overtone * np.sin(2 * phase + self._overtone_phase)
        return np.asarray(shape * np.interp(times_s, self.times_s, self._depths))
