import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from ppg_training.data.benchmark_tasks import RHYTHM_NAMES, TASKS
from ppg_training.papers.ext_ppg.metrics import Roc, agreement, intervals
from ppg_training.papers.ext_ppg.subgroups import ethnicity_group, subgroups


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5), st.integers(0, 3)), max_size=40))
def test_auroc_agrees_with_scikit_learn_with_ties_and_weights(rows):
    true, scores, weights = np.array([(0, 2, 1), (1, 3, 1), *rows], float).T
    expected = roc_auc_score(true, scores, sample_weight=weights)
    assert Roc(true, scores)(weights)["auroc"] == pytest.approx(expected)


def test_operating_points_on_a_worked_example():
    # From the highest score down. One false alarm in five finds three; four finds cost three.
    true = np.array([1, 1, 0, 1, 0, 0, 1, 0, 0, 1.0])
    found = Roc(true, -np.arange(10.0))(np.ones(10))
    assert (found["sensitivity"], found["specificity"]) == pytest.approx((0.6, 0.4))


def test_agreement_on_a_worked_example():
    found = agreement(np.array([100.0, 110, 120]), np.array([99.0, 111, 123]), 110)(np.ones(3))
    assert list(found.values()) == pytest.approx([5 / 3, 20 / 3, 1, 1 - 3.92, 1 + 3.92])


def test_more_segments_of_the_same_patients_do_not_narrow_the_interval():
    def interval(copies):
        errors = np.repeat(np.arange(10.0), copies)
        return intervals(agreement(0 * errors, errors, 0), errors, 200)["mae"]

    assert interval(100) == pytest.approx(interval(1))
    assert interval(1)[0] < 4 < 5 < interval(1)[1]


@pytest.mark.parametrize(
    ("rhythm", "af", "saa", "arrh"),
    [
        ("AFLT", [0, 1], [0, 1], 1),
        ("SARRH", [0, 0], [1, 0], 1),
        ("VPACE", [0, 0], [0, 0], 1),
        ("VFIB", [0, 0], [0, 0], 0),
    ],
)
def test_rhythms_map_to_outputs_and_blocks_are_left_out(rhythm, af, saa, arrh):
    labels = np.rec.fromarrays(
        [[RHYTHM_NAMES.index(name) for name in (rhythm, "LBBB", "")]], names="rhythm"
    )
    found = [TASKS[name].targets(labels) for name in ("AF", "SAA", "ARRH")]
    assert (found[0][0].tolist(), found[1][0].tolist(), found[2][0].sum()) == (af, saa, arrh)
    assert found[2].shape == (3, 13)
    assert all(np.isnan(targets[1:]).all() for targets in found)


def test_each_pressure_falls_in_one_group():
    pairs = np.array([(85, 65), (110, 70), (125, 70), (115, 85), (150, 55), (np.nan, np.nan)]).T
    labels = dict.fromkeys(["heart_rate_bpm", "bmi", "sex", "ethnicity"], pairs[0])
    groups = subgroups(labels | {"systolic_mmhg": pairs[0], "diastolic_mmhg": pairs[1]})
    np.testing.assert_array_equal(list(groups["Blood pressure"].values()), np.eye(5, 6))


def test_ethnicity_labels_are_grouped():
    recorded = ["PORTUGUESE", "BLACK/HAITIAN", "HISPANIC OR LATINO", "UNABLE TO OBTAIN", ""]
    assert list(map(ethnicity_group, recorded)) == ["White", "Black", "Hispanic", "Other", ""]
