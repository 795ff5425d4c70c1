"""The recording behind `ppg demo`."""

import numpy as np

from ppg_signals.files import Source
from ppg_signals.simulator import simulate

DESCRIPTION = (
    "This signal is simulated: a minute of sinus rhythm, a minute of atrial fibrillation, "
    "then no finger."
)

_RATE_HZ = 100


def source() -> Source:
    sinus = simulate("sinus", 60, _RATE_HZ)
    af = simulate("af", 60, _RATE_HZ, heart_rate_bpm=105)
    empty = simulate("no_finger", 30, _RATE_HZ) - 3  # the light jumps as a finger leaves
    samples = np.concatenate([sinus, af - af[0] + sinus[-1], empty])
    return Source("simulated", _RATE_HZ, "simulated", lambda: iter([(samples, 1.0)]))
