import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

from orangecontrib.fca import core
from orangecontrib.fca.core import parallel
from orangecontrib.fca.core.concepts.finding import MAX_ATTRIBUTES
from tests.contexts import all_concepts, as_sets, contexts


def assert_matches_definition(matrix, min_support=0):
    found = core.find_concepts(matrix, min_support)
    expected = all_concepts(matrix, min_support)
    assert len(found) == len(expected)
    assert set(zip(as_sets(found.extents()), as_sets(found.intents()), strict=True)) == expected
    assert found.supports.tolist() == found.extents().sum(axis=1).tolist()


@given(contexts(), st.integers(0, 4))
def test_small_contexts(matrix, min_support):
    assert_matches_definition(matrix, min_support)


@given(contexts(max_objects=400, min_objects=60), st.integers(0, 40))
def test_tall_contexts_whose_rows_merge(matrix, min_support):
    assert_matches_definition(matrix, min_support)


@given(contexts(max_objects=8, min_attributes=60, max_attributes=200), st.integers(0, 2))
def test_wide_contexts(matrix, min_support):
    assert_matches_definition(matrix, min_support)


@pytest.mark.parametrize("n_attributes", [40, 100, 150])
def test_tall_and_wide_contexts(n_attributes):
    assert_matches_definition(np.random.default_rng(0).random((200, n_attributes)) < 0.07)


def test_deep_search_outgrows_its_stacks():
    assert len(core.find_concepts(~np.eye(17, dtype=bool))) == 2**17
    assert_matches_definition(np.tri(300, dtype=bool))


@given(contexts(max_objects=70, max_attributes=7))
def test_any_form_of_the_matrix(matrix):
    expected = core.find_concepts(matrix).intents()
    strided = np.repeat(matrix, 2, axis=1)[:, ::2]
    for form in (np.asfortranarray(matrix), strided, matrix * 1.0, sp.csr_matrix(matrix)):
        np.testing.assert_array_equal(core.find_concepts(form).intents(), expected)


def test_order_does_not_depend_on_threads(monkeypatch):
    matrix = np.random.default_rng(0).random((400, 30)) < 0.3
    results = []
    for threads in (1, 5):
        monkeypatch.setattr(parallel, "thread_count", lambda threads=threads: threads)
        results.append(core.find_concepts(matrix).intents())
    np.testing.assert_array_equal(*results)


def test_refusal_suggests_a_support_that_fits():
    matrix = ~np.eye(40, dtype=bool)
    with pytest.raises(core.TooManyConcepts, match="more than 20,000") as refusal:
        core.find_concepts(matrix, max_concepts=20_000)
    assert 1 < len(core.find_concepts(matrix, refusal.value.suggested_support)) <= 20_000


def test_callback_cancels():
    def cancel(_fraction):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        core.find_concepts(~np.eye(80, dtype=bool), callback=cancel)


@pytest.mark.parametrize(
    "matrix, min_support, message",
    [
        ([1, 0], 0, "2-D"),
        ([[2]], 0, "only Booleans"),
        ([[np.nan]], 0, "only Booleans"),
        ([[1]], 0.5, "whole number of rows"),
        ([[1]], -1, "whole number of rows"),
        (np.ones((1, MAX_ATTRIBUTES + 1)), 0, "at most 20,000 attributes"),
    ],
)
def test_bad_input(matrix, min_support, message):
    with pytest.raises(ValueError, match=message):
        core.find_concepts(matrix, min_support)
