"""Real beats laid at a simulated or an annotated heart's times.

The simulator's wave is one that no patient has, so a network can learn a rhythm for that wave
alone. These examples carry the same rhythms on real waves.
"""

from collections.abc import Sequence

import numpy as np

from ppg_signals.simulator.pulse import Body, heights
from ppg_training.data.datasets import Recording
from ppg_training.data.references import Events
from ppg_training.student.examples import simulated
from ppg_training.student.examples.clean_segment import CleanSegment, sample_times_s
from ppg_training.student.examples.retimed import with_real_beats

_KINDS = {"swinging": 0.33, "ectopy": 0.04, "run": 0.15}
_KINDS |= {"real sinus": 0.16, "real swinging": 0.15, "real af": 0.17}


def segment(
    recordings: Sequence[Recording],
    sequences: simulated.Sequences,
    duration_s: int,
    rng: np.random.Generator,
) -> CleanSegment:
    heart, body = simulated.heart(sequences, _KINDS, duration_s, rng), Body.random(rng)
    times_s, rate_hz = sample_times_s(duration_s, rng)
    feet_s, sizes = heart.beats.times_s, heights(heart.beats, heart.breathing, body, rng)
    # Pulses grow with the interval before them, but by less in some people, or not at all.
    sizes **= rng.choice([1, rng.random(), 0], p=[0.5, 0.25, 0.25])
    pulse = with_real_beats(recordings, feet_s, sizes, times_s, rng)
    if rng.random() < 0.7:
        pulse += body.breath_in_baseline * heart.breathing.wave(times_s, rng.random())
    return CleanSegment(pulse, rate_hz, Events.annotated(feet_s), heart.rhythms)
