import numpy as np
import pytest

from ppg_sdk.decisions import thresholds
from ppg_sdk.decisions.rate_follower import likeliest_rate
from scripted import RATE_HZ, Scripted, during, pulse
from signals import drawn

SURE, MOVING_G, STILL_G = {60: 0.95}, 0.3, 0.01


def after_20_s(value, before=None):
    return during(range(21, 999), value, before)


def failing(duration_s=30, samples=None, **scripts):
    """A pulse of 60 bpm whose beats cannot be trusted after 20 s."""
    scripts = {"rates": SURE, "quality": after_20_s(0.1)} | scripts
    return Scripted(pulse(duration_s) if samples is None else samples, **scripts)


def test_the_rate_is_the_mean_near_the_likeliest():
    probabilities = [0.0] * 81
    probabilities[14], probabilities[15], probabilities[40] = 0.45, 0.15, 0.4
    assert likeliest_rate(probabilities) == pytest.approx((60.75, 0.6))


def test_it_sleeps_while_beats_go_on_at_rest_and_wakes_with_their_rate():
    run = failing()
    assert run.tracker.steps_s == [8, *range(21, 31)]
    assert run.tracker.starts == {8: 0, 21: 60}


def test_it_carries_on_with_a_heart_rate_alone():
    last = failing().last
    assert (last.status, last.heart_rate_bpm, last.beats, last.rhythm) == (
        "rate_only",
        60,
        (),
        None,
    )


@pytest.mark.parametrize(("motion_g", "last_s"), [(None, 80), (STILL_G, 100)])
def test_without_an_accelerometer_it_carries_on_for_a_minute(motion_g, last_s):
    assert failing(100, motion_g=motion_g).times_of("rate_only")[-1] == last_s


@pytest.mark.parametrize(("motion_g", "status"), [(None, "poor_signal"), (STILL_G, "rate_only")])
def test_and_drifts_no_further_than_12_bpm(motion_g, status):
    def rate_bpm(time_s):
        return max(60, 3 * time_s)

    run = failing(
        rates=lambda time_s, _: {rate_bpm(time_s): 0.95},
        beats=lambda time_s, _: [(time_s - 0.5, 60 / rate_bpm(time_s), 1)],
        motion_g=motion_g,
    )
    assert (run.at[23].status, run.at[25].status) == ("rate_only", status)


def test_it_does_not_carry_on_once_the_student_sees_no_pulse():
    assert failing(pulse=after_20_s(0.1)).times_of("rate_only") == []


def test_after_a_second_with_no_pulse_it_waits_for_four_with_one():
    run = failing(pulse=lambda time_s, _: 0.1 if time_s == 22 else None)
    assert run.times_of("rate_only")[:2] == [21, 26]


def test_it_does_not_jump_to_a_stride():
    assert (
        failing(rates=after_20_s({69: 0.95}, SURE), beats=[(0, 0.9, 1)]).times_of("rate_only") == []
    )


@pytest.mark.parametrize(("doubt_s", "status"), [(8, "rate_only"), (11, "poor_signal")])
def test_it_takes_up_again_after_a_short_doubt_only(doubt_s, status):
    doubted = during(range(21, 21 + doubt_s), {60: 0.65}, SURE)
    assert failing(22 + doubt_s, rates=doubted).last.status == status


@pytest.mark.parametrize(("longest_s", "status"), [(1.5, "rate_only"), (3, "poor_signal")])
def test_it_does_not_carry_on_after_a_pause(longest_s, status):
    assert failing(longest_s=longest_s).last.status == status


def test_it_gives_the_old_rate_for_2_s_at_most_over_beats_that_do_not_fit():
    run = drawn(np.r_[np.arange(-2, 20), np.arange(20, 40, 0.4)], rate_hz=RATE_HZ, duration_s=30)
    assert max(failing(samples=run).times_of("rate_only")) <= 23
    assert failing(last_correlation=after_20_s(0.6)).times_of("rate_only") == [21, 22]


@pytest.mark.parametrize(
    ("motion_g", "confidence", "status"),
    [
        (MOVING_G, 0.9, "rate_only"),
        (MOVING_G, 0.8, "poor_signal"),
        (STILL_G, 0.99, "poor_signal"),
        (None, 0.99, "poor_signal"),
    ],
)
def test_it_starts_alone_only_in_measured_motion_and_when_sure(motion_g, confidence, status):
    assert failing(quality=0.1, rates={150: confidence}, motion_g=motion_g).last.status == status


def test_once_started_it_needs_less_and_may_jump_until_the_motion_has_left_the_spectra():
    def rates(time_s, _):
        return {150: 0.9} if time_s < 10 else {141 + 9 * (time_s % 2): 0.65}

    run = failing(quality=0.1, rates=rates, motion_g=after_20_s(STILL_G, MOVING_G))
    assert run.times_of("rate_only")[:18] == list(range(8, 26))
    assert 26 not in run.times_of("rate_only")


@pytest.mark.parametrize(("confidence", "status"), [(0.8, "poor_signal"), (0.9, "rate_only")])
def test_a_far_jump_is_a_new_start(confidence, status):
    rates = after_20_s({120: confidence}, {150: 0.9})
    assert failing(22, quality=0.1, rates=rates, motion_g=MOVING_G).last.status == status


def test_it_gives_no_rate_that_the_detector_is_not_built_for():
    assert failing(quality=0.1, rates={255: 0.99}, motion_g=MOVING_G).times_of("rate_only") == []


@pytest.mark.parametrize(
    ("motion_g", "agreement", "status"),
    [(None, 0.02, "poor_signal"), (None, 0.1, "ok"), (MOVING_G, 0.1, "poor_signal")],
)
def test_it_withholds_new_beats_that_it_contradicts(motion_g, agreement, status):
    run = Scripted(pulse(12), rates={60: agreement, 120: 0.5}, motion_g=motion_g)
    assert run.last.status == status


@pytest.mark.parametrize(("motion_g", "status"), [(None, "ok"), (MOVING_G, "rate_only")])
def test_unbroken_beats_outrank_it_at_rest_only(motion_g, status):
    run = Scripted(pulse(30), rates=after_20_s({120: 0.99}, SURE), motion_g=motion_g)
    assert run.last.status == status


@pytest.mark.parametrize(("motion_g", "status"), [(None, "ok"), (MOVING_G, "poor_signal")])
def test_at_rest_it_does_not_contradict_a_rate_that_counts_a_pause(motion_g, status):
    run = Scripted(pulse(12), rates={120: 0.5}, longest_s=3, motion_g=motion_g)
    assert run.last.status == status


def test_in_motion_it_runs_once_a_second():
    assert failing(motion_g=MOVING_G).tracker.steps_s == list(range(8, 31))


def test_the_same_rate_after_a_long_silence_is_a_new_start():
    def rates(time_s, _):
        return {150: 0.9 if time_s <= 20 else 0.1 if time_s <= 32 else 0.8}

    assert failing(35, rates=rates, quality=0.1, motion_g=MOVING_G).last.status == "poor_signal"


@pytest.mark.parametrize(("break_s", "status"), [(2, "rate_only"), (3, "poor_signal")])
def test_after_a_shorter_break_it_needs_more_than_to_go_on(break_s, status):
    def rates(time_s, _):
        return {150: 0.9 if time_s <= 20 else 0.1 if time_s <= 20 + break_s else 0.7}

    assert failing(26, rates=rates, quality=0.1, motion_g=MOVING_G).last.status == status


@pytest.mark.parametrize(("absence", "last_s"), [(0.02, 40), (0.08, 22)])
def test_it_stops_following_in_motion_once_it_doubts_that_there_is_a_pulse(absence, last_s):
    rates = after_20_s({150: 0.75, "no pulse": absence}, {150: 0.9})
    run = failing(40, rates=rates, quality=0.1, motion_g=MOVING_G)
    assert run.times_of("rate_only")[-1] == last_s


@pytest.mark.parametrize(("absence", "first_s"), [(0, [14]), (0.01, [])])
def test_it_starts_on_less_once_it_has_had_no_doubt_of_a_pulse(absence, first_s, monkeypatch):
    monkeypatch.setattr(thresholds, "TO_START_ON_A_PLAIN_PULSE", 0.75)  # under this bundle's 0.85
    run = failing(rates={150: 0.8, "no pulse": absence}, quality=0.1, motion_g=MOVING_G)
    assert run.times_of("rate_only")[:1] == first_s


def test_it_is_not_alone_once_the_accelerometer_fails():
    run = failing(quality=0.1, rates={150: 0.9}, motion_g=after_20_s(-1, MOVING_G))
    assert run.times_of("rate_only")[-1] == 20


@pytest.mark.parametrize(("explained", "status"), [(0.3, "ok"), (0.5, "rate_only")])
def test_beats_are_not_trusted_where_the_acceleration_explains_the_wave(explained, status):
    run = Scripted(pulse(30), rates=SURE, motion_g=MOVING_G, explained=after_20_s(explained))
    assert {run.at[time_s].status for time_s in range(21, 31)} == {status}


def test_nothing_is_carried_across_a_sensor_that_was_off():
    run = failing(20).skip(1, "sensor_off").push(pulse(12))
    assert run.times_of("rate_only") == []
