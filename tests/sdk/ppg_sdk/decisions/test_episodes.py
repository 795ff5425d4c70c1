from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ppg_sdk import Episode
from ppg_sdk.decisions.episodes import Episodes
from scripted import Scripted, during, pulse

AF, UNSURE = {"af": 1}, {"sinus": 0.55, "af": 0.45}


def ended(run):
    return [each for reading in run.at.values() for each in reading.episodes if each.end_s]


def test_another_label_ends_an_episode():
    run = Scripted(pulse(30), rhythm=during(range(15, 21), AF))
    assert run.at[18].episodes == (Episode("af", 14),)
    assert ended(run) == [Episode("af", 14, 20, "rhythm_change")]


@pytest.mark.parametrize(("unsure_s", "endings"), [(9, []), (10, ["uncertain"])])
def test_an_episode_outlasts_nine_seconds_with_no_label(unsure_s, endings):
    run = Scripted(pulse(40), rhythm=during(range(15, 15 + unsure_s), UNSURE, AF))
    assert [each.ended_by for each in ended(run)] == endings


@pytest.mark.parametrize(("probability", "endings"), [(0.9, []), (0.1, ["signal_loss"])])
def test_it_outlasts_a_poor_signal_but_not_a_second_with_no_pulse(probability, endings):
    run = Scripted(pulse(20), rhythm=AF, quality=during([15], 0.1), pulse=during([15], probability))
    assert [each.ended_by for each in ended(run)] == endings


@pytest.mark.parametrize("reason", ["gap", "sensor_off"])
def test_losing_the_lock_ends_an_episode_and_says_so(reason):
    run = Scripted(pulse(20), rhythm=AF).skip(10, reason)
    assert ended(run) == [Episode("af", 9, 20, "signal_loss")]
    assert (run.last.episodes, run.stream.flush()) == ((), [])


def test_flush_ends_an_episode_in_a_reading_that_repeats_no_beat():
    stream = Scripted(pulse(20), rhythm=AF).stream
    (closing,) = stream.flush()
    assert closing.episodes == (Episode("af", 9, 20, "flush"),)
    assert (closing.time_s, closing.rhythm, closing.beat_times_s) == (20, "af", ())
    assert closing.to_dict()["episodes"][0]["ended_by"] == "flush"
    assert stream.flush() == []


@given(
    st.lists(st.tuples(st.sampled_from(["af", "vt", "sinus", None, "lost"]), st.integers(1, 12)))
)
def test_episodes_cover_every_abnormal_second_once_and_no_other_label(stretches):
    labels = [label for label, length_s in stretches for _ in range(length_s)] + ["lost"]
    episodes, found = Episodes(), []
    for time_s, label in enumerate(labels, 1):
        lost = label == "lost"
        episodes.note(time_s, None if lost else label, label in ("af", "vt"), lost)
        found += [each for each in episodes.take() if each.end_s]
    assert all(one.end_s <= other.start_s for one, other in pairwise(found))
    spans = [labels[int(each.start_s) : int(each.end_s)] for each in found]
    assert all({*span} <= {each.rhythm, None} for span, each in zip(spans, found, strict=True))
    assert sum(len(span) - span.count(None) for span in spans) == sum(
        map(labels.count, ["af", "vt"])
    )
