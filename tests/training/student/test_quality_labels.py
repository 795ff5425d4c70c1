import numpy as np
import pytest

from ppg_signals.simulator import rhythms
from ppg_signals.simulator.breathing import Breathing
from ppg_signals.simulator.pulse import Body, render
from ppg_training.data.references import Arterial, Events, pulse_lag_s
from ppg_training.student.examples.analysis import Analysis
from ppg_training.student.examples.clean_segment import CleanSegment
from ppg_training.student.examples.quality_labels import label_seconds
from ppg_training.student.examples.sensor import SensorOutput

FEET_S = np.arange(-2, 25, 0.8)


def labels(pulses_s, heartbeats_s):
    rng = np.random.default_rng(0)
    beats = rhythms.Heartbeats(np.sort(pulses_s), np.zeros(len(pulses_s), int))
    samples = render(beats, Breathing(20, 15, rng), Body(filling=0), np.arange(2000) / 100, rng)
    sensed = SensorOutput(samples, *np.zeros((2, 2000), bool))
    segment = CleanSegment(samples, 100, Events.annotated(heartbeats_s))
    return label_seconds(sensed, segment, Analysis(samples, 100, 20))


def test_a_pulse_with_no_heartbeat_behind_it_spoils_its_seconds():
    assert (labels(FEET_S, FEET_S)[2:] == [1, 1, 0, 0]).all()
    assert np.flatnonzero(labels(np.r_[FEET_S, 10.4], FEET_S)[:, 1] == 0).tolist() == [10, 11]


def test_an_early_heartbeat_with_no_pulse_is_counted_and_spoils_nothing():
    pulses_s = np.delete(FEET_S, 16)
    found = labels(pulses_s, np.r_[pulses_s, FEET_S[15] + 0.4])[2:]
    assert found[:, 1].all()
    assert found[:, 2].sum() == 1


def test_a_window_needs_three_trusted_events():
    events = Events(np.arange(10.0), np.arange(9) != 7)
    assert events.rate_bpm(0.5, 5.5) == 60
    assert events.rate_bpm(0.5, 2.5) is None
    assert events.rate_bpm(4.5, 9.5) is None


def test_the_lag_lines_irregular_beats_up():
    heartbeats_s = rhythms.fibrillation(30, 90, np.random.default_rng(0)).times_s
    assert pulse_lag_s(heartbeats_s + 0.9, heartbeats_s) == pytest.approx(0.9)


def test_a_flush_of_the_arterial_line_is_no_reference():
    pressure_mmhg = 100 + 20 * np.cos(2 * np.pi * np.arange(3000) / 50)
    pressure_mmhg[2000:2050] = 280
    arterial = Arterial.from_waveform(pressure_mmhg, 50)
    assert arterial.pressure_mmhg(30) == pytest.approx((120, 80))
    assert arterial.pressure_mmhg(60) is None
