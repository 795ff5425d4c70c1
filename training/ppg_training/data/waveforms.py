"""A waveform as the teachers and the published networks read it: at 125 Hz, filtered, z-scored."""

from fractions import Fraction
from functools import cache

import numpy as np
from scipy import signal

from ppg_signals.arrays import Floats

RATE_HZ = 125


@cache
def _band_pass() -> Floats:
    return np.asarray(signal.butter(2, [0.5, 8], "bandpass", fs=RATE_HZ, output="sos"))


def is_clean(samples: Floats) -> bool:
    return bool(np.isfinite(samples).all() and np.ptp(samples) > 0)


def resample(samples: Floats, from_hz: float, to_hz: float) -> Floats:
    up, down = Fraction(to_hz / from_hz).limit_denominator(100).as_integer_ratio()
    return np.asarray(signal.resample_poly(np.asarray(samples, float), up, down, padtype="line"))


def preprocess(samples: Floats, rate_hz: float) -> Floats:
    """The zero-phase band-pass of NeuroKit2's `ppg_clean`, then a z-score."""
    if not is_clean(samples):
        raise ValueError("its PPG is flat or has missing samples")
    return filtered(resample(samples, rate_hz, RATE_HZ))


def filtered(samples: Floats) -> Floats:
    """`preprocess` along the last axis, for samples that are at RATE_HZ."""
    clean = signal.sosfiltfilt(_band_pass(), samples)
    clean -= clean.mean(-1, keepdims=True)
    return np.asarray(clean / (clean.std(-1, keepdims=True) + 1e-30))
