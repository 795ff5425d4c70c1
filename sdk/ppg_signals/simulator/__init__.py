"""Ready-made simulated recordings, for demos, tests and benchmarks."""

from itertools import cycle
from typing import Literal

import numpy as np

from ppg_signals.arrays import Floats
from ppg_signals.simulator import rhythms
from ppg_signals.simulator.breathing import Breathing
from ppg_signals.simulator.pulse import Body, render
from ppg_signals.simulator.rhythms import Heartbeats, Origin

Rhythm = Literal["sinus", "af", "ectopy", "run", "bradycardia", "pause", "pulse_lost", "no_finger"]

FROM_S, UNTIL_S, EVERY_S = 30, 70, 120
"""When a run, a bradycardia or a lost pulse starts, ends and repeats. A pause is one interval."""
PAUSE_S = 4.5
_RATES_BPM = {"run": 180, "bradycardia": 35}


def _with_event(steady: Heartbeats, rhythm: Rhythm) -> Heartbeats:
    usual_s = cycle(np.diff(steady.times_s).tolist())
    times_s = [float(steady.times_s[0])]
    while (now_s := times_s[-1]) < steady.times_s[-1]:
        phase_s, interval_s = now_s % EVERY_S, next(usual_s)
        if now_s > 0 and FROM_S <= phase_s < UNTIL_S:
            if rhythm in _RATES_BPM:
                interval_s = 60 / _RATES_BPM[rhythm]
            elif rhythm == "pulse_lost":
                interval_s = UNTIL_S - phase_s + interval_s
            elif times_s[-2] % EVERY_S < FROM_S:
                interval_s = PAUSE_S
        times_s.append(now_s + interval_s)
    return Heartbeats(np.array(times_s), np.full(len(times_s), Origin.SINUS))


def simulate(
    rhythm: Rhythm,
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
    if rhythm == "ectopy":
        beats = rhythms.with_ectopy(beats, Origin.VENTRICULAR, 0.15, scene_rng)
    elif rhythm not in ("sinus", "af"):
        beats = _with_event(beats, rhythm)
    return render(beats, breathing, body or Body(), times_s, scene_rng) + hiss
