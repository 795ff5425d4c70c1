"""Simulated pulses, whose truth is known. These test the code, and claim no accuracy."""

import numpy as np
import pytest

from ppg_sdk import Stream, analyze
from ppg_signals.simulator import simulate
from signals import drawn, steady


def beats_s(readings):
    return np.array([time_s for reading in readings for time_s in reading.beat_times_s])


@pytest.mark.parametrize("rate_hz", [25, 100])
def test_beats_are_the_peaks_on_the_inputs_own_axis(rate_hz):
    feet_s = np.arange(-2, 50, 0.8137)
    fine = drawn(feet_s, rate_hz=1000)
    peaks_s = [(at := round(1000 * foot)) + fine[at : at + 400].argmax() for foot in feet_s[6:55]]
    found_s = beats_s(analyze(drawn(feet_s, rate_hz=rate_hz), rate_hz))
    found_s = found_s[(found_s > feet_s[6]) & (found_s < feet_s[55])]
    np.testing.assert_allclose(found_s, np.array(peaks_s) / 1000, atol=0.012)
    assert np.diff(found_s).std() < 0.004


def test_variability_is_that_of_the_beat_intervals():
    reading = analyze(drawn(np.cumsum(np.tile([0.86, 0.94], 30)) - 3), 100, runtime="none")[-1]
    assert reading.rmssd_ms == pytest.approx(80, abs=4)
    assert reading.sdnn_ms == pytest.approx(40, abs=2)
    assert reading.pnn50_percent == 100


def test_a_pulse_that_breathing_does_not_touch_gives_no_respiratory_rate():
    assert {reading.respiratory_rate_bpm for reading in analyze(steady(72), 100)} == {None}


def test_a_ten_second_clip_gets_probabilities():
    *_, before, last = analyze(simulate("sinus", 10, 100), 100)
    assert before.rhythm_probabilities is None
    assert tuple(last.rhythm_probabilities) == ("sinus", "af", "pac", "pvc", "svt", "vt")
    assert sum(last.rhythm_probabilities.values()) == pytest.approx(1)


def test_without_a_runtime_the_core_gives_what_it_can():
    reading = analyze(simulate("sinus", 40, 100), 100, runtime="none")[-1]
    assert reading.heart_rate_bpm == pytest.approx(72, abs=2)
    assert reading.rmssd_ms > 0
    assert reading.respiratory_rate_bpm is reading.rhythm is reading.blood_pressure is None


def test_the_waveform_is_upright_whatever_the_input():
    upright, inverted = Stream(100), Stream(100)
    assert (len(upright.waveform), upright.polarity) == (0, None)
    upright.push(steady(60))
    inverted.push(-steady(60))
    assert (upright.polarity, inverted.polarity) == ("upright", "inverted")
    assert len(upright.waveform) == 10 * Stream.WAVEFORM_RATE_HZ
    assert upright.waveform.max() > -upright.waveform.min()
    np.testing.assert_array_equal(upright.waveform, inverted.waveform)
