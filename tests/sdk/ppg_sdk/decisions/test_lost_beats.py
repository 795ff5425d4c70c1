"""The pulse beats 60 times a minute, and its rate rests on 10 s, so a lost beat adds 6 bpm."""

import math

import pytest

from scripted import Scripted, during, pulse


def added_bpm(duration_s, **scripts):
    run = Scripted(pulse(duration_s), pulse_rate_bpm=60, rate_cover_s=10, **scripts)
    return pytest.approx(run.last.heart_rate_bpm - 60, abs=0.01)


@pytest.mark.parametrize(("count", "bpm"), [(0.85, 0), (0.95, 6), (1.4, 6)])
def test_a_lone_lost_beat_needs_strong_evidence_and_counts_whole(count, bpm):
    assert added_bpm(20, lost_beats=during([18], count)) == bpm


@pytest.mark.parametrize(("count", "bpm"), [(0.25, 0), (0.5, 9 * 3)])
def test_among_many_weaker_evidence_counts_too(count, bpm):
    assert added_bpm(40, lost_beats=count) == bpm


def test_many_lost_beats_are_forgotten_in_time():
    assert added_bpm(60, lost_beats=during([*range(10, 20), 60], 0.5)) == 0


@pytest.mark.parametrize(("duration_s", "bpm"), [(23, 6), (24, 0)])
def test_a_lost_beat_leaves_the_rate_with_its_interval(duration_s, bpm):
    assert added_bpm(duration_s, lost_beats=during([15], 1)) == bpm


@pytest.mark.parametrize(("bad_s", "bpm"), [(12, 6), (13, 0), (15, 0), (16, 0), (17, 6)])
def test_none_is_added_in_or_just_after_a_fault(bad_s, bpm):
    assert added_bpm(20, lost_beats=during([15], 1), quality=during([bad_s], 0.45)) == bpm


def test_a_wild_estimate_is_limited():
    assert added_bpm(20, lost_beats=during([18], 1e9)) == 6 * math.exp(2)


def test_the_heart_rate_never_passes_the_fastest():
    assert Scripted(pulse(20), pulse_rate_bpm=240, lost_beats=1).last.heart_rate_bpm == 250


@pytest.mark.parametrize("count", [None, 0.5])
def test_a_new_search_starts_with_none(count):
    run = Scripted(pulse(20), lost_beats=lambda t, _: 1 if t <= 20 else count if t == 29 else None)
    run.skip(1, "sensor_off").push(pulse(8))
    assert run.last.heart_rate_bpm == pytest.approx(60, abs=0.5)
