"""The states of tracking, and the status of each second. The pulse beats once a second."""

import numpy as np
import pytest

from scripted import RATE_HZ, Scripted, during, pulse

BAD = 0.1


def span(first_s, last_s):
    return list(range(first_s, last_s + 1))


def with_hole(samples, at_s):
    holed = samples.copy()
    holed[round(at_s * RATE_HZ) : round((at_s + 0.2) * RATE_HZ)] = np.nan
    return holed


# Filling and searching


def test_it_fills_for_8_s_and_then_locks_with_one_replay():
    run = Scripted(pulse(20))
    assert run.times_of("warming_up") == span(1, 7)
    assert run.times_of("ok") == run.locked_s == span(8, 20)
    assert run.network.restarts == 1
    assert run.beat_seconds == span(1, 20)


def test_a_sensor_that_comes_off_loses_the_lock_and_fills_again():
    run = Scripted(pulse(20)).skip(1, "sensor_off").push(pulse(12))
    assert run.times_of("sensor_off") == [21]
    assert run.times_of("warming_up") == span(1, 7) + span(22, 28)
    assert run.unlocked_s == span(21, 28)


def test_so_does_one_that_is_off_too_briefly_to_leave_a_gap():
    run = Scripted(pulse(20))
    run.stream.skip(0.04, "sensor_off")
    assert run.push(pulse(12)).times_of("warming_up") == span(1, 7) + span(22, 28)


def test_a_second_with_a_gap_is_not_searched():
    run = Scripted(with_hole(pulse(8), 7.5))
    assert (run.last.status, run.network.restarts) == ("gap", 0)


def test_a_flat_line_is_no_pulse_and_has_no_waveform():
    run = Scripted(np.zeros(12 * RATE_HZ))
    assert run.times_of("no_pulse") == span(8, 12)
    assert len(run.stream.waveform) == 0


@pytest.mark.parametrize(("quality", "locks"), [(0.68, False), (0.72, True)])
def test_a_lock_needs_a_high_mean_quality(quality, locks):
    assert bool(Scripted(pulse(8), quality=quality).locked_s) == locks


@pytest.mark.parametrize(("bad_s", "locks"), [([5], True), ([4, 6], False), ([8], False)])
def test_a_lock_needs_five_usable_seconds_and_the_newest(bad_s, locks):
    run = Scripted(pulse(8), quality=during(bad_s, 0.45), rate_cover_s=5)
    assert bool(run.locked_s) == locks


def test_the_first_two_seconds_of_a_replay_are_taken_on_trust():
    run = Scripted(pulse(8), quality=during([1, 2], BAD))
    assert (run.last.status, run.network.discarded_s) == ("ok", set())


def test_those_seconds_go_if_their_beats_are_not_alike():
    run = Scripted(pulse(8), correlation=0.85)
    assert run.network.discarded_s == {1, 2}
    assert run.beat_seconds == span(3, 8)


def test_those_seconds_go_if_the_next_is_unusable():
    run = Scripted(pulse(8), quality=during([3], 0.45), rate_cover_s=5)
    assert run.network.discarded_s == {1, 2, 3}
    assert run.beat_seconds == span(4, 8)


def test_a_replay_cannot_believe_what_had_no_pulse_when_it_was_new():
    def absent_when_new(time_s, is_replay):
        return BAD if time_s <= 12 and not is_replay else None

    run = Scripted(pulse(25), pulse=absent_when_new, quality=absent_when_new)
    assert run.locked_s[0] == 17
    assert run.beat_seconds[0] == 13


def test_not_even_in_its_first_two_seconds():
    run = Scripted(
        pulse(15),
        pulse=during([8], BAD),
        quality=lambda time_s, is_replay: BAD if time_s < 15 and not is_replay else None,
    )
    assert run.beat_seconds == span(9, 15)


@pytest.mark.parametrize(("lost_s", "lock_s"), [([11], 12), ([9, 10, 11], 16)])
def test_one_second_with_no_pulse_among_sightings_is_not_held_against_a_replay(lost_s, lock_s):
    run = Scripted(
        pulse(20),
        pulse=during(lost_s, BAD),
        quality=lambda time_s, is_replay: 0.45 if time_s < 12 and not is_replay else None,
    )
    assert run.locked_s[0] == lock_s


def test_a_search_of_noise_runs_the_trunk_on_four_seconds_and_never_the_heads():
    network = Scripted(pulse(20), pulse=BAD, quality=BAD).network
    assert (network.stepped_s, network.estimated_s) == (span(17, 20), [])


# Locked


def test_an_unusable_second_takes_the_one_before_it():
    run = Scripted(pulse(30), quality=during([20], 0.45))
    assert run.times_of("poor_signal") == [20]
    assert run.network.discarded_s == {19, 20}
    assert run.unlocked_s == []


def test_unusable_seconds_reach_no_statistic():
    assert Scripted(pulse(24)).last.rmssd_ms is not None
    assert Scripted(pulse(24), quality=during([15, 16], 0.45)).last.rmssd_ms is None


def test_a_gap_takes_only_its_own_second_and_keeps_the_lock():
    run = Scripted(with_hole(pulse(30), 19.4))
    assert (run.times_of("gap"), run.at[20].quality) == ([20], 0)
    assert run.network.discarded_s == {20}
    assert run.unlocked_s == []


@pytest.mark.parametrize(("bad_s", "first_unlocked_s"), [(span(20, 23), []), (span(20, 24), [24])])
def test_five_unusable_seconds_in_a_row_lose_the_lock(bad_s, first_unlocked_s):
    assert Scripted(pulse(30), quality=during(bad_s, BAD)).unlocked_s[:1] == first_unlocked_s


@pytest.mark.parametrize(("every_s", "lost"), [(4, False), (3, False), (2, True)])
def test_so_does_a_signal_that_is_usable_only_in_patches(every_s, lost):
    run = Scripted(pulse(26), quality=during(range(20, 40, every_s), BAD))
    assert run.unlocked_s[:1] == ([] if not lost else [24])


def test_fewer_than_three_usable_seconds_in_ten_lose_the_lock():
    run = Scripted(pulse(30), quality=during([20, 21, 22, 23, 26, 27], BAD))
    assert run.unlocked_s[0] == 27


def test_fifty_beats_that_give_no_rate_lose_the_lock():
    run = Scripted(pulse(65), rate_cover_s=during(span(11, 65), 1))
    assert run.unlocked_s[0] == 61


def test_beats_that_waited_when_the_lock_was_lost_are_not_reported():
    run = Scripted(pulse(15), rate_cover_s=during(span(11, 15), 1)).skip(1, "sensor_off")
    assert [s for s in run.push(pulse(12)).beat_seconds if 10 < s < 17] == []


# What no network can overrule


@pytest.mark.parametrize(
    ("field", "value", "status"),
    [
        ("since_beat_s", 3.3, "ok"),
        ("since_beat_s", 3.5, "no_pulse"),
        ("levels", 3, "ok"),
        ("levels", 2, "no_pulse"),
        ("overtone_share", 0.013, "ok"),
        ("overtone_share", 0.011, "no_pulse"),
        ("rate_cover_s", 4.1, "ok"),
        ("rate_cover_s", 3.9, "poor_signal"),
        ("pulse_rate_bpm", 20, "ok"),
        ("pulse_rate_bpm", 19, "poor_signal"),
        ("pulse_rate_bpm", 250, "ok"),
        ("pulse_rate_bpm", 251, "poor_signal"),
    ],
)
def test_the_cores_limits_hold_whatever_the_network_says(field, value, status):
    assert Scripted(pulse(20), **{field: during([20], value)}).last.status == status


def test_a_slow_pulse_is_not_refused_before_it_shows_two_beats():
    early = during(span(1, 4), 0)
    assert Scripted(pulse(8), levels=early, overtone_share=early).last.status == "ok"


# Status and quality


@pytest.mark.parametrize(("probability", "status"), [(0.55, "poor_signal"), (0.45, "no_pulse")])
def test_the_network_tells_a_poor_signal_from_no_pulse(probability, status):
    assert Scripted(pulse(10), pulse=probability, quality=BAD).last.status == status


def test_a_pulse_soon_after_a_gap_is_warming_up_and_later_a_poor_signal():
    run = Scripted(with_hole(pulse(30), 19.4), rate_cover_s=during(span(21, 30), 1))
    assert run.times_of("warming_up") == span(1, 7) + span(21, 27)
    assert run.times_of("poor_signal") == span(28, 30)


def test_a_locked_pulse_that_stops_soon_after_a_gap_is_no_pulse():
    gone = during([23], BAD)
    assert Scripted(with_hole(pulse(23), 19.4), pulse=gone, quality=gone).last.status == "no_pulse"


def test_quality_is_the_networks_but_never_high_with_no_rate():
    run = Scripted(pulse(20), quality=0.9, rate_cover_s=during([20], 1))
    assert (run.at[19].quality, run.at[20].quality) == pytest.approx((0.9, 0.5))
