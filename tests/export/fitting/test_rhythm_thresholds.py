import numpy as np
import pytest
from scipy.special import softmax

from ppg_export.fitting import rhythm_thresholds
from ppg_sdk import Reading, Status
from ppg_sdk.manifest import NEVER, RhythmClass


@pytest.mark.parametrize("overconfidence", [0.7, 1, 2.5])
def test_the_temperature_undoes_overconfidence(overconfidence):
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 2, (5000, 6))
    labels = rng.multinomial(1, softmax(logits, axis=1)) > 0
    found = rhythm_thresholds.temperature(softmax(overconfidence * logits, axis=1), labels)
    assert found == pytest.approx(overconfidence, rel=0.06)


def test_a_label_starts_only_where_it_is_precise():
    scores = np.linspace(0.5, 1, 2000)
    assert rhythm_thresholds.start(scores, scores > 0, abnormal=True) == 0.8
    assert rhythm_thresholds.start(scores, scores > 0.92, abnormal=True) == 0.91
    assert rhythm_thresholds.start(scores, scores < 0.9, abnormal=True) == NEVER
    assert (
        rhythm_thresholds.start(scores[::100], scores[::100] > 0, abnormal=True) == NEVER
    )  # too few


@pytest.mark.parametrize(("right", "wrong", "start"), [(8, 2, 0.9), (7, 3, NEVER), (0, 0, 0.9)])
def test_a_label_that_a_stream_gives_wrongly_too_often_is_withdrawn(right, wrong, start):
    rhythm = RhythmClass("vt", "vt", abnormal=True, sudden=True, start=0.9, hold=0.6)
    assert rhythm_thresholds.confirmed(rhythm, [True] * right + [False] * wrong).start == start


def test_the_hold_neither_drops_af_nor_clings_to_it():
    def run(hold, recording):
        during, after = ("af" if hold <= 0.5 else None), ("af" if hold < 0.5 else "sinus")
        return [Reading(150, Status.OK, 1, rhythm=during), Reading(250, Status.OK, 1, rhythm=after)]

    assert rhythm_thresholds.hold(run, [None]) == 0.5
