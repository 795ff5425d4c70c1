from dataclasses import replace

import pytest

from ppg_sdk import bundle
from ppg_sdk.rhythm import RhythmLabeller

MANIFEST = bundle.load(None, "onnx").manifest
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
        (140, 1, "sinus_tachycardia"),
        (175, 1, None),
        (140, 1.6, "svt"),
        (210, 1, "svt"),
        (80, 2, None),
    ],
)
def test_a_regular_tachycardia_needs_evidence_beyond_the_network(rate_bpm, jump, expected):
    assert label(RhythmLabeller(MANIFEST), "svt", 0.95, rate_bpm, jump) == expected


@pytest.mark.parametrize(("before_bpm", "expected"), [(75, "svt"), (140, "sinus_tachycardia")])
def test_a_doubling_counts_only_if_the_rate_really_was_lower(before_bpm, expected):
    labeller = RhythmLabeller(MANIFEST)
    label(labeller, "sinus", 0.99, before_bpm)
    assert label(labeller, "svt", 0.95, 150, jump=2) == expected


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
