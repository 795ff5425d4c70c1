"""IEEE Signal Processing Cup 2015: runners' wrists (Zhang et al., 2015)."""

from pathlib import Path

import numpy as np
from scipy.io import loadmat

from ppg_training.data.datasets.recording import Recording

_RATE_HZ = 125.0  # the files do not carry it


def read(path: Path) -> list[Recording]:
    _, ppg, _, *axes = loadmat(f"{path}.mat")["sig"].astype(float)  # ECG, two PPGs, acceleration
    rates_bpm = loadmat(f"{path}_BPMtrace.mat")["BPM0"].ravel().astype(float)
    ends_s = 8.0 + 2.0 * np.arange(len(rates_bpm), dtype=float)
    trace, rows = (ends_s, rates_bpm), np.column_stack(axes)
    return [Recording(path.name, ppg, _RATE_HZ, heart_rate_trace=trace, acceleration_g=rows)]
