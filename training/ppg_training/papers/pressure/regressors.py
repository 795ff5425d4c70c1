"""The study's three regressors. Imputation, scaling and ranking are fitted inside each fold."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.stats import ks_2samp
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from ppg_signals.arrays import Flags, Floats
from ppg_training.errors import DataError
from ppg_training.papers.pressure.table import Table

FOLDS = 5
REGRESSORS = {
    "random_forest": RandomForestRegressor(40, max_features=0.33, random_state=0),
    "svr": SVR(),
    "gradient_boosting": HistGradientBoostingRegressor(early_stopping=False, random_state=0),
}


def separation(features: Floats, pressures_mmhg: Floats) -> Floats:
    """Each feature's Kolmogorov-Smirnov statistic between the lowest and highest third."""
    low, high = np.quantile(pressures_mmhg, [1 / 3, 2 / 3])
    ends = features[pressures_mmhg <= low], features[pressures_mmhg >= high]
    return np.asarray(ks_2samp(*ends, method="asymp").statistic)


def folds(table: Table, rows: Flags) -> list[tuple[np.ndarray, np.ndarray]]:
    """Within those rows: grouped by patient, and stratified by age, sex and race."""
    if (count := len(np.unique(table.subjects[rows]))) < FOLDS:
        raise DataError(f"{FOLDS} folds need {FOLDS} training patients, and there are {count}")
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of small strata
        splits = StratifiedGroupKFold(FOLDS).split(
            table.features[rows], table.strata[rows], table.subjects[rows]
        )
        return [(fitted, held) for fitted, held in splits if len(held)]


def search(
    name: str, grid: Mapping[str, list[Any]], kept: int, table: Table, rows: Flags, column: int
) -> Any:
    """The regressor with the least MAE over the folds, fitted on all of those rows."""
    steps = [
        ("fill", SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)),
        ("scale", StandardScaler()),
        ("rank", SelectKBest(separation, k=min(kept, len(table.names)))),
        ("model", TransformedTargetRegressor(REGRESSORS[name], transformer=StandardScaler())),
    ]
    choices = {f"model__regressor__{key}": values for key, values in grid.items()}
    searcher = GridSearchCV(
        Pipeline(steps),
        choices,
        scoring="neg_mean_absolute_error",
        cv=folds(table, rows),
        error_score="raise",
    )
    return searcher.fit(table.features[rows], table.pressures_mmhg[rows, column])


def best_features(searcher: Any, table: Table) -> list[str]:
    steps = searcher.best_estimator_
    names = steps["fill"].get_feature_names_out(table.names)
    return [str(names[place]) for place in np.argsort(-steps["rank"].scores_)[:5]]
