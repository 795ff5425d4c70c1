"""The kinds of signal on which a heart rate has been missing or invented. All are simulated."""

import numpy as np
import pytest
from scipy import signal

from ppg_sdk import Reading, analyze
from ppg_signals.simulator import rhythms, simulate
from ppg_signals.simulator.motion import at_rest_g
from ppg_signals.simulator.no_pulse import SOURCES
from ppg_signals.simulator.pulse import Body
from signals import drawn, is_empty, rates_bpm, running, with_pause

PULSE = simulate("sinus", 60, 100, heart_rate_bpm=67)
HISS = np.random.default_rng(0).normal(0, 0.004, 6000)


def assert_rate(readings, rate_bpm, within_bpm=3, answered=0.9):
    given = rates_bpm(readings)
    assert len(given) >= answered * len(readings)
    assert given == pytest.approx([rate_bpm] * len(given), abs=within_bpm)


def no_sinus_or_af(readings):
    return not any((each.rhythm or "").startswith(("sinus", "af")) for each in readings)


def beating(intervals_s):
    return rhythms.Heartbeats(times_s := np.cumsum(intervals_s) - 3, np.zeros(len(times_s), int))


@pytest.mark.parametrize("corner_hz", [0.5, 1, 1.5])
def test_a_pulse_that_undershoots_gives_its_rate(corner_hz):
    samples = signal.lfilter(*signal.butter(2, corner_hz, "highpass", fs=100), PULSE)
    assert_rate(analyze(samples, 100)[12:], 67)


@pytest.mark.parametrize("shares", [(0.2, 0.8), (0.4, 0.6), (0.6, 0.72)])
def test_a_pulse_clipped_at_both_rails_gives_its_rate_and_no_pressure(shares):
    readings = analyze(PULSE.clip(*np.quantile(PULSE, shares)), 100)[12:]
    assert_rate(readings, 67)
    assert not any(each.blood_pressure for each in readings)


def test_stray_zeros_cost_no_second():
    counts = np.round(90_000 + 300 * PULSE)
    counts[np.random.default_rng(0).choice(6000, 22)] = 0
    assert_rate(analyze(counts, 100)[7:], 67, answered=1)


def test_a_drift_in_converter_steps_gives_no_number():
    samples = 8320 - 16 * np.floor(1.3 * np.arange(6000) / 50) + 100 * HISS
    assert all(map(is_empty, analyze(samples, 50) + analyze(samples, 50, runtime="none")))


def test_taps_on_an_empty_probe_give_no_number():
    taps_s = np.cumsum(np.random.default_rng(0).uniform(0.4, 0.8, 110))
    samples = np.exp(-0.5 * ((np.arange(6000) / 100 - taps_s[:, None]) / 0.05) ** 2).sum(axis=0)
    assert all(map(is_empty, analyze(samples + 4 * HISS, 100)))


def test_repeated_pauses_are_in_the_rate_and_the_variability():
    beats = rhythms.with_pauses(beating([0.8] * 80), every=10, pause_s=3)
    readings = analyze(drawn(beats.times_s, duration_s=60) + HISS, 100)[25:]
    assert_rate(readings, 60, within_bpm=9)
    assert np.median([each.rmssd_ms for each in readings]) == pytest.approx(900, rel=0.15)
    assert no_sinus_or_af(readings)


@pytest.mark.parametrize("pause_s", [3, 4.5, 7])
def test_one_long_pause_counts(pause_s):
    readings = analyze(with_pause(pause_s), 100)
    assert readings[int(27 + pause_s)].heart_rate_bpm < 52
    assert readings[-1].rmssd_ms > 200 * (pause_s - 1)
    assert no_sinus_or_af(readings[int(26 + pause_s) :])


@pytest.mark.parametrize("atrial_bpm", [72, 90, 107])
def test_no_beat_is_added_to_a_block(atrial_bpm):
    beats = rhythms.with_block(beating([60 / atrial_bpm] * 130), every=4)
    readings = analyze(drawn(beats.times_s, duration_s=60) + HISS, 100)[12:]
    assert_rate(readings, 0.75 * atrial_bpm, within_bpm=6)
    assert no_sinus_or_af(readings)


@pytest.mark.parametrize(("height", "delay_s"), [(0.1, 0.55), (0.2, 0.72), (0.5, 0.72)])
def test_weak_beats_between_strong_ones_are_counted(height, delay_s):
    strong_s, body = np.arange(-3, 65, 1.44), Body(drain_s=0.2, diastolic_wave=0.05)
    strong, weak = (drawn(strong_s + late_s, body, duration_s=60) for late_s in (0, delay_s))
    readings = analyze(strong + height * weak + HISS, 100)[12:]
    assert np.mean([abs(each.heart_rate_bpm - 83.3) < 6 for each in readings]) > 0.9
    assert not any(each.rhythm == "sinus_bradycardia" for each in readings)


@pytest.mark.parametrize("runtime", ["tflite", "onnx"])
@pytest.mark.parametrize(("rate_bpm", "steps_bpm"), [(95, 120), (125, 165), (172, 145)])
def test_a_runner_gets_a_rate_and_nothing_else(rate_bpm, steps_bpm, runtime):
    samples, acceleration_g = running(rate_bpm, steps_bpm)
    readings = analyze(samples, 50, acceleration_g=acceleration_g, runtime=runtime)[19:]
    assert_rate(readings, rate_bpm, within_bpm=0.04 * rate_bpm)
    for each in readings:
        assert each.status in ("rate_only", "poor_signal")
        assert each == Reading(each.time_s, each.status, each.quality, (), each.heart_rate_bpm)


@pytest.mark.parametrize("steps_bpm", [100, 130, 165])
def test_a_stride_alone_gives_no_number(steps_bpm):
    samples, acceleration_g = running(0, steps_bpm)
    assert all(map(is_empty, analyze(samples, 50, acceleration_g=acceleration_g)))


@pytest.mark.parametrize("source", SOURCES)
def test_a_still_accelerometer_makes_no_pulse_of_noise(source):
    rng = np.random.default_rng(0)
    for rate_hz in (25, 61, 100):
        samples = SOURCES[source](np.arange(60 * rate_hz) / rate_hz, rng)
        rows = at_rest_g(len(samples), rng)
        assert all(map(is_empty, analyze(samples, rate_hz, acceleration_g=rows)))


def test_a_runners_rate_goes_within_8_s_of_the_pulse():
    (with_pulse, acceleration_g), (without, _) = running(125, 165), running(0, 165)
    samples = np.r_[with_pulse[:1500], without[1500:]]
    readings = analyze(samples, 50, acceleration_g=acceleration_g)
    assert readings[29].heart_rate_bpm == pytest.approx(125, abs=5)
    assert all(map(is_empty, readings[37:]))


@pytest.mark.parametrize("fault", ["none", "stops", "sticks", "counts"])
def test_without_a_working_accelerometer_a_stride_is_not_given_for_the_pulse(fault):
    samples, rows = running(95, 150, duration_s=120, from_s=20)
    if fault == "counts":
        rows *= 4096
    else:
        rows[0 if fault == "none" else 2000 :] = rows[2000] if fault == "sticks" else np.nan
    assert_rate(analyze(samples, 50, acceleration_g=rows)[8:], 95, within_bpm=6, answered=0.1)
