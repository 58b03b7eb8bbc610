import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata

from orangecontrib.fca.core.completion import neighbours
from orangecontrib.fca.core.completion.ranks import Ranking, normal_scores


@given(st.integers(0, 10**6))
def test_an_estimate_is_a_weighted_median_of_the_nearest_rows(seed):
    rng = np.random.default_rng(seed)
    filled = rng.normal(size=(50, 4)) @ rng.normal(size=(4, 4))
    gaps = rng.random(filled.shape) < 0.1
    fitted = neighbours.fit_neighbours(np.where(gaps, np.nan, filled), filled)
    found, places = fitted.estimates(filled, gaps, lambda: None), 20 * rankdata(filled, axis=0) - 10
    np.testing.assert_array_equal(found[~gaps], filled[~gaps])
    for row, column in zip(*np.nonzero(gaps), strict=True):
        weights = np.round(50 * np.corrcoef(places.T)[column] ** 2) + 1
        weights[column] = 0
        distances = ((places - places[row]) ** 2 @ weights)[~gaps[:, column]]
        if np.diff(np.sort(distances))[9] > 0:
            near = np.argsort(distances)[:10]
            values = filled[~gaps[:, column], column][near]
            losses = np.abs(values[:, None] - values) @ (1 / (distances[near] + 1000))
            assert losses[values == found[row, column]].min() < losses.min() * (1 + 1e-9)


def test_ranks_map_back_to_values_that_occur():
    cells = np.random.default_rng(0).exponential(size=(60, 1)).round(1)
    ranking, features = Ranking({0: normal_scores(cells[:, 0])}), np.zeros(60, int)
    np.testing.assert_array_equal(ranking.cells(ranking.scores(cells), features), cells)
    assert np.isin(ranking.cells(np.linspace(-5, 5, 60)[:, None], features), cells).all()
