import numpy as np
import pytest
from scipy.signal import find_peaks

from ppg_training.data.retiming import feet_s, retimed
from signals import drawn


def test_beats_are_laid_at_their_new_times_and_heights():
    own_s = np.arange(-2, 12, 0.9)
    pulse = drawn(own_s, duration_s=10)
    found_s = feet_s(pulse, 100, find_peaks(pulse, prominence=0.5)[0] / 100)
    assert found_s == pytest.approx(own_s[3 : 3 + len(found_s)], abs=0.02)

    new_s, heights = np.cumsum([1, 0.7, 4, 0.9] * 4), np.array([1, 1, 1, 0.5] * 4)
    laid = retimed(pulse, 100, found_s, new_s, np.arange(2800) / 100, heights=heights)
    peaks = find_peaks(laid, prominence=0.25)[0]
    assert peaks / 100 - new_s == pytest.approx(np.full(16, 0.18), abs=0.04)
    assert laid[peaks[3]] / laid[peaks[2]] == pytest.approx(0.5, abs=0.1)
    assert abs(laid[400:565]).max() < 0.01
