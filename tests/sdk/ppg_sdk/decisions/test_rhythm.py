import math
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest

from ppg_sdk.decisions.rhythm import Labelling, RhythmLabeller, Window
from ppg_sdk.manifest import RhythmClass
from scripted import MANIFEST, RATE_HZ, Scripted
from signals import drawn, with_pause

PAIRS = {"pac": "ectopy", "pvc": "ectopy", "svt": "tachyarrhythmia", "vt": "tachyarrhythmia"}
GROUPED = replace(
    MANIFEST,
    classes=[
        replace(each, label=PAIRS.get(each.name, each.name), start=0.7) for each in MANIFEST.classes
    ],
    arrhythmia=RhythmClass("arrhythmia", "arrhythmia", True, False, start=0.9, hold=0.8),
)
EVEN = Window(
    80, 0.02, 1, 1, has_pause=False, loses_beats=False, alternates=False, is_erratic=False
)
UNEVEN = {"unevenness": 0.3}


def labels(*seconds, manifest=GROUPED):
    """Each second is the abnormal classes' probabilities, and how the window differs from EVEN."""
    labeller, found = RhythmLabeller(manifest), []
    for abnormal, window in seconds:
        probabilities = dict.fromkeys(("af", *PAIRS), 0) | abnormal
        probabilities["sinus"] = 1 - sum(abnormal.values())
        found.append(labeller.label(probabilities, EVEN._replace(**window)))
    return found


@pytest.mark.parametrize(
    ("abnormal", "expected"),
    [
        ({"pac": 0.5, "pvc": 0.45}, "ectopy"),
        ({"svt": 0.5, "vt": 0.45}, "tachyarrhythmia"),
        ({"af": 0.75, "pac": 0.2}, "af"),
        ({"af": 0.5, "pac": 0.45}, "arrhythmia"),
        ({"af": 0.85}, None),
        ({"af": 0.25}, None),
        ({"af": 0.05}, "sinus"),
    ],
)
def test_the_label_is_as_fine_as_the_probabilities_support(abnormal, expected):
    assert labels((abnormal, UNEVEN)) == [expected]


def test_a_label_is_easier_to_keep_than_to_earn():
    doubted, sure = {"af": 0.6}, {"af": 0.99}
    seconds = [(each, UNEVEN) for each in (doubted, sure, doubted, {"af": 0.4}, doubted)]
    assert labels(*seconds) == [None, "af", "af", None, None]
    unclear = [({"af": share / 2, "pac": share / 2}, UNEVEN) for share in (0.85, 0.95, 0.85, 0.7)]
    assert labels(*unclear) == [None, "arrhythmia", "arrhythmia", None]


@pytest.mark.parametrize(
    ("rate_bpm", "svt", "expected"),
    [
        (59, 0, "sinus_bradycardia"),
        (60, 0, "sinus"),
        (100, 0, "sinus"),
        (101, 0, "sinus_tachycardia"),
        (115, 0.2, "tachycardia"),
        (125, 0, "tachycardia"),
        (145, 0.99, "tachycardia"),
        (155, 0.5, "tachycardia"),
        (155, 0.99, "tachyarrhythmia"),
        (80, 0.99, None),
    ],
)
def test_an_even_pulse_whose_start_was_not_seen(rate_bpm, svt, expected):
    assert labels(({"svt": svt}, {"rate_bpm": rate_bpm})) == [expected]


@pytest.mark.parametrize(("rate_bpm", "expected"), [(185, "tachycardia"), (195, "tachyarrhythmia")])
def test_the_rate_alone_speaks_against_sinus_from_190(rate_bpm, expected):
    assert labels(({"svt": 0.8, "af": 0.15}, {"rate_bpm": rate_bpm})) == [expected]


def test_a_pulse_that_was_seen_to_climb_is_sinus_whatever_its_wave():
    climb = [({"svt": 0.99 * (bpm > 100)}, {"rate_bpm": bpm}) for bpm in range(90, 180)]
    assert set(labels(*climb)[11:]) == {"sinus_tachycardia"}


@pytest.mark.parametrize(("svt", "expected"), [(0.1, "tachycardia"), (0.75, "tachyarrhythmia")])
def test_after_a_jump_there_is_no_sinus_label_until_the_rate_falls(svt, expected):
    jump, after = ({"svt": svt}, {"rate_bpm": 150, "rate_jump": 2}), ({}, {"rate_bpm": 150})
    assert labels(({}, {}), jump, *[after] * 40, ({}, {})) == ["sinus", *[expected] * 41, "sinus"]


@pytest.mark.parametrize(
    "window", [{"rate_jump": 1.4}, {"has_pause": True}, {"loses_beats": True}, {"alternates": True}]
)
def test_what_is_never_sinus(window):
    assert labels(({}, window)) == [None]


@pytest.mark.parametrize(("intervals_s", "expected"), [([0.6, 1], None), ([0.75, 0.85], "sinus")])
def test_bigeminy_is_found_in_the_intervals(intervals_s, expected):
    samples = drawn(np.cumsum(intervals_s * 30) - 2, rate_hz=RATE_HZ, duration_s=40)
    assert Scripted(samples).last.rhythm == expected


@pytest.mark.parametrize(
    ("swings", "duration_s", "expected"),
    [
        (np.random.default_rng(0).normal(0, 0.13, 80), 40, "af"),
        (np.random.default_rng(0).normal(0, 0.13, 80), 20, None),
        (np.random.default_rng(0).normal(0, 0.04, 80), 40, None),
        (0.2 * np.sin(np.arange(80) * 1.2), 40, None),
    ],
    ids=["erratic", "too short", "too even", "follows the breathing"],
)
def test_erratic_intervals_back_an_af_that_the_network_only_thinks_likely(
    swings, duration_s, expected
):
    samples = drawn(np.cumsum(0.7 * np.exp(swings)) - 2, rate_hz=RATE_HZ, duration_s=duration_s)
    with patch("scripted.MANIFEST", GROUPED):
        assert Scripted(samples, rhythm={"af": 0.75, "sinus": 0.25}).last.rhythm == expected


CLIMB = [({}, {"rate_bpm": bpm}) for bpm in range(95, 106)]
FAST = {"rate_bpm": 150}
RUN = [({}, {}), ({"svt": 0.99}, FAST | {"rate_jump": 2})]


@pytest.mark.parametrize(
    ("seconds", "expected"),
    [
        ([*CLIMB, ({"svt": 0.99}, UNEVEN | {"rate_bpm": 106})], "tachyarrhythmia"),
        ([*CLIMB, ({"svt": 0.4, "af": 0.55}, {"rate_bpm": 106})], "tachycardia"),
        ([({"svt": 0.99}, UNEVEN), ({}, UNEVEN)], "sinus"),
        ([({"svt": 0.99}, UNEVEN), ({"svt": 0.3}, UNEVEN)], None),
        ([*RUN, ({"af": 0.99}, FAST | UNEVEN), ({"af": 0.3}, FAST | UNEVEN)], "arrhythmia"),
        ([({"pac": 0.8}, UNEVEN | {"is_erratic": True})], None),
        ([({"af": 0.5}, FAST | UNEVEN)], None),
        ([({"af": 0.99}, UNEVEN), ({"pvc": 0.99}, UNEVEN | {"clean_share": 0.3})], "ectopy"),
        ([({"af": 0.99}, UNEVEN | {"has_pause": True})], "af"),
    ],
)
def test_each_exception_holds_for_its_own_case_alone(seconds, expected):
    assert labels(*seconds)[-1] == expected


def test_a_pause_that_has_not_ended_is_not_sinus_either():
    run = Scripted(with_pause(5, rate_hz=RATE_HZ))
    assert [(run.at[t].status, run.at[t].rhythm) for t in (26, 28)] == [
        ("ok", "sinus_bradycardia"),
        ("ok", None),
    ]


def test_a_pause_is_not_called_ectopy():
    assert labels(({"pvc": 0.99}, UNEVEN | {"has_pause": True})) == ["arrhythmia"]


@pytest.mark.parametrize(
    ("rate_bpm", "rate_jump", "expected"),
    [(35, 1.8, "arrhythmia"), (35, 1, "ectopy"), (80, 1.8, "ectopy")],
)
def test_nor_is_a_sudden_drop_to_a_slow_rate(rate_bpm, rate_jump, expected):
    window = UNEVEN | {"rate_bpm": rate_bpm, "rate_jump": rate_jump}
    assert labels(({"pvc": 0.99}, window)) == [expected]


def test_glimpses_of_a_pulse_start_no_abnormal_label_and_no_uneven_sinus():
    glimpse = UNEVEN | {"clean_share": 0.3}
    af = [({"af": 0.99}, window) for window in (glimpse, UNEVEN, glimpse)]
    assert labels(*af) == [None, "af", "af"]
    assert labels(({}, glimpse), ({}, {"clean_share": 0.3}), ({}, glimpse)) == [
        None,
        "sinus",
        "sinus",
    ]


def test_a_bundle_of_format_1_keeps_its_own_labels():
    seconds = ({"pac": 0.85}, UNEVEN), ({"af": 0.49, "svt": 0.49}, UNEVEN)
    assert labels(*seconds, manifest=MANIFEST) == ["pac", None]


def test_of_two_labels_that_are_both_earned_the_likelier_is_given():
    for af, pac, expected in (0.95, 0.9, "af"), (0.9, 0.95, "ectopy"):
        assert labels(({"af": af, "pac": pac}, UNEVEN)) == [expected]


def test_the_state_follows_the_label_and_is_forgotten_with_the_pulse():
    labeller, states = RhythmLabeller(GROUPED), []
    for logits in [9, 0, 0, 0, 0, 0], [0, 0, -9, -9, -9, -9], [0, 9, 0, 0, 0, 0]:
        labeller.label(labeller.probabilities([logits[0] - 0.1, *logits[1:]]), EVEN)
        states.append(labeller.state)
    labeller.forget()
    assert states == [Labelling.NORMAL, Labelling.UNLABELLED, Labelling.ABNORMAL]
    assert labeller.state is Labelling.UNLABELLED


def test_the_temperature_softens_the_probabilities():
    found = RhythmLabeller(replace(MANIFEST, temperature=2)).probabilities([math.log(25), *[0] * 5])
    assert found["sinus"] == pytest.approx(0.5)


def test_the_manifest_chooses_the_activation():
    labeller = RhythmLabeller(replace(MANIFEST, activation="sigmoid"))
    assert list(labeller.probabilities([0, 0, 99, -99, 0, 0]).values())[:4] == [0.5, 0.5, 1, 0]
