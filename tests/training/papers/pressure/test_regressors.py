import numpy as np
import pytest
from sklearn.metrics import r2_score, root_mean_squared_error

from ppg_training.papers.pressure import regressors
from ppg_training.papers.pressure.grades import accuracy, grades
from ppg_training.papers.pressure.table import Table
from ppg_training.papers.pressure.windows import Person, Window

RNG = np.random.default_rng(0)
TABLE = Table([
    Window(
        Person(str(patient), 30 + 40 * (patient % 2), "F"),
        {"noise": RNG.normal(), "telling": (mmhg := RNG.normal(120, 15)), "absent": np.nan},
        1,
        (mmhg, 70),
    )
    for patient in range(20)
    for _ in range(10)
])  # fmt: skip
EVERY = np.ones(200, bool)


def test_folds_keep_patients_whole_and_strata_even():
    for fitted, held in regressors.folds(TABLE, EVERY):
        assert not set(TABLE.subjects[fitted]) & set(TABLE.subjects[held])
        assert np.mean(TABLE.traits["Age"][held] == "66-89") == 0.5


@pytest.mark.parametrize("name", regressors.REGRESSORS)
def test_the_telling_feature_ranks_first_and_test_rows_fit_nothing(name):
    fitted = np.arange(200) < 150
    best = regressors.search(name, {}, 1, TABLE, fitted, 0)
    assert regressors.best_features(best, TABLE)[0] == "telling"
    assert best.best_estimator_["scale"].mean_[1] == pytest.approx(TABLE.features[fitted, 1].mean())
    assert abs(best.predict(TABLE.features[~fitted]) - TABLE.pressures_mmhg[~fitted, 0]).mean() < 4


def test_rmse_and_r2_agree_with_scikit_learn():
    true, given = RNG.normal(120, 15, (2, 50))
    found = accuracy(true, given, 120)(np.ones(50))
    assert found["rmse"] == pytest.approx(root_mean_squared_error(true, given))
    assert found["r2"] == pytest.approx(r2_score(true, given))


@pytest.mark.parametrize(
    ("counts", "aami", "bhs"),
    [((60, 25, 10, 5), "not met", "A"), ((59, 41, 0, 0), "met", "B"), ((39, 61, 0, 0), "met", "D")],
)
def test_grades_at_their_limits(counts, aami, bhs):
    errors_mmhg = np.repeat([5, 6, 15, 30], counts) * np.tile([1, -1], 50)
    assert grades(errors_mmhg) == {"AAMI limits": aami, "BHS grade": bhs}
