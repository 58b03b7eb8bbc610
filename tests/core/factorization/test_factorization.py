from collections import Counter
from itertools import combinations
from math import log2

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

from orangecontrib.fca import core
from orangecontrib.fca.core.factorization import fewest
from orangecontrib.fca.core.factorization import search as factorization
from tests.contexts import all_concepts, as_sets, contexts, extent_of, intent_of

TIE = 1e-12
weights = st.sampled_from([0, 0.3, 0.5, 1])


def bits(*rows):
    return np.array([[cell == "1" for cell in row] for row in rows])


# The first paper's animals, over bc bw gn gy fn fy hn hy.
ANIMALS = bits("01010110", "01011001", "10100101", "01101010", "10011010")


def entropy(labels):
    counts = Counter(labels).values()
    if len(counts) < 2:
        return 0
    return -sum(n / len(labels) * log2(n / len(labels)) for n in counts) / log2(len(counts))


def decision(extent, classes):
    known = [row for row, label in enumerate(classes) if not np.isnan(label)]
    sides = [[classes[row] for row in known if (row in extent) == side] for side in (True, False)]
    return 1 - sum(len(side) / len(known) * entropy(side) for side in sides)


def cells(extent, intent):
    return {(row, column) for row in extent for column in intent}


def reference(matrix, classes, weight, choose):
    uncovered = set(map(tuple, np.argwhere(matrix).tolist()))

    def score(extent, intent):
        gain = len(cells(extent, intent) & uncovered)
        if not gain:
            return -np.inf
        return weight * gain / len(uncovered) + (1 - weight) * decision(extent, classes)

    intents = []
    while uncovered:
        intents.append(choose(matrix, score))
        uncovered -= cells(extent_of(matrix, intents[-1]), intents[-1])
    return intents


def grow(matrix, score):
    intent, best = frozenset(), -np.inf
    while True:
        grown = None
        for attribute in sorted(set(range(matrix.shape[1])) - intent):
            extent = extent_of(matrix, intent | {attribute})
            closure = intent_of(matrix, extent)
            if score(extent, closure) > best + TIE:
                grown, best = closure, score(extent, closure)
        if grown is None:
            return intent
        intent = grown


def best_of_all(matrix, score):
    scores = {intent: score(extent, intent) for extent, intent in all_concepts(matrix)}
    best = [intent for intent in scores if scores[intent] >= max(scores.values()) - TIE]
    return max(best, key=lambda intent: [column in intent for column in range(matrix.shape[1])])


def labels_for(matrix):
    classes = np.random.default_rng(matrix.sum()).choice([0, 1, 2, np.nan], len(matrix))
    classes[0] = 0
    return classes


@given(
    contexts(min_objects=1)
    | contexts(min_objects=60, max_objects=140, max_attributes=5)
    | contexts(min_objects=1, max_objects=4, min_attributes=60, max_attributes=70),
    weights,
)
@pytest.mark.parametrize("algorithm, choose", [("grecond", grow), ("grecon", best_of_all)])
def test_same_factors_as_the_definition(algorithm, choose, matrix, weight):
    classes = labels_for(matrix)
    found = core.factorize(matrix, algorithm, classes=classes, cover_weight=weight)
    assert as_sets(found.factor_attributes) == reference(matrix, classes, weight, choose)
    expected = [decision(extent, classes) for extent in as_sets(found.object_factors.T)]
    assert found.decision_ability == pytest.approx(expected)


@pytest.mark.parametrize("weight", [1, 0.5])
def test_sparse_context_gives_the_definitions_factors(weight):
    matrix = np.random.default_rng(0).random((70, 70)) < 0.03
    classes = labels_for(matrix)
    found = core.factorize(sp.csr_matrix(matrix), classes=classes, cover_weight=weight)
    assert as_sets(found.factor_attributes) == reference(matrix, classes, weight, grow)


@given(contexts(max_objects=80, max_attributes=12))
@pytest.mark.parametrize("algorithm", ["grecond", "grecon", "fewest"])
def test_exact_cover_by_concepts(algorithm, matrix):
    found = core.factorize(matrix, algorithm)
    np.testing.assert_array_equal(found.object_factors @ found.factor_attributes, matrix)
    factors = zip(as_sets(found.object_factors.T), as_sets(found.factor_attributes), strict=True)
    assert set(factors) <= all_concepts(matrix)
    np.testing.assert_array_equal(found.transform(matrix), found.object_factors)
    np.testing.assert_array_equal(found.inverse_transform(found.object_factors), matrix)
    assert found.new_coverage.sum() == found.n_ones == matrix.sum()


def test_the_papers_example():
    found = core.factorize(ANIMALS)
    expected = bits("01101010", "10011010", "01010000", "10100101", "01011001", "01010110")
    np.testing.assert_array_equal(found.factor_attributes, expected)
    np.testing.assert_array_equal(found.transform(bits("10011010")), bits("010000"))


def test_xor_ends_though_every_first_candidate_scores_zero():
    xor = bits("1010", "1001", "0110", "0101")
    found = core.factorize(xor, classes=["no", "yes", "yes", "no"], cover_weight=0)
    assert found.object_factors.sum(axis=0).tolist() == [1, 1, 1, 1]


@given(contexts(), st.sampled_from([0.1, 0.5, 0.9, 1]), st.none() | st.integers(1, 5))
def test_stops_at_a_share_or_a_number(matrix, coverage, max_factors):
    exact = core.factorize(matrix)
    covered = np.cumsum([0, *exact.new_coverage])
    needed = int(np.argmax(covered >= coverage * matrix.sum() - 1e-9))
    expected = exact.factor_attributes[:needed][:max_factors]
    found = core.factorize(matrix, coverage=coverage, max_factors=max_factors)
    np.testing.assert_array_equal(found.factor_attributes, expected)
    np.testing.assert_array_equal(exact.cut(coverage, max_factors).factor_attributes, expected)


def count_irreducible(rows):
    sets = set(as_sets(rows))
    return sum(one != set().union(*(other for other in sets if other < one)) for one in sets)


@given(contexts(max_objects=30, max_attributes=30))
def test_fewest_beats_the_rows_and_the_columns(matrix):
    found = core.factorize(matrix, "fewest")
    assert len(found) <= min(count_irreducible(matrix), count_irreducible(matrix.T))
    np.testing.assert_array_equal(
        found.factor_attributes, core.factorize(matrix, "fewest").factor_attributes
    )


@given(contexts(max_objects=6, max_attributes=6))
def test_fewest_is_optimal_on_tiny_contexts_and_its_bound_is_sound(matrix):
    rectangles = [cells(*concept) for concept in all_concepts(matrix)]
    optimum = next(
        count
        for count in range(7)
        for chosen in combinations(rectangles, count)
        if len(set().union(*chosen)) == matrix.sum()
    )
    found = core.factorize(matrix, "fewest")
    assert found.lower_bound <= optimum == len(found)


def test_fewest_finds_planted_factors():
    random = np.random.default_rng(0)
    matrix = (random.random((300, 12)) < 0.3) @ (random.random((12, 60)) < 0.3)
    found = core.factorize(matrix, "fewest")
    assert found.lower_bound == len(found) == 12


@pytest.mark.parametrize(
    "options, message",
    [
        ({"algorithm": "asso"}, "Unknown algorithm"),
        ({"cover_weight": 0.5}, "needs one categorical class"),
        ({"cover_weight": 0.5, "classes": [np.nan] * 5}, "needs one categorical class"),
        ({"cover_weight": 2}, "from 0 to 1"),
        ({"classes": [0]}, "one label for each"),
        ({"coverage": 90}, "at most 1"),
        ({"max_factors": 0}, "whole number"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        core.factorize(ANIMALS, **options)


def test_refusals_say_what_to_change(monkeypatch):
    with pytest.raises(core.LimitError, match="Use GreConD"):
        core.factorize(~np.eye(40, dtype=bool), "grecon")
    monkeypatch.setattr(fewest, "MAX_ONES", 19)
    with pytest.raises(core.LimitError, match="Use GreConD"):
        core.factorize(ANIMALS, "fewest")
    monkeypatch.setattr(factorization, "MAX_FACTORS", 5)
    with pytest.raises(core.LimitError, match="Stop at a smaller share"):
        core.factorize(ANIMALS)


@pytest.mark.parametrize("algorithm", ["grecond", "grecon", "fewest"])
def test_progress_rises_to_one(algorithm):
    fractions = []
    core.factorize(ANIMALS, algorithm, callback=fractions.append)
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1
