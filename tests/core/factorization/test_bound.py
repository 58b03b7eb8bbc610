import numpy as np
import pytest
from hypothesis import given
from scipy.optimize import LinearConstraint, milp

from orangecontrib.fca import core
from orangecontrib.fca.core.context import as_context
from orangecontrib.fca.core.factorization import bound
from orangecontrib.fca.core.progress import no_progress
from tests.contexts import all_concepts, contexts


def smallest_cover(matrix, objects, attributes):
    if not len(objects):
        return 0
    concepts = all_concepts(matrix)
    holds = [
        [row in extent and column in intent for extent, intent in concepts]
        for row, column in zip(objects, attributes, strict=True)
    ]
    ones = np.ones(len(holds[0]))
    return round(milp(ones, constraints=LinearConstraint(holds, 1), integrality=ones).fun)


@given(contexts(9, 8, 1, 1))
def test_dropping_keeps_the_minimum_and_the_bound_is_below_it(matrix):
    context, cells = as_context(matrix), np.array(matrix.nonzero(), np.int64)
    n_alone, staying = bound.hardest_ones(context, *cells, no_progress)
    rows, columns = cells[:, staying]
    rest = smallest_cover(matrix, rows, columns)
    assert n_alone + rest == smallest_cover(matrix, *cells)
    assert bound.fractional_bound(context, rows, columns) <= rest
    assert core.factorize(matrix, "fewest").lower_bound <= n_alone + rest
    neighbours = matrix[rows][:, columns] & matrix[rows][:, columns].T
    has_all_of = ~(~neighbours @ neighbours.T)
    np.testing.assert_array_equal(has_all_of, np.eye(len(staying), dtype=bool))


def test_sets_of_several_words():
    """Each block is a cycle of eight ones, which takes four factors."""
    matrix = np.kron(np.eye(20), np.eye(4) + np.roll(np.eye(4), 1, axis=1)) > 0
    matrix = np.kron(matrix, np.ones((1, 2), bool))
    context, cells = as_context(matrix), np.array(matrix.nonzero(), np.int64)
    n_alone, staying = bound.hardest_ones(context, *cells, no_progress)
    assert (n_alone, len(staying)) == (0, 160)
    assert bound.fractional_bound(context, *cells[:, staying]) == 80


@pytest.mark.parametrize("limit", [None, "_MAX_CELLS", "_MAX_CONCEPTS", "_MAX_ENTRIES"])
def test_the_program_proves_what_isolated_ones_cannot(limit, monkeypatch):
    """No more than three of these twenty ones are isolated, and a rectangle holds at most six."""
    if limit:
        monkeypatch.setattr(bound, limit, 5)
    found = core.factorize(~np.eye(5, dtype=bool), "fewest")
    assert (len(found), found.lower_bound) == (4, 3 if limit else 4)
