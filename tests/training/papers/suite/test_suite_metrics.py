from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ppg_training.papers.suite import metrics


def test_auroc_leaves_out_a_class_that_has_one_answer():
    targets = np.array([[0, 0], [0, 0], [1, 0], [1, 0]])
    outputs = np.array([[0.1, 9], [0.4, 8], [0.35, 7], [0.8, 6]])
    assert metrics.auroc(targets, outputs, 1) == 0.75
    assert metrics.auroc(targets.T[None], outputs.T[None], 1) == 0.75  # as one segmented clip


def test_macro_f1_on_a_worked_example():
    targets, outputs = np.eye(2)[[0, 0, 0, 1]], np.eye(2)[[0, 0, 1, 1]]
    assert metrics.macro_f1(targets, outputs, 1) == pytest.approx((4 / 5 + 2 / 3) / 2)


def test_a_detection_counts_within_20_ms():
    targets, logits = np.zeros((1, 1, 1000)), np.full((1, 1, 1000), -1.0)
    targets[..., [100, 300, 500]] = 1
    logits[..., [104, 305, 500, 700]] = 1  # at 200 Hz: 20 ms off, 25 ms off, exact, and false
    assert metrics.detection_f1(targets, logits, 200) == pytest.approx(2 * 2 / 7)


def test_smape_runs_from_0_to_1():
    true = np.array([[100.0], [0], [50]])
    assert metrics.one_minus_smape(true, np.array([[150.0], [0], [-5]]), 1) == pytest.approx(0.6)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 1), st.integers(0, 3)), min_size=1))
def test_concordance_is_the_share_of_comparable_pairs_in_order(people):
    pairs = [
        (first[2] > other[2]) + 0.5 * (first[2] == other[2])
        for first, other in permutations(people, 2)
        if first[1] and (first[0] < other[0] or (first[0] == other[0] and not other[1]))
    ]
    table = np.array(people, float)
    found = metrics.concordance(table[:, :2], table[:, 2:], 1)
    assert found == pytest.approx(np.mean(pairs) if pairs else np.nan, nan_ok=True)
