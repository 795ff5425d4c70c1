import numpy as np

from ppg_sdk import analyze
from ppg_signals.simulator import simulate


def test_the_c_example_gives_a_rate_for_a_pulse_and_none_for_noise(c_program):
    samples = np.r_[simulate("no_finger", 20, 100), -simulate("sinus", 25, 100, heart_rate_bpm=84)]
    lines = c_program("heart_rate", 100, samples)
    assert all(line.endswith("no pulse yet") for line in lines[:20])
    assert abs(float(lines[-1].split()[2]) - 84) < 3


def test_the_c_example_and_a_stream_with_no_network_believe_the_same_seconds(c_program):
    af = simulate("af", 90, 100, heart_rate_bpm=110)
    samples = np.r_[af + 0.08 * np.random.default_rng(0).normal(size=len(af)), np.zeros(900), af]
    rates_bpm = [reading.heart_rate_bpm for reading in analyze(samples, 100, runtime="none")]
    assert 10 < rates_bpm.count(None) < 150
    assert [line.partition(": ")[2] for line in c_program("heart_rate", 100, samples)] == [
        "no pulse yet" if rate_bpm is None else f"{rate_bpm:.1f} bpm" for rate_bpm in rates_bpm
    ]
