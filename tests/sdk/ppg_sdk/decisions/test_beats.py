from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from ppg_sdk.decisions.beats import BeatLog
from scripted import Scripted, during, pulse


def at(times_s):
    return [(time_s, 1, 1) for time_s in times_s]


def times_of(beats):
    return [time_s for time_s, _, _ in beats]


def reported(doubtful_s, next_s, before_s=(1, 2, 3, 4, 5)):
    log = BeatLog()
    log.add(at(before_s))
    log.release()
    log.doubt(at(doubtful_s))
    log.add(at([next_s]))
    return times_of(log.release())


def test_doubtful_beats_that_come_on_time_are_back_filled_from_both_sides():
    assert reported([6.0, 6.5, 7.1, 7.7, 9.0], 10.0) == [6.0, 7.1, 9.0, 10.0]


def test_nothing_is_back_filled_across_a_long_doubt():
    assert reported([6.0, 16.0], 17.0) == [6.0, 16.0, 17.0]
    assert reported([6.0, 17.0], 18.0) == [18.0]


def test_the_expected_interval_needs_four_beats_and_follows_the_newest():
    assert reported([6.0], 7.0, before_s=[3, 4, 5]) == [7.0]
    assert reported([16.0], 17.0, [*(n / 2 for n in range(1, 20)), *range(10, 16)]) == [16.0, 17.0]


def test_a_beat_that_a_replay_finds_again_is_reported_once():
    assert reported([], 5.1) == []


def test_replays_do_not_crowd_out_the_oldest_doubtful_beats():
    log = BeatLog()
    log.add(at([1, 2, 3, 4, 5]))
    log.release()
    log.doubt(at([6]))
    for _ in range(20):
        log.doubt(at([7, 8, 9, 10]))
    log.add(at([11]))
    assert times_of(log.release()) == [6, 7, 8, 9, 10, 11]


def test_endless_doubt_takes_no_more_memory():
    log = BeatLog()
    log.doubt(at(range(1000)))
    assert len(log._doubtful) == 64


@given(st.lists(st.floats(4, 13)))
def test_reported_beats_are_in_order_and_never_crowded(doubtful_s):
    times_s = [5.0, *reported(sorted(doubtful_s), 12.0)]
    assert all(later - earlier >= 0.5 for earlier, later in pairwise(times_s))


def test_the_beats_of_a_poor_stretch_come_with_the_next_good_reading():
    run = Scripted(pulse(25), quality=during([15, 16], 0.45))
    assert [len(run.at[time_s].beat_times_s) for time_s in range(14, 19)] == [1, 0, 0, 3, 1]


def test_a_second_with_no_pulse_adds_no_beat():
    run = Scripted(pulse(25), quality=during([15, 16], 0.45), pulse=during([16], 0.45))
    assert run.beat_seconds == [*range(1, 16), *range(17, 26)]


def test_doubtful_beats_are_dropped_once_the_pulse_is_absent():
    run = Scripted(
        pulse(25),
        quality=during(range(15, 19), 0.45),
        pulse=during(range(16, 19), 0.45),
        rate_cover_s=5,
    )
    assert run.beat_seconds == [*range(1, 15), *range(19, 26)]


def test_doubtful_beats_are_dropped_when_the_sensor_comes_off():
    run = Scripted(pulse(15), quality=during([15], 0.45)).skip(1, "sensor_off").push(pulse(10))
    assert run.last.status == "ok"
    assert 15 not in run.beat_seconds


def test_doubtful_beats_wait_through_a_good_second_that_has_no_beat():
    run = Scripted(pulse(30), quality=during([20], 0.45), beats=during([21], []))
    assert run.at[21].status == "ok"
    assert run.at[21].beat_times_s == ()
    assert 20 in run.beat_seconds
