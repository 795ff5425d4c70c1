"""An interval across a true pause counts, with a network and with none."""

import numpy as np
import pytest

from ppg_sdk import analyze
from scripted import RATE_HZ, Scripted, during
from signals import drawn, with_pause


def scripted(pause_s, **scripts):
    return Scripted(with_pause(pause_s, rate_hz=RATE_HZ), **scripts)


@pytest.fixture(params=["scripted", "none"])
def readings_of(request):
    if request.param == "scripted":
        return lambda samples: Scripted(samples).at
    return lambda samples: dict(enumerate(analyze(samples, RATE_HZ, runtime="none"), 1))


@pytest.mark.parametrize("pause_s", [2, 3, 4, 6, 10])
def test_a_pause_is_in_the_variability_and_holds_no_beat(readings_of, pause_s):
    at = readings_of(with_pause(pause_s, rate_hz=RATE_HZ))
    intervals_s = np.diff([time_s for each in at.values() for time_s in each.beat_times_s])
    assert intervals_s.max() == pytest.approx(pause_s, abs=0.05)
    assert np.sort(intervals_s)[:-1] == pytest.approx(1, abs=0.05)
    changes = 29 - pause_s  # between the intervals of the last 30 s
    assert at[48].rmssd_ms == pytest.approx(1000 * (pause_s - 1) * np.sqrt(2 / changes), rel=0.06)


@pytest.mark.parametrize("pause_s", [3, 4, 6])
def test_a_pause_is_in_the_rate_from_its_start_until_it_has_left_the_window(readings_of, pause_s):
    at = readings_of(with_pause(pause_s, rate_hz=RATE_HZ))
    assert at[28].heart_rate_bpm < 53
    assert at[27 + pause_s].heart_rate_bpm == pytest.approx(65 - 7 * pause_s, abs=4)
    assert at[33 + pause_s].heart_rate_bpm < 56
    assert at[36 + pause_s].heart_rate_bpm == pytest.approx(60, abs=0.3)


def test_no_rate_is_given_while_a_long_pause_lasts(readings_of):
    at = readings_of(with_pause(8, rate_hz=RATE_HZ))
    assert {at[time_s].status for time_s in range(30, 34)} == {"no_pulse"}


def test_a_pulse_that_stays_away_loses_the_lock():
    assert scripted(10).unlocked_s == []
    assert scripted(24).unlocked_s[0] == 37


def test_a_wait_that_the_network_did_not_trust_is_no_pause():
    run = scripted(6, quality=during([28], 0.1))
    assert run.last.rmssd_ms is None or run.last.rmssd_ms < 20


def test_a_wait_with_a_gap_in_it_is_no_pause(readings_of):
    samples = with_pause(6, rate_hz=RATE_HZ)
    samples[1475:1490] = np.nan
    assert all((each.rmssd_ms or 0) < 20 for each in readings_of(samples).values())


def test_a_pulse_that_shrinks_is_no_pause(readings_of):
    samples = with_pause(1, noise=0, rate_hz=RATE_HZ)
    samples *= np.interp(np.arange(len(samples)) / RATE_HZ, [25.8, 26], [1, 0.12])
    at = readings_of(samples)
    assert all((each.rmssd_ms or 0) < 50 for each in at.values())
    assert all(abs((at[time_s].heart_rate_bpm or 60) - 60) < 3 for time_s in range(30, 50))
    assert at[50].heart_rate_bpm == pytest.approx(60, abs=1)


def test_a_pause_is_never_called_sinus_and_a_slow_heart_is():
    run = scripted(3)
    assert (run.at[24].rhythm, run.at[32].rhythm, run.last.rhythm) == ("sinus", None, None)
    slow = drawn(np.arange(-3, 50, 2.4), rate_hz=RATE_HZ)
    assert Scripted(slow).last.rhythm == "sinus_bradycardia"


def test_a_long_interval_under_2_s_is_left_to_the_network():
    assert scripted(1.8).last.rhythm is not None
