import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ppg_sdk import Alarm, Alarms, Beat, Episode, Reading, SettingError, Status


def readings(*stretches):
    """Each stretch is a heart rate or a status, and its length in seconds."""
    values = [value for value, length_s in stretches for _ in range(length_s)]
    return [
        Reading(t, value, 0) if isinstance(value, Status) else Reading(t, Status.OK, 1, (), value)
        for t, value in enumerate(values, 1)
    ]


def beating(*intervals_s):
    """A reading for each beat, under a mean rate that has not moved yet."""
    time_s, found = 10, []
    for interval_s in intervals_s:
        time_s += interval_s or 1
        beat = Beat(time_s, interval_s and 1000 * interval_s, 1, False)
        found.append(Reading(time_s, Status.OK, 1, (time_s,), 70, beats=(beat,)))
    return found


def stopped(length_s):
    """After a last beat at 10 s."""
    return [Reading(10 + t, Status.NO_PULSE, 0, pulseless_s=t) for t in range(3, length_s + 1)]


def over(some, **limits):
    return [
        (a.kind, a.priority, a.start_s, a.end_s, a.extreme) for a in Alarms(**limits).over(some)
    ]


@pytest.mark.parametrize(
    ("stretches", "expected"),
    [
        ([(50, 30), (120, 30)], []),
        ([(45, 3), (70, 9), (45, 3)], []),
        ([(45, 4), (43, 1), (70, 6)], [("bradycardia", "medium", 1, 6, 43)]),
        ([(70, 5), (40, 1)], [("bradycardia", "high", 6, None, 40)]),
        ([(125, 4)], [("tachycardia", "medium", 1, None, 125)]),
        ([(125, 4), (140, 1), (125, 9)], [("tachycardia", "high", 1, None, 140)]),
        ([(125, 4), (100, 2), (130, 1)], [("tachycardia", "medium", 1, None, 130)]),
        ([(125, 4), (118, 30)], [("tachycardia", "medium", 1, None, 125)]),
        ([(125, 4), (100, 5), (121, 1), (100, 5)], [("tachycardia", "medium", 1, None, 125)]),
        ([(125, 4), (100, 3), (118, 1), (100, 5)], [("tachycardia", "medium", 1, None, 125)]),
    ],
)
def test_limits_delays_hysteresis_and_priorities(stretches, expected):
    assert over(readings(*stretches)) == expected


def test_the_limits_are_the_callers():
    some = readings((55, 9), (110, 9))
    assert [kind for kind, *_ in over(some, low_bpm=60, high_bpm=100)] == [
        "bradycardia",
        "tachycardia",
    ]
    assert over(beating(1, 2.5), pause_s=2) == [("pause", "medium", 11, 13.5, 2.5)]


@pytest.mark.parametrize(
    ("intervals_s", "kinds"),
    [
        ([1.6] * 3, ["bradycardia"]),
        ([1.6] * 2, []),
        ([1.3] * 3, []),
        ([2.5, 1, 2.5], []),
        ([1.6, 1.6, None, 1.6], []),
        ([0.4] * 8, ["tachycardia"]),
        ([0.4] * 7, []),
    ],
)
def test_a_few_extreme_beats_need_not_wait_for_the_mean(intervals_s, kinds):
    assert [kind for kind, *_ in over(beating(*intervals_s))] == kinds


def test_a_rate_alarm_outlasts_a_poor_signal_until_no_signal_takes_over():
    assert over(readings((45, 9), (Status.POOR_SIGNAL, 29)))[0][3] is None
    assert over(readings((45, 9), (Status.POOR_SIGNAL, 30))) == [
        ("bradycardia", "medium", 1, 9, 45),
        ("no_signal", "low", 9, None, None),
    ]


@pytest.mark.parametrize(
    ("status", "delay_s"), [(Status.NO_PULSE, 15), (Status.GAP, 15), (Status.SENSOR_OFF, 3)]
)
def test_no_signal_waits_and_a_stray_rate_does_not_end_it(status, delay_s):
    assert over(readings((70, 5), (status, delay_s - 1), (70, 1), (status, delay_s - 1))) == []
    some = readings((70, 5), (status, delay_s), (70, 2), (status, 1), (70, 3))
    assert over(some) == [("no_signal", "low", 5, 8 + delay_s, None)]


def test_a_pause_is_reported_while_it_lasts_and_then_with_its_beats_length():
    alarms = Alarms()
    during = [alarms.update(reading) for reading in stopped(5)]
    assert during[:2] == [[], [Alarm("pause", "high", 10, None, 4)]]
    assert alarms.update(Reading(16, Status.NO_PULSE, 0)) == during[2]
    assert alarms.update(replace(beating(5.7)[0], time_s=17)) == [
        Alarm("pause", "high", 10, 15.7, 5.7)
    ]


def test_a_pause_that_ends_in_a_fault_keeps_the_length_that_was_seen():
    faulty = [Reading(time_s, Status.POOR_SIGNAL, 0) for time_s in range(15, 18)]
    assert over(stopped(4) + faulty) == [("pause", "high", 10, 14, 4)]


def test_a_pause_that_goes_on_is_a_lost_pulse_and_no_technical_alarm():
    assert over(stopped(60)) == [
        ("pause", "high", 10, 20, 10),
        ("pulse_lost", "high", 10, None, 60),
    ]


def test_a_lost_pulse_ends_as_itself_as_soon_as_the_stream_says_so():
    back = Reading(71, Status.RATE_ONLY, 0, (), 70)
    assert over([stopped(60)[-1], back]) == [("pulse_lost", "high", 10, 70, 60)]


def test_no_signal_keeps_its_start_through_a_stray_rate():
    some = readings((Status.GAP, 20), (70, 1), (Status.GAP, 20))
    assert over(some) == [("no_signal", "low", 0, None, None)]


def test_an_episode_is_an_alarm_and_the_most_urgent_comes_first():
    episodes = Episode("ectopy", 0, 1, "rhythm_change"), Episode("af", 1)
    alarms = Alarms().update(replace(readings((150, 1))[0], episodes=episodes))
    assert [(a.kind, a.priority, a.rhythm) for a in alarms] == [
        ("rhythm", "low", "ectopy"),
        ("tachycardia", "high", None),
        ("rhythm", "medium", "af"),
    ]
    assert json.loads(json.dumps(alarms[2].to_dict()))["priority"] == "medium"


def test_a_stream_that_was_reset_ends_the_last_persons_alarms():
    alarms = Alarms()
    alarms.over(readings((30, 20)))
    assert alarms.update(readings((70, 1))[0]) == [Alarm("bradycardia", "high", 1, 20, 30)]
    assert alarms.update(readings((70, 2))[1]) == []


@pytest.mark.parametrize(
    "limits", [{"low_bpm": 130}, {"high_bpm": float("nan")}, {"pause_s": 0}, {"low_bpm": "50"}]
)
def test_bad_limits_are_refused(limits):
    with pytest.raises(SettingError, match=next(iter(limits))):
        Alarms(**limits)


@given(st.lists(st.tuples(st.sampled_from([30, 48, 52, 70, 130, Status.GAP]), st.integers(1, 40))))
def test_every_alarm_that_starts_is_in_progress_until_it_ends_once(stretches):
    alarms, in_progress = Alarms(), set()
    for reading in readings(*stretches):
        found = alarms.update(reading)
        ended = {(a.kind, a.start_s) for a in found if a.end_s is not None}
        now = {(a.kind, a.start_s) for a in found if a.end_s is None}
        assert in_progress - now == ended
        assert all(a.start_s <= (a.end_s or a.start_s) <= reading.time_s for a in found)
        in_progress = now
