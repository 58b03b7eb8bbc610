import pickle
import tracemalloc
from concurrent.futures import CancelledError
from itertools import combinations_with_replacement, product

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.generated import noisy_patterns
from orangecontrib.fca import core
from orangecontrib.fca.core import bitset, parallel
from orangecontrib.fca.core.factorization import tolerant
from orangecontrib.fca.core.factorization.assignment import assign_rows
from orangecontrib.fca.core.factorization.cells import as_cells
from tests.contexts import as_sets, contexts


def subsets(count):
    return np.array(list(product([False, True], repeat=count))).reshape(2**count, count)


def fewest_wrong_by_row(matrix, known, intents):
    unions = subsets(len(intents)) @ intents
    return ((matrix[:, None] != unions) & known[:, None]).sum(axis=2).min(axis=1)


def optimum(matrix, known, n_factors):
    choices = combinations_with_replacement(subsets(matrix.shape[1]), n_factors)
    return min(fewest_wrong_by_row(matrix, known, np.array(rows)).sum() for rows in choices)


def some_known(matrix, gaps):
    return np.random.default_rng(matrix.sum()).random(matrix.shape) >= gaps


@settings(max_examples=40)
@given(contexts(10, 5, 4, 3), st.integers(1, 3), st.sampled_from([0, 0.25]))
def test_small_matrices_get_the_optimum(matrix, n_factors, gaps):
    known = some_known(matrix, gaps)
    found = core.factorize(matrix, "tolerant", n_factors=n_factors, known=known)
    assert len(found) <= n_factors
    assert found.n_wrong == optimum(matrix, known, n_factors)


@settings(max_examples=40)
@given(contexts(70, 70), st.sampled_from([None, 1, 4]), st.sampled_from([0, 0.25, 1]))
def test_the_figures_follow_from_the_factors(matrix, n_factors, gaps):
    known = some_known(matrix, gaps)
    found = core.factorize(matrix, "tolerant", n_factors=n_factors, known=known)
    extents, intents = found.object_factors, found.factor_attributes
    covered = extents @ intents
    assert found.n_added == np.sum(covered & known & ~matrix)
    assert found.n_unexplained == np.sum(~covered & known & matrix)
    boxes = [np.outer(*factor) & known for factor in zip(extents.T, intents, strict=True)]
    np.testing.assert_allclose(found.fullness, [matrix[box].mean() for box in boxes])
    np.testing.assert_array_equal(found.transform(matrix, known), extents)
    np.testing.assert_array_equal(found.inverse_transform(extents), covered)
    assert len(found.error_curve) > len(found)
    assert (np.diff(found.error_curve) <= 0).all()


@given(contexts(70, 70, 1, 1), st.integers(1, 9), st.sampled_from([0, 0.3]))
def test_each_row_gets_its_best_factors_on_its_own(matrix, n_factors, gaps):
    known = some_known(matrix, gaps)
    intents = np.random.default_rng(n_factors).random((n_factors, matrix.shape[1])) < 0.25

    def assigned(rows):
        extents = assign_rows(as_cells(matrix[rows], known[rows]), bitset.pack(intents))
        return bitset.unpack(extents, len(matrix[rows])).T

    factors = assigned(slice(None))
    wrong = ((factors @ intents != matrix) & known).sum(axis=1)
    np.testing.assert_array_equal(wrong, fewest_wrong_by_row(matrix, known, intents))
    np.testing.assert_array_equal(assigned(slice(None, None, -2)), factors[::-2])


@pytest.mark.parametrize("case", [(600, 30, 5, 0.1, 0), (600, 30, 3, 0.15, 0.3)], ids=str)
def test_planted_patterns_are_found(case):
    matrix, known, intents = noisy_patterns(*case, seed=0)
    found = core.factorize(matrix, "tolerant", known=known)
    assert len(found) == len(intents)
    assert set(as_sets(found.factor_attributes)) == set(as_sets(intents))
    assert not found.at_limit


def test_rare_patterns_in_a_sparse_matrix_are_found():
    random = np.random.default_rng(0)
    intents = np.kron(np.eye(6, 50), np.ones(10)) > 0
    matrix = (random.random((2000, 6)) < 0.015) @ intents & (random.random((2000, 500)) < 0.9)
    found = core.factorize(matrix | (random.random(matrix.shape) < 0.005), "tolerant")
    assert sorted(found.factor_attributes.tolist()) == sorted(intents.tolist())


@pytest.mark.parametrize("rates", [0.05, 0.5, 0.9, np.linspace(0.02, 0.95, 30)], ids=np.size)
def test_noise_has_no_factors(rates):
    assert not len(core.factorize(np.random.default_rng(0).random((400, 30)) < rates, "tolerant"))


def test_what_lies_under_a_gap_does_not_count():
    matrix, known, _ = noisy_patterns(100, 16, 2, 0.05, 0.3, seed=0)
    first, *others = (
        core.factorize(np.where(known, matrix, filler), "tolerant", known=known)
        for filler in (0, 1, np.nan)
    )
    assert len(first) == 2
    for other in others:
        np.testing.assert_array_equal(other.object_factors, first.object_factors)


def test_the_result_depends_on_neither_threads_nor_storage(monkeypatch):
    matrix = np.random.default_rng(0).random((60, 20)) < 0.4
    results = []
    for threads, form in ((1, np.array), (3, sp.csr_matrix), (2, np.asfortranarray)):
        monkeypatch.setattr(parallel, "thread_count", lambda threads=threads: threads)
        results.append(pickle.dumps(core.factorize(form(matrix), "tolerant", n_factors=4)))
    assert results[0] == results[1] == results[2]


def test_a_long_sparse_matrix_is_sampled_and_stays_packed(monkeypatch):
    monkeypatch.setattr(tolerant, "_SAMPLE_ROWS", (500, 500))
    shape = 20_000, 1_000
    patterns = sp.kron(sp.eye(3, 100), np.ones((1, 10)), "csr")
    matrix = patterns[np.arange(shape[0]) % 3]
    core.factorize(matrix[:50], "tolerant")  # compiling takes memory too
    tracemalloc.start()
    found = core.factorize(matrix, "tolerant")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(found), found.n_wrong) == (3, 0)
    assert peak < shape[0] * shape[1]


def test_a_choice_that_meets_its_limit_says_so():
    found = core.factorize(noisy_patterns(300, 30, 5, 0.05, 0, 0).matrix, "tolerant", max_factors=2)
    assert len(found) == 2
    assert found.at_limit
    with pytest.raises(core.Refusal, match="n_factors=1"):
        found.cut(max_factors=1)


def test_progress_rises_and_cancels():
    matrix, fractions = noisy_patterns(100, 16, 2, 0.05, 0, seed=0).matrix, []
    core.factorize(matrix, "tolerant", callback=fractions.append)
    assert len(fractions) > 10
    assert (np.diff([0, *fractions, 1]) >= -1e-9).all()

    def cancel(_fraction):
        raise CancelledError

    with pytest.raises(CancelledError):
        core.factorize(matrix, "tolerant", callback=cancel)


@pytest.mark.parametrize(
    "options, words",
    [
        ({"n_factors": 0}, "n_factors"),
        ({"n_factors": 2.5}, "n_factors"),
        ({"n_factors": 501}, "at most 500"),
        ({"n_factors": 3, "max_factors": 2}, "above max_factors"),
        ({"seed": -1}, "seed"),
        ({"coverage": 0.9}, "n_factors"),
        ({"cover_weight": 0}, "does not read the class"),
        ({"known": np.ones((2, 3), bool)}, "3 rows and 3 columns"),
        ({"algorithm": "grecond", "n_factors": 2}, "max_factors"),
        ({"matrix": 2 * np.eye(3), "known": np.ones((3, 3), bool)}, "zero or one"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(core.Refusal, match=words):
        core.factorize(**{"matrix": np.eye(3), "algorithm": "tolerant", **options})
