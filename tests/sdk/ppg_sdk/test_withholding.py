"""Gaps, a sensor that is off, and signals that no bundle may take for a pulse."""

from itertools import groupby

import numpy as np
import pytest

from ppg_sdk import Stream, analyze
from ppg_signals.simulator import simulate
from signals import is_empty

PULSE = simulate("sinus", 40, 100)


def statuses(readings):
    return [str(reading.status) for reading in readings]


@pytest.mark.parametrize("runtime", ["tflite", "onnx", "none"])
@pytest.mark.parametrize("rate_bpm", [40, 60, 90, 150, 210])
def test_a_sine_is_no_pulse(rate_bpm, runtime):
    sine = np.sin(2 * np.pi * rate_bpm / 60 * np.arange(4000) / 100)
    assert set(statuses(analyze(sine, 100, runtime=runtime)[8:])) == {"no_pulse"}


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
