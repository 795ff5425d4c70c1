"""Simulated pulses, whose truth is known. These check a bundle, and claim no accuracy."""

import numpy as np
import pytest

from ppg_sdk import analyze
from ppg_signals.simulator import rhythms, simulate
from ppg_signals.simulator.breathing import Breathing
from ppg_signals.simulator.pulse import Body, render
from signals import drawn, steady


def labels(readings):
    return {reading.rhythm for reading in readings}


@pytest.mark.parametrize("rate_bpm", [22, 30, 45, 72, 110, 140, 180, 220, 245])
def test_heart_rate_holds_over_its_whole_range(rate_bpm):
    readings = analyze(steady(rate_bpm), 100)[20:]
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


@pytest.mark.parametrize(("breaths_bpm", "rate_bpm"), [(6, 65), (12, 72), (24, 90), (45, 140)])
def test_respiratory_rate_follows_the_breaths(breaths_bpm, rate_bpm):
    samples = simulate("sinus", 90, 100, heart_rate_bpm=rate_bpm, respiratory_rate_bpm=breaths_bpm)
    given = [reading.respiratory_rate_bpm for reading in analyze(samples, 100)[35:]]
    assert np.median(given) == pytest.approx(breaths_bpm, rel=0.1)


@pytest.mark.parametrize(
    ("rate_bpm", "label"),
    [
        (48, "sinus_bradycardia"),
        (75, "sinus"),
        (140, "tachycardia"),
    ],
)
def test_a_regular_pulse_is_named_by_its_rate(rate_bpm, label):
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
    assert found == {"tachyarrhythmia"}
