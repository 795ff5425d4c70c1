import math
from dataclasses import replace

import pytest

from ppg_sdk.decisions.rhythm import Labelling, RhythmLabeller
from scripted import MANIFEST

CLASSES = {rhythm.name: rhythm for rhythm in MANIFEST.classes}


def label(labeller, name, probability, rate_bpm=80, jump=1.0, clean=1.0):
    rest = (1 - probability) / 5
    return labeller.label(
        dict.fromkeys(CLASSES, rest) | {name: probability}, rate_bpm, 5, jump, clean
    )


def test_a_label_is_easier_to_keep_than_to_earn():
    labeller, between = RhythmLabeller(MANIFEST), (CLASSES["af"].start + CLASSES["af"].hold) / 2
    found = [label(labeller, "af", p) for p in (between, 0.99, between, 0.2, between)]
    assert found == [None, "af", "af", None, None]


@pytest.mark.parametrize(
    ("rate_bpm", "jump", "expected"),
    [
        (140, 1, None),
        (175, 1, None),
        (140, 1.6, "svt"),
        (210, 1, "svt"),
        (80, 2, None),
    ],
)
def test_a_regular_tachycardia_needs_evidence_beyond_the_network(rate_bpm, jump, expected):
    assert label(RhythmLabeller(MANIFEST), "svt", 0.95, rate_bpm, jump) == expected


@pytest.mark.parametrize(("before_bpm", "expected"), [(75, "svt"), (140, None)])
def test_a_doubling_counts_only_if_the_rate_really_was_lower(before_bpm, expected):
    labeller = RhythmLabeller(MANIFEST)
    label(labeller, "sinus", 0.99, before_bpm)
    assert label(labeller, "svt", 0.95, 150, jump=2) == expected


@pytest.mark.parametrize(
    ("svt", "rate_bpm", "rmssd_ms", "jump", "expected"),
    [
        (0.45, 140, 5, 1, "sinus_tachycardia"),
        (0.75, 140, 5, 1, None),
        (0.45, 170, 5, 1, None),
        (0.45, 140, 50, 1, None),
        (0.45, 140, 5, 1.6, None),
        (0.45, 90, 5, 1, None),
    ],
)
def test_slight_doubt_leaves_only_a_childs_fast_regular_pulse_sinus(
    svt, rate_bpm, rmssd_ms, jump, expected
):
    probabilities = dict.fromkeys(CLASSES, 0) | {"sinus": 1 - svt, "svt": svt}
    assert RhythmLabeller(MANIFEST).label(probabilities, rate_bpm, rmssd_ms, jump, 1) == expected


@pytest.mark.parametrize(
    ("rate_bpm", "expected"),
    [(59, "sinus_bradycardia"), (60, "sinus"), (100, "sinus"), (101, "sinus_tachycardia")],
)
def test_sinus_rhythm_is_named_by_its_rate(rate_bpm, expected):
    assert label(RhythmLabeller(MANIFEST), "sinus", 0.99, rate_bpm) == expected


def test_of_two_labels_that_are_both_earned_the_likelier_is_given():
    for af, pac, expected in (0.95, 0.9, "af"), (0.9, 0.95, "pac"):
        probabilities = dict.fromkeys(CLASSES, 0) | {"af": af, "pac": pac}
        assert RhythmLabeller(MANIFEST).label(probabilities, 80, 5, 1, 1) == expected


def test_the_state_follows_the_label():
    labeller, states = RhythmLabeller(MANIFEST), []
    for name, probability in ("sinus", 0.9), ("af", 0.9), ("af", 0.4):
        label(labeller, name, probability)
        states.append(labeller.state)
    assert states == [Labelling.NORMAL, Labelling.ABNORMAL, Labelling.UNLABELLED]


def test_a_run_may_still_be_af_and_is_forgotten_with_the_pulse():
    labeller = RhythmLabeller(MANIFEST)
    assert label(labeller, "svt", 0.95, 150, jump=1.6) == "svt"
    assert label(labeller, "af", 0.95, 150) == "af"
    labeller.forget()
    assert label(labeller, "sinus", 0.99, 150) == "sinus_tachycardia"


def test_classes_with_one_label_add_up():
    classes = [
        replace(each, label="sinus") if "p" in each.name else each for each in MANIFEST.classes
    ]
    probabilities = dict.fromkeys(CLASSES, 0) | dict.fromkeys(("sinus", "pac", "pvc"), 1 / 3)
    labeller = RhythmLabeller(replace(MANIFEST, classes=classes))
    assert labeller.label(probabilities, 80, 5, 1, 1) == "sinus"


def test_the_temperature_softens_the_probabilities():
    found = RhythmLabeller(replace(MANIFEST, temperature=2)).probabilities([math.log(25), *[0] * 5])
    assert found["sinus"] == pytest.approx(0.5)


def test_a_sudden_run_that_cannot_be_named_is_never_sinus():
    labeller, split = RhythmLabeller(MANIFEST), dict.fromkeys(CLASSES, 0) | {"svt": 0.5, "vt": 0.5}
    assert labeller.label(split, 150, 5, 1.7, 1) is None
    assert [label(labeller, "sinus", 0.99, bpm) for bpm in (150, 148, 80)] == [None, None, "sinus"]


def test_glimpses_of_a_pulse_earn_no_abnormal_label():
    labeller = RhythmLabeller(MANIFEST)
    assert label(labeller, "sinus", 0.99, clean=0.3) == "sinus"
    assert [label(labeller, "af", 0.99, clean=share) for share in (0.3, 1, 0.3)] == [
        None,
        "af",
        "af",
    ]


def test_the_manifest_chooses_the_activation():
    labeller = RhythmLabeller(replace(MANIFEST, activation="sigmoid"))
    assert list(labeller.probabilities([0, 0, 99, -99, 0, 0]).values()) == [
        0.5,
        0.5,
        1,
        0,
        0.5,
        0.5,
    ]
