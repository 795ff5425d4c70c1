"""No pulse, no number; and the numbers come back with the pulse."""

from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from ppg_sdk import Reading, Stream, analyze
from ppg_signals.simulator import simulate
from ppg_signals.simulator.no_pulse import SOURCES

PULSE = simulate("sinus", 40, 100)


def is_empty(reading):
    return reading == Reading(reading.time_s, reading.status, reading.quality)


def statuses(readings):
    return [str(reading.status) for reading in readings]


@pytest.mark.parametrize("runtime", ["tflite", "onnx", "none"])
@pytest.mark.parametrize("source", SOURCES)
def test_a_signal_without_a_pulse_gives_no_number(source, runtime):
    rng = np.random.default_rng(0)
    for rate_hz in (25, 49, 61, 100, 125):
        samples = SOURCES[source](np.arange(60 * rate_hz) / rate_hz, rng)
        assert all(map(is_empty, analyze(samples, rate_hz, runtime=runtime)))


@pytest.mark.parametrize("runtime", ["tflite", "onnx", "none"])
@pytest.mark.parametrize("rate_bpm", [40, 60, 90, 150, 210])
def test_a_sine_is_no_pulse(rate_bpm, runtime):
    sine = np.sin(2 * np.pi * rate_bpm / 60 * np.arange(4000) / 100)
    assert set(statuses(analyze(sine, 100, runtime=runtime)[8:])) == {"no_pulse"}


@pytest.mark.parametrize("size", [0.003, 0.3, 30])
@pytest.mark.parametrize("source", SOURCES)
def test_vitals_go_within_5_s_and_are_back_within_12(source, size):
    nothing = size * SOURCES[source](np.arange(2000) / 100, np.random.default_rng(1))
    readings = analyze(np.r_[PULSE, nothing, PULSE], 100)
    assert all(map(is_empty, readings[44:60]))
    assert all(abs(reading.heart_rate_bpm - 72) < 3 for reading in readings[71:])
    assert not [t for reading in readings for t in reading.beat_times_s if 44 < t < 59]


@given(arrays(float, st.integers(1, 1500), elements=st.floats()), st.sampled_from([1, -1e-9, 1e9]))
def test_readings_recover_after_any_garbage(garbage, gain):
    readings = analyze(np.r_[PULSE[:1500], garbage, gain * PULSE[:2000]], 100)
    assert readings[-1].heart_rate_bpm == pytest.approx(72, abs=3)
    for reading in readings:
        assert 0 <= reading.quality <= 1
        assert reading.status == "ok" or is_empty(reading)


def test_the_start_is_warming_up():
    assert statuses(analyze(PULSE[:900], 100)) == ["warming_up"] * 7 + ["ok"] * 2


def test_scattered_loss_costs_nothing():
    holed = np.where(np.random.default_rng(0).random(len(PULSE)) < 0.01, np.nan, PULSE)
    holed[2000:2010] = np.inf
    for whole, reading in zip(analyze(PULSE, 100), analyze(holed, 100), strict=True):
        assert (reading.status, reading.rhythm) == (whole.status, whole.rhythm)
        assert reading.heart_rate_bpm == pytest.approx(whole.heart_rate_bpm, abs=0.3)


@pytest.mark.parametrize("hole_s", [0.11, 0.7, 2.3])
def test_no_interval_spans_a_longer_hole(hole_s):
    stream = Stream(100)
    readings = stream.push(PULSE[:3020]) + stream.skip(hole_s) + stream.push(PULSE[3020:])
    assert readings[30].status == "gap"
    assert readings[-1].status == "ok"
    for reading in readings[30:]:
        assert reading.heart_rate_bpm is None or abs(reading.heart_rate_bpm - 72) < 3
        assert reading.rmssd_ms is None or reading.rmssd_ms < 25


@pytest.mark.parametrize("reason", ["gap", "sensor_off"])
def test_skipping_gives_a_reading_each_hop_and_says_why(reason):
    stream = Stream(100)
    stream.push(PULSE)
    skipped = stream.skip(8, reason)
    assert [(r.time_s, r.status) for r in skipped] == [(41.0 + i, reason) for i in range(8)]
    assert all(map(is_empty, skipped))
    assert [name for name, _ in groupby(statuses(stream.push(PULSE)))] == ["warming_up", "ok"]


def test_nothing_from_before_a_sensor_came_off_is_reported_after():
    stream = Stream(100)
    stream.push(PULSE)
    stream.skip(1, "sensor_off")
    after = stream.push(simulate("sinus", 15, 100, heart_rate_bpm=110))
    assert min(r.heart_rate_bpm for r in after if r.status == "ok") > 105
    assert {reading.rmssd_ms for reading in after} == {None}


@pytest.mark.parametrize("gain", [1e-300, 1e-40, 1e36, 1e300])
def test_a_pulse_too_large_or_small_for_the_core_is_withheld(gain):
    assert all(map(is_empty, analyze(gain * (PULSE + 2), 100)))


@pytest.mark.parametrize("hum_bpm", [45, 130, 170, 200])
@pytest.mark.parametrize("size", [0.2, 0.6])
def test_what_came_before_a_pulse_is_not_in_its_first_heart_rate(hum_bpm, size):
    hum = size * np.sin(2 * np.pi * hum_bpm / 60 * np.arange(2030) / 100)
    readings = analyze(np.r_[hum + PULSE[0], PULSE[:1500]], 100)
    given = [reading.heart_rate_bpm for reading in readings if reading.heart_rate_bpm]
    assert given == pytest.approx([72] * max(len(given), 3), abs=4)
