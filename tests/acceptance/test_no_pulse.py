"""No pulse, no number; and the numbers come back with the pulse."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from ppg_sdk import analyze
from ppg_signals.simulator import simulate
from ppg_signals.simulator.no_pulse import BEAT_LIKE, SOURCES
from signals import is_empty

PULSE = simulate("sinus", 40, 100)


@pytest.mark.parametrize("runtime", ["tflite", "onnx"])
@pytest.mark.parametrize("source", SOURCES)
def test_a_signal_without_a_pulse_gives_no_number(source, runtime):
    rng = np.random.default_rng(0)
    for rate_hz in (25, 49, 61, 100, 125):
        samples = SOURCES[source](np.arange(60 * rate_hz) / rate_hz, rng)
        assert all(map(is_empty, analyze(samples, rate_hz, runtime=runtime)))


@pytest.mark.parametrize("size", [0.003, 0.3, 30])
@pytest.mark.parametrize("source", SOURCES)
def test_vitals_go_within_5_s_and_are_back_within_12(source, size):
    nothing = size * SOURCES[source](np.arange(2000) / 100, np.random.default_rng(1))
    readings = analyze(np.r_[PULSE, nothing, PULSE], 100)
    slack_s = 2 if source in BEAT_LIKE else 0  # one of its steps or taps may come on time
    assert all(map(is_empty, readings[44 + slack_s : 60]))
    assert all(abs(reading.heart_rate_bpm - 72) < 3 for reading in readings[71 + slack_s :])
    assert not [t for reading in readings for t in reading.beat_times_s if 44 < t < 59]


@pytest.mark.parametrize("hum_bpm", [140, 170, 190, 220])
@pytest.mark.parametrize("noise", [0.2, 0.4])
def test_fast_noisy_hum_in_place_of_a_pulse_does_not_pass_for_vt(hum_bpm, noise):
    rng, times_s = np.random.default_rng(0), np.arange(3000) / 100
    for size in 0.1, 0.3, 1:
        hum = np.sin(2 * np.pi * (hum_bpm / 60 * times_s + rng.random()))
        hum += noise * rng.normal(size=len(hum))
        readings = analyze(np.r_[PULSE, PULSE.mean() + size * hum], 100)
        assert all(map(is_empty, readings[47:]))


@given(arrays(float, st.integers(1, 1500), elements=st.floats()), st.sampled_from([1, -1e-9, 1e9]))
def test_readings_recover_after_any_garbage(garbage, gain):
    readings = analyze(np.r_[PULSE[:1500], garbage, gain * PULSE[:2000]], 100)
    assert readings[-1].heart_rate_bpm == pytest.approx(72, abs=3)
    for reading in readings:
        assert 0 <= reading.quality <= 1
        assert reading.status in ("ok", "rate_only") or is_empty(reading)


@pytest.mark.parametrize("hum_bpm", [45, 130, 170, 200])
@pytest.mark.parametrize("size", [0.2, 0.6])
def test_what_came_before_a_pulse_is_not_in_its_first_heart_rate(hum_bpm, size):
    hum = size * np.sin(2 * np.pi * hum_bpm / 60 * np.arange(2030) / 100)
    readings = analyze(np.r_[hum + PULSE[0], PULSE[:1500]], 100)
    given = [reading.heart_rate_bpm for reading in readings if reading.heart_rate_bpm]
    assert given == pytest.approx([72] * max(len(given), 3), abs=4)
