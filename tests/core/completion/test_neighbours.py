import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata

from orangecontrib.fca.core.completion import neighbours
from orangecontrib.fca.core.completion.ranks import Ranking, normal_scores


@given(st.integers(0, 10**6), st.sampled_from([20, 50]), st.sampled_from([4, 20]))
def test_an_estimate_is_a_weighted_median_of_the_nearest_rows(seed, n_rows, n_columns):
    rng = np.random.default_rng(seed)
    filled = rng.normal(size=(n_rows, 4)) @ rng.normal(size=(4, n_columns))
    gaps = np.zeros(filled.shape, bool)
    gaps[rng.integers(n_rows, size=8), rng.integers(n_columns, size=8)] = True
    fitted = neighbours.fit_neighbours(np.where(gaps, np.nan, filled), filled)
    found = fitted.estimates(filled, gaps, lambda: None)
    places = (rankdata(filled, axis=0) - 0.5) * (1000 // n_rows)
    np.testing.assert_array_equal(found[~gaps], filled[~gaps])
    for row, column in zip(*np.nonzero(gaps), strict=True):
        weights = np.round(50 * np.corrcoef(places.T)[column] ** 2) + 1
        weights[column] = 0
        weights[sorted(range(n_columns), key=lambda other: -weights[other])[16:]] = 0
        distances = (np.abs(places - places[row]) @ weights / weights.sum())[~gaps[:, column]]
        if len(distances) <= 30 or np.diff(np.sort(distances))[29] > 0:
            near = np.argsort(distances)[:30]
            values, votes = filled[~gaps[:, column], column][near], (distances[near] + 5) ** -3
            surprises = np.abs(values - filled[row, column])
            votes /= 1 + (surprises * votes.sum() / (surprises @ votes)) ** 2
            losses = np.abs(values[:, None] - values) @ votes
            assert losses[values == found[row, column]].min() < losses.min() * (1 + 1e-6)


def test_a_lone_column_of_equal_values_gets_that_value():
    filled = np.full((20, 1), 3.0)
    gaps = np.arange(20)[:, None] < 2
    fitted = neighbours.fit_neighbours(np.where(gaps, np.nan, filled), filled)
    np.testing.assert_array_equal(fitted.estimates(filled, gaps, lambda: None), filled)


def test_ranks_map_back_to_values_that_occur():
    cells = np.random.default_rng(0).exponential(size=(60, 1)).round(1)
    ranking, features = Ranking({0: normal_scores(cells[:, 0])}), np.zeros(60, int)
    np.testing.assert_array_equal(ranking.cells(ranking.scores(cells), features), cells)
    assert np.isin(ranking.cells(np.linspace(-5, 5, 60)[:, None], features), cells).all()
