"""Simulated pulses, whose truth is known. These test the code, and claim no accuracy."""

from itertools import product

import numpy as np
import pytest

from ppg_sdk import Stream, analyze
from ppg_signals.simulator import rhythms, simulate
from ppg_signals.simulator.breathing import Breathing
from ppg_signals.simulator.pulse import Body, render

STILL = Body(breath_in_baseline=0, breath_in_amplitude=0, breath_in_width=0)


def drawn(times_s, body=STILL, rate_hz=100, duration_s=45):
    rng = np.random.default_rng(0)
    beats = rhythms.Heartbeats(np.asarray(times_s), np.zeros(len(times_s), int))
    axis_s = np.arange(round(duration_s * rate_hz)) / rate_hz
    return render(beats, Breathing(duration_s, 15, rng), body, axis_s, rng)


def steady(rate_bpm, **options):
    return drawn(np.arange(-2, 50, 60 / rate_bpm), **options)


def beats_s(readings):
    return np.array([time_s for reading in readings for time_s in reading.beat_times_s])


def labels(readings):
    return {reading.rhythm for reading in readings}


@pytest.mark.parametrize(
    ("rate_bpm", "runtime"),
    [*product([22, 30, 45, 72, 110, 140, 180, 220], ["auto", "none"]), (245, "auto")],
)
def test_heart_rate_holds_over_its_whole_range(rate_bpm, runtime):
    readings = analyze(steady(rate_bpm), 100, runtime=runtime)[20:]
    given = [reading.heart_rate_bpm for reading in readings if reading.heart_rate_bpm]
    assert len(given) >= 0.7 * len(readings)
    np.testing.assert_allclose(given, rate_bpm, rtol=0.01)


@pytest.mark.parametrize("rate_hz", [20, 25, 29.97, 62.5, 125, 512, 1000])
def test_any_sample_rate_gives_the_same_vitals(rate_hz):
    expected = analyze(simulate("sinus", 40, 200), 200)[38]
    reading = analyze(simulate("sinus", 40, rate_hz), rate_hz)[38]
    assert reading.heart_rate_bpm == pytest.approx(expected.heart_rate_bpm, abs=0.2)
    assert reading.respiratory_rate_bpm == pytest.approx(expected.respiratory_rate_bpm, abs=0.5)
    assert reading.rhythm == "sinus"


@pytest.mark.parametrize("rate_bpm", [45, 60, 85])
def test_a_strong_diastolic_wave_does_not_double_the_rate(rate_bpm):
    body = Body(runoff=0.2, diastolic_wave=0.55, diastolic_delay_s=0.3)
    readings = analyze(steady(rate_bpm, body=body), 100)[12:]
    np.testing.assert_allclose([r.heart_rate_bpm for r in readings], rate_bpm, rtol=0.02)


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


@pytest.mark.parametrize(("breaths_bpm", "rate_bpm"), [(6, 65), (12, 72), (24, 90), (45, 140)])
def test_respiratory_rate_follows_the_breaths(breaths_bpm, rate_bpm):
    samples = simulate("sinus", 90, 100, heart_rate_bpm=rate_bpm, respiratory_rate_bpm=breaths_bpm)
    given = [reading.respiratory_rate_bpm for reading in analyze(samples, 100)[35:]]
    assert np.median(given) == pytest.approx(breaths_bpm, rel=0.1)


def test_a_pulse_that_breathing_does_not_touch_gives_no_respiratory_rate():
    assert {reading.respiratory_rate_bpm for reading in analyze(steady(72), 100)} == {None}


@pytest.mark.parametrize(
    ("rate_bpm", "label"),
    [
        (48, "sinus_bradycardia"),
        (75, "sinus"),
        (115, "sinus_tachycardia"),
        (140, "sinus_tachycardia"),
    ],
)
def test_a_regular_pulse_is_sinus_and_named_by_its_rate(rate_bpm, label):
    readings = analyze(simulate("sinus", 60, 100, heart_rate_bpm=rate_bpm), 100)
    assert labels(readings) == {None, label}
    assert labels(readings[14 if rate_bpm > 100 else 9 :]) == {label}


@pytest.mark.parametrize("rate_bpm", [50, 70, 95])
def test_the_domed_pulse_of_a_wrist_is_read(rate_bpm):
    body = Body(dome=2.5, drain_s=0.7, runoff=1, diastolic_wave=0.03)
    readings = analyze(simulate("sinus", 40, 55, heart_rate_bpm=rate_bpm, body=body), 55)[12:]
    assert [r.heart_rate_bpm for r in readings] == pytest.approx([rate_bpm] * 28, rel=0.05)


def test_deep_sinus_arrhythmia_is_not_called_abnormal():
    rng = np.random.default_rng(1)
    breathing = Breathing(120, 8, rng)
    beats = rhythms.sinus(120, 70, breathing, rng, arrhythmia=0.13)
    readings = analyze(render(beats, breathing, Body(), np.arange(12_000) / 100, rng), 100)
    assert labels(readings[30:]) == {"sinus"}


def test_an_irregular_pulse_is_af_and_not_a_poor_signal():
    readings = analyze(simulate("af", 120, 100, heart_rate_bpm=95), 100)[30:]
    assert np.mean([reading.rhythm == "af" for reading in readings]) > 0.9


def test_a_sudden_fast_run_is_not_called_sinus():
    feet_s = np.r_[np.arange(-2, 30, 0.8), np.arange(30, 70, 60 / 175)]
    found = labels(analyze(drawn(feet_s, duration_s=65), 100)[42:])
    assert found <= {"svt", "vt", None}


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
