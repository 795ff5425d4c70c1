"""The pulse beats 60 times a minute, and its rate rests on ten beats, so a lost one adds 6 bpm."""

import math

import pytest

from scripted import Scripted, during, pulse

AF = {"af": 1}


def added_bpm(duration_s, **scripts):
    run = Scripted(pulse(duration_s), pulse_rate_bpm=60, **{"rate_intervals": 10} | scripts)
    return pytest.approx(run.last.heart_rate_bpm - 60, abs=0.01)


@pytest.mark.parametrize(("count", "bpm"), [(0.85, 0), (0.95, 6), (1.4, 6), (1.6, 12)])
def test_a_lost_beat_needs_strong_evidence_and_counts_whole(count, bpm):
    assert added_bpm(20, lost_beats=during([18], count)) == bpm


def test_doubt_adds_no_beat_however_often_it_comes():
    assert added_bpm(40, lost_beats=0.5) == 0


@pytest.mark.parametrize(("count", "bpm"), [(0.7, 12), (0.55, 6), (0.45, 6)])
def test_a_probable_one_counts_among_sure_ones(count, bpm):
    counts = {16: 1, 18: count}
    assert added_bpm(20, lost_beats=lambda time_s, _: counts.get(time_s)) == bpm


@pytest.mark.parametrize(("count", "bpm"), [(0.25, 0), (0.5, 30)])
def test_in_af_weaker_evidence_counts_too(count, bpm):
    assert added_bpm(40, lost_beats=count, rhythm=AF) == bpm


@pytest.mark.parametrize(("duration_s", "bpm"), [(19, 12), (20, 0)])
def test_a_lost_beat_leaves_the_rate_with_its_interval(duration_s, bpm):
    assert added_bpm(duration_s, lost_beats=during([15], 1), rate_intervals=5) == bpm


@pytest.mark.parametrize(("bad_s", "added"), [(12, True), (13, False), (16, False), (17, True)])
def test_none_is_added_in_or_just_after_a_fault(bad_s, added):
    bpm = added_bpm(20, lost_beats=during([15], 1), quality=during([bad_s], 0.45))
    assert (bpm != 0) == added


def test_a_wild_estimate_is_limited():
    assert added_bpm(20, lost_beats=during([18], 1e9), rhythm=AF) == 6 * math.exp(2)


def test_the_heart_rate_never_passes_the_fastest():
    assert Scripted(pulse(20), pulse_rate_bpm=240, lost_beats=1).last.heart_rate_bpm == 250


def test_a_new_search_starts_with_none():
    run = Scripted(pulse(20), lost_beats=lambda t, _: 1 if t <= 20 else None, rate_intervals=10)
    run.skip(1, "sensor_off").push(pulse(8))
    assert run.last.heart_rate_bpm == pytest.approx(60, abs=0.5)


@pytest.mark.parametrize(("seconds", "label"), [([18], "sinus"), ([14, 16, 18], None)])
def test_a_pulse_that_keeps_losing_beats_is_not_called_sinus(seconds, label):
    assert Scripted(pulse(20), lost_beats=during(seconds, 1)).last.rhythm == label
