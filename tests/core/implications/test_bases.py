import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orangecontrib.fca import core
from orangecontrib.fca.core.implications import basis as basis_module
from tests.contexts import all_concepts, as_sets, contexts, extent_of
from tests.core.concepts.test_order import (
    closure,
    subsets,
    supports,
    true_covers,
    zoo,
)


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
    monkeypatch.setattr(basis_module, "WORK_PER_CALL", 100)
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


@pytest.mark.parametrize("min_support", [2, 9, 40])
def test_packed_extents_prune_a_tall_context_as_its_rows_would(min_support):
    matrix = np.random.default_rng(0).random((200, 12)) < np.linspace(0.1, 0.9, 12)
    matrix[:, 5] |= matrix[:, 4] & matrix[:, 10]
    whole = core.canonical_basis(matrix)
    kept = {rule for rule, n in zip(pairs(whole), whole.supports, strict=True) if n >= min_support}
    assert set(pairs(core.canonical_basis(matrix, min_support))) == kept != set()
