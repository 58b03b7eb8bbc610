"""The method of missForest (Stekhoven and Bühlmann, 2012) on scikit-learn's forests, as a peer."""

import numpy as np
from Orange.data import Table
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

TREES, ROUNDS = 50, 3


def miss_forest(data: Table) -> np.ndarray:
    """From the mean or mode, predict each column from the others, those with few gaps first."""
    gaps, filled = np.isnan(data.X), data.X.copy()
    usable = np.flatnonzero(~gaps.all(0))
    is_discrete = [feature.is_discrete for feature in data.domain.attributes]
    for column in usable:
        known = filled[~gaps[:, column], column]
        start = np.bincount(known.astype(int)).argmax() if is_discrete[column] else known.mean()
        filled[gaps[:, column], column] = start
    order = [c for c in usable[np.argsort(gaps.sum(0)[usable], kind="stable")] if gaps[:, c].any()]
    for column in order * ROUNDS:
        kind = RandomForestClassifier if is_discrete[column] else RandomForestRegressor
        forest = kind(TREES, max_features="sqrt", random_state=0)
        others, missing = filled[:, usable[usable != column]], gaps[:, column]
        forest.fit(others[~missing], filled[~missing, column])
        filled[missing, column] = forest.predict(others[missing])
    return filled
