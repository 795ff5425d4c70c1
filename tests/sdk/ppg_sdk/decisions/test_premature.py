import numpy as np
import pytest

from ppg_sdk import analyze
from ppg_sdk.decisions.premature import PrematureBeats
from scripted import RATE_HZ, Scripted, during, pulse
from signals import drawn, with_pause


def marks(intervals_s, rhythm=None):
    beats = PrematureBeats()
    return "".join(".P"[beats.marked((0, each, 1), rhythm).premature] for each in intervals_s)


@pytest.mark.parametrize(
    ("intervals_s", "rhythm", "expected"),
    [
        ([1, 1, 1, 0.8, 1.2, 1], "sinus", "...P.."),
        ([1, 1, 1, 0.9, 1.1, 1], "sinus", "......"),
        ([1, 1, 1, 0.6, 0.6, 1.3], "ectopy", "...PP."),
        ([1.1, 0.6] * 3, "ectopy", "...P.P"),
        ([1, 1, 1, 3, 1, 1], None, "......"),
        ([1, 1, 1, 1, 0.9, 0.8], None, "......"),
        ([1, 1, 1, 0, 0.6, 1], None, "......"),
        ([1, 0.6], None, ".."),
        ([1, 1, 1, 0.6], "af", "...."),
        ([0.8, 1, 1.2] * 2 + [0.8], "sinus", "......."),
    ],
)
def test_which_beats_are_premature(intervals_s, rhythm, expected):
    assert marks(intervals_s, rhythm) == expected


def beats_of(readings):
    return [beat for reading in readings for beat in reading.beats]


@pytest.mark.parametrize("runtime", ["auto", "none"])
def test_beats_have_their_intervals_and_the_inputs_units(runtime):
    samples = with_pause(3)
    readings = analyze(5000 - 200 * samples, 100, runtime=runtime)
    beats = beats_of(readings)
    assert [beat.time_s for beat in beats] == [t for r in readings for t in r.beat_times_s]
    assert beats[0].interval_ms is None
    expected_ms = 1000 * np.diff([beat.time_s for beat in beats])
    assert [beat.interval_ms for beat in beats[1:]] == pytest.approx(expected_ms, abs=25)
    assert max(expected_ms) == pytest.approx(3000, abs=25)
    assert beats[10].amplitude == pytest.approx(200 * np.ptp(samples[1000:1500]), rel=0.15)


@pytest.mark.parametrize("runtime", ["auto", "none"])
@pytest.mark.parametrize("fault", [np.nan, 30])
def test_no_interval_spans_a_gap_or_a_knock(runtime, fault):
    samples = drawn(np.arange(-2, 50))
    samples[2000:2250] = fault * np.random.default_rng(0).normal(size=250)
    intervals_ms = [beat.interval_ms for beat in beats_of(analyze(samples, 100, runtime=runtime))]
    assert None in intervals_ms[1:]
    assert all(each is None or 950 < each < 1050 for each in intervals_ms)


def test_back_filled_beats_and_the_next_have_no_interval():
    beats = beats_of(Scripted(pulse(30), quality=during([20, 21], 0.1)).at.values())
    assert [int(beat.time_s) for beat in beats[1:] if beat.interval_ms is None] == [19, 20, 21]


@pytest.mark.parametrize(("pause_s", "has_interval"), [(1.8, False), (2.8, True)])
def test_an_interval_with_a_lost_beat_is_doubtful_unless_it_is_a_pause(pause_s, has_interval):
    run = Scripted(with_pause(pause_s, rate_hz=RATE_HZ), lost_beats=during(range(27, 30), 1))
    after = next(beat for beat in beats_of(run.at.values()) if beat.time_s > 26)
    assert (after.interval_ms is not None) == has_interval
