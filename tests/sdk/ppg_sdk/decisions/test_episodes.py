from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ppg_sdk import Episode, Status
from ppg_sdk.decisions.episodes import Episodes
from scripted import Scripted, pulse

ABNORMAL = "af", "ectopy", "tachyarrhythmia", "arrhythmia"


def episodes_of(*stretches):
    """Each stretch is a label or a status, and its length in seconds."""
    episodes, found = Episodes(), []
    seconds = [name for name, length_s in stretches for _ in range(length_s)]
    for time_s, name in enumerate(seconds, 1):
        status, label = (name, None) if isinstance(name, Status) else (Status.OK, name)
        episodes.note(time_s, status, label, label in ABNORMAL)
        found += [each for each in episodes.take() if each.end_s]
    return [
        (each.rhythm, each.start_s, each.end_s, each.ended_by)
        for each in [*found, *episodes.take()]
    ]


@pytest.mark.parametrize(
    ("label", "needed_s"), [("af", 30), ("ectopy", 10), ("arrhythmia", 10), ("tachyarrhythmia", 3)]
)
def test_an_episode_needs_evidence(label, needed_s):
    assert episodes_of(("sinus", 20), (label, needed_s - 1), ("sinus", 20), (label, 1)) == []
    assert episodes_of(("sinus", 20), (label, needed_s)) == [(label, 20, None, None)]


@pytest.mark.parametrize(("doubt_s", "start_s"), [(4, 20), (40, 51)])
def test_its_start_is_dated_back_by_up_to_10_s_and_never_into_sinus_rhythm(doubt_s, start_s):
    assert episodes_of(("sinus", 20), (None, doubt_s), ("af", 30))[0][1] == start_s


def test_the_labels_on_the_way_into_af_make_no_episodes_of_their_own():
    found = episodes_of(("sinus", 20), ("ectopy", 4), ("arrhythmia", 4), ("af", 40))
    assert found == [("af", 20, None, None)]


def test_evidence_adds_up_across_doubt_but_lapses():
    assert episodes_of(("af", 20), (None, 50), ("af", 10)) == [("af", 0, None, None)]
    assert episodes_of(("af", 20), (None, 70), ("af", 10)) == []


@pytest.mark.parametrize(
    "between",
    [
        (None, 59),
        (Status.POOR_SIGNAL, 59),
        (Status.NO_PULSE, 59),
        (Status.SENSOR_OFF, 9),
        ("tachycardia", 59),
        ("arrhythmia", 300),
        ("sinus", 19),
        ("tachyarrhythmia", 19),
    ],
)
def test_af_is_bridged(between):
    assert episodes_of(*[("af", 40), between] * 2, ("af", 1)) == [("af", 0, None, None)]


@pytest.mark.parametrize(
    ("after", "why"),
    [
        ((None, 61), "uncertain"),
        ((Status.GAP, 61), "signal_loss"),
        ((Status.SENSOR_OFF, 10), "signal_loss"),
        (("sinus", 20), "rhythm_change"),
    ],
)
def test_it_ends_at_its_last_label_and_says_why(after, why):
    assert episodes_of(("af", 40), after) == [("af", 0, 40, why)]


def test_only_unbroken_normal_labels_wipe_the_evidence():
    assert episodes_of(*[("af", 10), ("sinus", 9)] * 3) == [("af", 0, None, None)]


def test_evidence_does_not_pass_to_the_next_person():
    assert episodes_of(("af", 20), (Status.SENSOR_OFF, 10), ("af", 20)) == []


def test_a_run_among_ectopy_is_an_episode_of_its_own():
    assert episodes_of(("ectopy", 20), ("tachyarrhythmia", 5), ("ectopy", 10)) == [
        ("ectopy", 0, 20, "rhythm_change"),
        ("tachyarrhythmia", 20, 25, "rhythm_change"),
        ("ectopy", 25, None, None),
    ]


def test_flush_ends_an_episode_in_a_reading_that_repeats_no_beat():
    stream = Scripted(pulse(45), rhythm={"af": 1}).stream
    (closing,) = stream.flush()
    assert closing.episodes == (Episode("af", 0, 45, "flush"),)
    assert (closing.time_s, closing.rhythm, closing.beats) == (45, "af", ())
    assert closing.to_dict()["episodes"][0]["ended_by"] == "flush"
    assert stream.flush() == []


@given(
    st.lists(
        st.tuples(
            st.sampled_from([*ABNORMAL, "sinus", None, Status.SENSOR_OFF]), st.integers(1, 40)
        )
    )
)
def test_episodes_have_a_length_and_never_overlap(stretches):
    found = episodes_of(*stretches, (Status.SENSOR_OFF, 10))
    assert all(0 <= start_s < end_s for _, start_s, end_s, _ in found)
    assert all(one[2] <= other[1] for one, other in pairwise(found))
