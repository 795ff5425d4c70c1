"""The C core's own lock, through runtime="none"."""

from itertools import groupby

import numpy as np
import pytest

from ppg_sdk import Stream, analyze
from ppg_signals.simulator import simulate
from ppg_signals.simulator.no_pulse import BEAT_LIKE, SOURCES
from signals import is_empty, steady


@pytest.mark.parametrize("rate_bpm", [22, 30, 45, 72, 110, 140, 180, 220])
def test_heart_rate_holds_over_its_whole_range(rate_bpm):
    readings = analyze(steady(rate_bpm), 100, runtime="none")[20:]
    given = [reading.heart_rate_bpm for reading in readings if reading.heart_rate_bpm]
    assert len(given) >= 0.7 * len(readings)
    np.testing.assert_allclose(given, rate_bpm, rtol=0.01)


@pytest.mark.parametrize("source", [name for name in SOURCES if name not in BEAT_LIKE])
def test_a_signal_without_a_pulse_gives_no_number(source):
    rng = np.random.default_rng(5)
    for rate_hz in [25, 49, 61, 100, 125] * 8:
        samples = SOURCES[source](np.arange(120 * rate_hz) / rate_hz, rng)
        assert all(map(is_empty, analyze(samples, rate_hz, runtime="none")))


def test_a_staircase_hardly_ever_does():
    rng, times_s = np.random.default_rng(5), np.arange(6000) / 50
    runs = [analyze(SOURCES["staircase"](times_s, rng), 50, runtime="none") for _ in range(40)]
    assert np.mean([is_empty(reading) for run in runs for reading in run]) > 0.99


def test_it_finds_a_new_polarity_after_a_loss_and_reports_each_beat_once():
    stream, pulse = Stream(100, runtime="none"), steady(60, 20)
    readings = stream.push(pulse)
    assert stream.polarity == "upright"
    readings += stream.push(simulate("no_finger", 12, 100))
    assert (stream.polarity, readings[-1].status) == (None, "no_pulse")
    readings += stream.push(-pulse)
    assert (stream.polarity, readings[-1].status) == ("inverted", "ok")
    beats_s = [time_s for reading in readings for time_s in reading.beat_times_s]
    assert np.diff(beats_s[:20]) == pytest.approx(1, abs=0.05)
    assert np.diff(beats_s).min() > 0.9


def test_a_sensor_that_comes_off_starts_afresh():
    stream = Stream(100, runtime="none")
    readings = stream.push(steady(60, 30)) + stream.skip(1, "sensor_off")
    readings += stream.push(steady(90, 10))
    statuses = [status for status, _ in groupby(reading.status for reading in readings)]
    assert statuses == ["warming_up", "ok", "sensor_off", "warming_up", "ok"]
    assert readings[38].heart_rate_bpm == pytest.approx(90, abs=1)
