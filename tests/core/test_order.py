"""Covers, bases and stability against their definitions."""

from itertools import chain, combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from Orange.data import Table

from orangecontrib.fca import Scaling, core
from orangecontrib.fca.core import basis as basis_module
from orangecontrib.fca.core.covers import covers_among
from orangecontrib.fca.core.stability import from_logarithm, log_stability
from tests.contexts import all_concepts, as_sets, contexts, extent_of, intent_of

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


def true_basis(matrix):
    basis = {}
    for premise in subsets(range(matrix.shape[1])):
        closed = closure(matrix, premise)
        if closed != premise and all(basis[p] <= premise for p in basis if p < premise):
            basis[premise] = closed
    return basis


def pairs(basis):
    premises = basis.premises()
    listed = list(zip(as_sets(premises), as_sets(premises | basis.conclusions()), strict=True))
    assert len(set(listed)) == len(listed)
    assert not (premises & basis.conclusions()).any()
    return listed


def follows(attributes, rules):
    while (grown := attributes.union(*(c for p, c in rules if p <= attributes))) != attributes:
        attributes = grown
    return attributes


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


@given(contexts(max_objects=16, max_attributes=9), supports, st.none() | st.integers(0, 4))
def test_basis_holds_the_pseudo_intents_within_the_bounds(matrix, min_support, max_premise):
    basis = core.canonical_basis(matrix, min_support, max_premise=max_premise)
    assert dict(pairs(basis)) == {
        premise: closed
        for premise, closed in true_basis(matrix).items()
        if len(extent_of(matrix, premise)) >= min_support
        and (max_premise is None or len(premise) <= max_premise)
    }
    assert basis.supports.tolist() == [len(extent_of(matrix, p)) for p, _ in pairs(basis)]


@given(contexts(max_objects=20, max_attributes=9))
def test_basis_is_sound_complete_and_not_redundant(matrix):
    rules = pairs(core.canonical_basis(matrix))
    for attributes in subsets(range(matrix.shape[1])):
        assert follows(attributes, rules) == closure(matrix, attributes)
    for rule in rules:
        assert follows(rule[0], set(rules) - {rule}) != rule[1]


@pytest.mark.parametrize("shape", [(5, 70), (5, 140), (30, 16)])
def test_basis_of_larger_contexts(shape, monkeypatch):
    monkeypatch.setattr(basis_module, "_WORK_PER_CALL", 100)
    matrix = np.random.default_rng(1).random(shape) < 0.5
    rules = pairs(core.canonical_basis(matrix))
    for premise, closed in rules:
        assert closed == closure(matrix, premise)
        assert all(c <= premise for p, c in rules if p < premise)
    # Complete: no step from an intent ends at a set that is not one.
    for _, intent in all_concepts(matrix):
        for attribute in range(0, shape[1], 3):
            assert follows(intent | {attribute}, rules) == closure(matrix, intent | {attribute})


def test_basis_refuses_what_is_too_large(monkeypatch):
    contranominal = ~np.eye(40, dtype=bool)
    with pytest.raises(core.TooManyConcepts) as refusal:
        core.canonical_basis(contranominal, max_concepts=1000)
    support = refusal.value.suggested_support
    assert len(core.canonical_basis(contranominal, support, max_concepts=1000)) == 0
    assert len(core.canonical_basis(contranominal, max_premise=2, max_concepts=1000)) == 0
    monkeypatch.setattr(basis_module, "MAX_RULES", 100)
    with pytest.raises(core.LimitError, match="more than 100 rules"):
        core.canonical_basis(zoo())


@given(contexts(), supports, st.sampled_from([0.1, 0.5, 0.8]), st.integers(1, 9))
def test_luxenburger_basis(matrix, min_support, min_confidence, max_premise):
    sizes = {intent: len(extent) for extent, intent in all_concepts(matrix, min_support)}
    basis = core.luxenburger_basis(
        matrix, min_support, min_confidence=min_confidence, max_premise=max_premise
    )
    counts = zip(basis.premise_supports, basis.supports, strict=True)
    assert dict(zip(pairs(basis), counts, strict=True)) == {
        (upper, lower): (sizes[upper], sizes[lower])
        for upper, lower in true_covers(sizes)
        if sizes[lower] / sizes[upper] >= min_confidence and len(upper) <= max_premise
    }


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
