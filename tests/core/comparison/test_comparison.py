import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orangecontrib.fca.core import find_concepts
from orangecontrib.fca.core.comparison import similarity, whole
from orangecontrib.fca.core.comparison.pairing import compare_concepts
from orangecontrib.fca.core.comparison.similarity import mean_similarity
from tests.contexts import all_concepts, as_sets, contexts


def disturbed(matrix, seed, share=0.15):
    return matrix ^ (np.random.default_rng(seed).random(matrix.shape) < share)


def mean_best_jaccard(sets, others):
    return np.mean([max(len(a & b) / len(a | b) if a | b else 1 for b in others) for a in sets])


def mean_best_concept(concepts, others):
    def nearness(first, second):
        pairs = zip(first, second, strict=True)
        return sum(len(a & b) / len(a | b) if a | b else 1 for a, b in pairs) / 2

    return np.mean([max(nearness(concept, other) for other in others) for concept in concepts])


def check_against_the_definition(first, second, min_support):
    found = [find_concepts(matrix, min_support) for matrix in (first, second)]
    comparison = compare_concepts(*found)
    expected = [all_concepts(matrix, min_support) for matrix in (first, second)]
    listed = [list(zip(as_sets(f.extents()), as_sets(f.intents()), strict=True)) for f in found]
    for pairs, part in [
        (comparison.same_concept, slice(2)),
        (comparison.same_extent, 0),
        (comparison.same_intent, 1),
    ]:
        own, other = ({concept[part] for concept in side} for side in expected)
        assert len(pairs) == len(own & other)
        assert all(listed[0][i][part] == listed[1][j][part] for i, j in pairs)
        if part in (0, 1):
            near = mean_similarity(comparison, of_extents=part == 0)
            assert near.exact
            assert near.recall == pytest.approx(mean_best_jaccard(own, other))
            assert near.precision == pytest.approx(mean_best_jaccard(other, own))
    near = whole.concept_similarity(comparison)
    assert near.recall == pytest.approx(mean_best_concept(*expected))
    assert near.precision == pytest.approx(mean_best_concept(*expected[::-1]))


@given(contexts(), st.integers(0, 999), st.integers(0, 3))
def test_matches_and_similarity_equal_brute_force(matrix, seed, min_support):
    check_against_the_definition(matrix, disturbed(matrix, seed), min(min_support, len(matrix)))


@pytest.mark.parametrize("shape", [(64, 7), (200, 8), (7, 64), (8, 200)])
@pytest.mark.parametrize("share", [0.002, 0.1])
def test_sets_of_several_words(shape, share):
    matrix = np.random.default_rng(1).random(shape) < 0.4
    check_against_the_definition(matrix, disturbed(matrix, 2, share), 0)


def test_a_scan_resumes_where_it_stopped(monkeypatch):
    # Uncompiled, the kernels read the patched constant.
    monkeypatch.setattr(similarity, "_WORK_PER_CALL", 3)
    monkeypatch.setattr(similarity, "popcount", lambda word: int(word).bit_count())
    monkeypatch.setattr(similarity, "lowest_bit", lambda w: (int(w) & -int(w)).bit_length() - 1)
    monkeypatch.setattr(similarity, "bit", lambda element: np.uint64(1 << (element & 63)))
    for name in ("_scan_extents", "_scan_intents"):
        monkeypatch.setattr(similarity, name, getattr(similarity, name).py_func)
    monkeypatch.setattr(whole, "_WORK_PER_CALL", 3)
    monkeypatch.setattr(whole, "popcount", similarity.popcount)
    monkeypatch.setattr(whole, "_scan", whole._scan.py_func)
    matrix = np.random.default_rng(3).random((12, 7)) < 0.5
    check_against_the_definition(matrix, disturbed(matrix, 4), 0)


@pytest.mark.parametrize("of_extents", [True, False])
def test_a_sampled_similarity_is_labelled_seeded_and_near(monkeypatch, of_extents):
    matrix = np.random.default_rng(0).random((60, 18)) < 0.5
    comparison = compare_concepts(find_concepts(matrix), find_concepts(disturbed(matrix, 1)))
    exact = mean_similarity(comparison, of_extents)
    monkeypatch.setattr(similarity, "MAX_EXACT_PAIRS", 1000)
    sampled = mean_similarity(comparison, of_extents)
    assert exact.exact and not sampled.exact
    assert sampled == mean_similarity(comparison, of_extents)
    assert sampled != mean_similarity(comparison, of_extents, seed=1)
    assert abs(sampled.recall - exact.recall) < 4 * sampled.standard_error < 0.03
    assert abs(sampled.precision - exact.precision) < 4 * sampled.standard_error


def test_contexts_must_have_one_shape():
    with pytest.raises(ValueError, match="different shapes"):
        compare_concepts(find_concepts(np.eye(3)), find_concepts(np.eye(4)))


def test_lattices_larger_than_one_batch():
    # Every set of 19 attributes is an intent; without one object, only those that hold its gap.
    whole = ~np.eye(19, dtype=bool)
    short = whole.copy()
    short[0] = True
    comparison = compare_concepts(find_concepts(whole), find_concepts(short))
    assert len(comparison.same_intent) == len(comparison.same_extent) == 2**18
    assert len(compare_concepts(comparison.reference, comparison.reference).same_concept) == 2**19
