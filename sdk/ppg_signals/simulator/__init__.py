"""Ready-made simulated recordings, for demos, tests and benchmarks."""

from typing import Literal

import numpy as np

from ppg_signals.arrays import Floats
from ppg_signals.simulator import rhythms
from ppg_signals.simulator.breathing import Breathing
from ppg_signals.simulator.pulse import Body, render


def simulate(
    rhythm: Literal["sinus", "af", "no_finger"],
    duration_s: float,
    sample_rate_hz: float,
    *,
    heart_rate_bpm: float = 72,
    respiratory_rate_bpm: float = 15,
    body: Body | None = None,
    seed: int = 0,
) -> Floats:
    """An upright pulse of about unit height with a little sensor noise, or that noise alone."""
    rng = np.random.default_rng(seed)
    times_s = np.arange(round(duration_s * sample_rate_hz)) / sample_rate_hz
    hiss = rng.normal(0, 0.005, len(times_s))
    if rhythm == "no_finger":
        return hiss
    scene_rng = np.random.default_rng([seed, 1])  # the same heart at every sample rate
    breathing = Breathing(duration_s, respiratory_rate_bpm, scene_rng)
    if rhythm == "af":
        beats = rhythms.fibrillation(duration_s, heart_rate_bpm, scene_rng)
    else:
        beats = rhythms.sinus(duration_s, heart_rate_bpm, breathing, scene_rng)
    return render(beats, breathing, body or Body(), times_s, scene_rng) + hiss
