"""When each value is first given, and what goes with the lock."""

import numpy as np
import pytest

from ppg_sdk import frontend
from scripted import Scripted, during, pulse


@pytest.mark.parametrize(
    ("field", "first_s"),
    [
        ("heart_rate_bpm", 8),
        ("rhythm", 10),
        ("blood_pressure", 10),
        ("rmssd_ms", 21),
        ("respiratory_rate_bpm", 21),
    ],
)
def test_each_value_waits_for_enough_signal(field, first_s):
    assert Scripted(pulse(30, 59), breath_depth=0.1).first_with(field) == first_s


def test_rhythm_needs_six_usable_seconds():
    run = Scripted(pulse(20), quality=during(range(13), 0.45), rate_cover_s=5)
    assert (run.first_with("heart_rate_bpm"), run.first_with("rhythm")) == (17, 18)


def test_pressure_needs_the_shape_of_a_beat():
    run = Scripted(pulse(12), shape=np.zeros(frontend.SHAPE_FEATURES, np.float32))
    assert (run.first_with("rhythm"), run.first_with("blood_pressure")) == (10, None)


def test_a_label_is_held_through_a_poor_second_and_forgotten_with_the_lock():
    def fading(time_s, is_replay):
        return {"sinus": 0.6, "af": 0.4} if time_s > 12 else None

    run = Scripted(pulse(20), rhythm=fading, quality=during([15], 0.45))
    assert run.last.rhythm == "sinus"
    run.skip(1, "sensor_off").push(pulse(12))
    assert (run.last.status, run.last.rhythm) == ("ok", None)


def test_af_starts_only_once_most_of_the_window_is_usable():
    absent = during(range(21), 0.1)
    run = Scripted(pulse(60), rhythm={"af": 1}, quality=absent, pulse=absent)
    assert run.first_with("rhythm") == 41


@pytest.mark.parametrize("rails", [(None, 0.6), (0.35, None), (0.35, 0.6)])
def test_a_clipped_pulse_gives_a_rate_and_no_pressure(rails):
    run = Scripted(pulse(30).clip(*rails))
    assert run.last.heart_rate_bpm == pytest.approx(60, abs=1)
    assert run.first_with("blood_pressure") is None


def test_a_coarse_converter_is_no_rail():
    assert Scripted(np.round(100 * pulse(30))).last.blood_pressure
