from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ppg_sdk import Episode, Stream, analyze
from ppg_sdk.decisions.episodes import Episodes
from ppg_signals.simulator import simulate

SINUS, AF = simulate("sinus", 60, 100), simulate("af", 60, 100, heart_rate_bpm=100)


def ended(readings):
    return [each for reading in readings for each in reading.episodes if each.end_s is not None]


@pytest.mark.parametrize("hop_s", [1, 7, 500])
def test_af_between_sinus_rhythm_is_one_episode_whatever_the_hop(hop_s):
    samples = np.r_[SINUS, AF, SINUS]
    (af,) = [each for each in ended(analyze(samples, 100, hop_s=hop_s)) if each.rhythm == "af"]
    labelled_s = [reading.time_s for reading in analyze(samples, 100) if reading.rhythm == "af"]
    assert (af.start_s, af.end_s) == (labelled_s[0] - 1, labelled_s[-1])
    assert 60 < af.start_s < 90
    assert 120 < af.end_s < 150
    assert af.ended_by in ("rhythm_change", "uncertain")


@pytest.mark.parametrize("reason", ["gap", "sensor_off", "no finger"])
def test_signal_loss_ends_an_episode_and_says_so(reason):
    stream = Stream(100)
    (shown,) = stream.push(AF)[-1].episodes
    assert (shown.rhythm, shown.end_s, shown.ended_by) == ("af", None, None)
    after = stream.push(np.zeros(1000)) if reason == "no finger" else stream.skip(10, reason)
    (episode,) = ended(after)
    assert (episode.start_s, episode.ended_by) == (shown.start_s, "signal_loss")
    assert 60 <= episode.end_s <= 63
    assert after[-1].episodes == ()
    assert stream.flush() == []


def test_flush_ends_an_episode_in_a_reading_that_repeats_no_beat():
    stream = Stream(100)
    last = stream.push(AF)[-1]
    (closing,) = stream.flush()
    assert closing.episodes == (Episode("af", last.episodes[0].start_s, 60, "flush"),)
    assert (closing.time_s, closing.rhythm, closing.beat_times_s) == (60, "af", ())
    assert closing.to_dict()["episodes"][0]["ended_by"] == "flush"
    assert stream.flush() == []


def test_reset_forgets_an_episode():
    stream = Stream(100)
    stream.push(AF)
    stream.reset()
    assert stream.push(SINUS) == analyze(SINUS, 100)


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
