"""Covers, bases and stability against their definitions."""

from itertools import chain, combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from Orange.data import Table

from orangecontrib.fca import Scaling, core
from orangecontrib.fca.core.concepts.covers import covers_among
from orangecontrib.fca.core.concepts.stability import from_logarithm, log_stability
from tests.contexts import as_sets, contexts, extent_of, intent_of

supports = st.integers(0, 4)


def subsets(elements):
    sizes = range(len(elements) + 1)
    return map(frozenset, chain.from_iterable(combinations(elements, size) for size in sizes))


def closure(matrix, attributes):
    return intent_of(matrix, extent_of(matrix, attributes))


def true_covers(intents):
    return {
        (upper, lower)
        for upper in intents
        for lower in intents
        if upper < lower and not any(upper < between < lower for between in intents)
    }


def zoo():
    return Scaling(negations=True)(Table("zoo")).X


def check_covers(matrix, min_support):
    found = core.find_concepts(matrix, min_support)
    intents, edges = as_sets(found.intents()), core.cover_relation(found)
    expected = true_covers(intents)
    assert edges.shape == (len(expected), 2)
    assert {(intents[upper], intents[lower]) for upper, lower in edges} == expected


@given(contexts(), supports)
def test_covers(matrix, min_support):
    check_covers(matrix, min_support)


@given(contexts(max_objects=6, min_attributes=65, max_attributes=200), st.integers(0, 2))
def test_covers_of_wide_contexts(matrix, min_support):
    check_covers(matrix, min_support)


def test_covers_of_a_long_chain():
    check_covers(np.tri(70, dtype=bool), 0)
    check_covers(np.tri(70, dtype=bool)[:, ::-1], 0)


@given(contexts(), st.integers(0, 99))
def test_covers_among_any_concepts(matrix, seed):
    found = core.find_concepts(matrix)
    chosen = np.flatnonzero(np.random.default_rng(seed).random(len(found)) < 0.6)
    intents = as_sets(found.intents(chosen))
    edges = covers_among(found.packed_intents[chosen], matrix.shape[1])
    assert {(intents[upper], intents[lower]) for upper, lower in edges} == true_covers(intents)


def test_counts_on_zoo():
    found = core.find_concepts(zoo())
    edges = core.cover_relation(found)
    assert len(edges) == 19_051
    assert sorted(edges.tolist()) == sorted(covers_among(found.packed_intents, 36).tolist())
    assert len(core.canonical_basis(zoo())) == 389


@given(contexts(max_objects=7))
def test_stability(matrix):
    found = core.find_concepts(matrix)
    expected = np.array(
        [
            np.mean([intent_of(matrix, part) == intent for part in subsets(extent)])
            for extent, intent in zip(
                *map(as_sets, (found.extents(), found.intents())), strict=True
            )
        ]
    )
    exact = from_logarithm(log_stability(found.context, found.packed_intents))
    np.testing.assert_allclose(exact, np.c_[expected, expected], atol=1e-12)
    lower, upper = from_logarithm(log_stability(found.context, found.packed_intents, 1)).T
    assert np.all(lower <= expected + 1e-12) and np.all(expected <= upper + 1e-12)


def test_stability_of_large_extents_does_not_round_to_one():
    found = core.find_concepts(np.repeat([[1, 0], [0, 1]], 2000, axis=0))
    assert log_stability(found.context, found.packed_intents)[0].tolist() == [1999, 1999]
