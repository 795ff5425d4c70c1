"""Breathing, and not whatever else moves the pulse slowly."""

import numpy as np
import pytest

from ppg_sdk import analyze
from ppg_signals.simulator import simulate
from ppg_signals.simulator.pulse import Body

TIMES_S = np.arange(120 * 50) / 50


def given_bpm(samples):
    return [r.respiratory_rate_bpm for r in analyze(samples, 50) if r.respiratory_rate_bpm]


def wave(rate_bpm):
    return np.sin(2 * np.pi * rate_bpm / 60 * TIMES_S)


def test_slow_waves_of_the_vessels_do_not_pass_for_weak_breathing():
    body = Body(breath_in_baseline=0.05, breath_in_amplitude=0.03)
    pulse = simulate("sinus", 120, 50, respiratory_rate_bpm=13, body=body)
    found = given_bpm((pulse - pulse.mean()) * (1 + 0.3 * wave(5)))
    assert found == pytest.approx([13] * max(len(found), 20), abs=2)


@pytest.mark.parametrize("sway_bpm", [44, 54])
def test_sway_gives_the_breathing_or_nothing(sway_bpm):
    pulse = simulate("sinus", 120, 50, heart_rate_bpm=108, respiratory_rate_bpm=16)
    assert [bpm for bpm in given_bpm(pulse + 0.25 * wave(sway_bpm)) if abs(bpm - 16) > 3] == []


def test_true_slow_breathing_is_still_found():
    found = given_bpm(simulate("sinus", 120, 50, respiratory_rate_bpm=6))
    assert found == pytest.approx([6] * max(len(found), 60), abs=1.5)
