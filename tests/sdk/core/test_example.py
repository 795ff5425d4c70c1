import numpy as np

from ppg_signals.simulator import simulate


def test_the_c_example_gives_a_rate_for_a_pulse_and_none_for_noise(c_program):
    samples = np.r_[simulate("no_finger", 20, 100), -simulate("sinus", 25, 100, heart_rate_bpm=84)]
    lines = c_program("heart_rate", 100, samples)
    assert all(line.endswith("no pulse yet") for line in lines[:20])
    assert abs(float(lines[-1].split()[2]) - 84) < 3
