"""The forest's kernels against their definitions."""

from itertools import product

import numpy as np
import pytest
from scipy.special import softmax

from orangecontrib.fca.core import bitset, parallel
from orangecontrib.fca.core.intervals import additive, cover_vote
from orangecontrib.fca.core.intervals.grid import Grid
from orangecontrib.fca.core.intervals.patterns import IntervalPatterns
from orangecontrib.fca.core.intervals.reshaping import GAP_SIZE, Shape, reshape
from orangecontrib.fca.core.intervals.rules import Examples
from orangecontrib.fca.core.intervals.varied_covers import add_votes, varied_covers

SEEDS = pytest.mark.parametrize("seed", range(8))


def random_examples(seed, n_rows=90):
    random = np.random.default_rng(seed)
    values = random.integers(0, [4, 6, 1000, 3], (n_rows, 4)).astype(float)
    values[:, 2] = random.permutation(n_rows) // 2
    values[:, :2][random.random((n_rows, 2)) < 0.1 * (seed % 2)] = np.nan
    patterns = IntervalPatterns(values, [True, False, False, True])
    labels = (np.nan_to_num(values[:, 1]) // 2 + (random.random(n_rows) < 0.2)).astype(int) % 3
    return Examples(patterns, labels, np.ones(n_rows), 3, np.zeros(4, bool))


def passes(grid, bins, tests):
    """For each tested feature, whether each row passes."""
    return {feature: mask[bins[:, feature]] for feature, mask in grid.masks(tests).items()}


def inside(grid, bins, tests):
    return np.all([np.ones(len(bins), bool), *passes(grid, bins, tests).values()], axis=0)


def hypotheses(cover):
    return zip(
        map(cover.tests_of, range(len(cover.labels))), cover.labels, cover.votes, strict=True
    )


@SEEDS
def test_a_column_is_its_mask_and_its_interval(seed):
    examples = random_examples(seed)
    grid, values = Grid(examples), examples.patterns.values
    bins = grid.bins(values)
    for index, column in enumerate(bitset.unpack(grid.context(bins), len(bins))):
        for test, expected in (2 * index, column), (2 * index + 1, ~column):
            ((feature, mask),) = grid.masks([test]).items()
            assert mask[bins[:, feature]].tolist() == expected.tolist()
            holds = grid.interval(feature, mask, 4).holds(values[:, feature])
            assert holds.tolist() == expected.tolist()


@SEEDS
def test_covers_hold_their_bags_and_the_pure_ones_no_foe(seed):
    found = varied_covers(random_examples(seed), 6, seed)
    bins, labels = found.sample.bins, found.sample.labels
    for index, (bag, cover) in enumerate(zip(found.bags, found.covers, strict=True)):
        bag, covered = bitset.unpack(bag, len(bins)), np.zeros(len(bins), bool)
        for tests, label, vote in hypotheses(cover):
            rows = inside(found.grid, bins, tests) & bag
            own, foes = rows & (labels == label), rows & (labels != label)
            new, purity = np.sum(own & ~covered), own.sum() / rows.sum()
            assert new > 0
            worth = purity**2 * own.sum() / (own.sum() + 2) * np.sqrt(new / own.sum())
            assert vote == pytest.approx(worth, rel=1e-5)
            if index % 3 and foes.any():  # only the seed's twin can stop it short
                assert any((bins[own] == row).all(axis=1).any() for row in bins[foes])
            covered |= own
        assert covered.tolist() == bag.tolist()


@SEEDS
def test_votes_and_the_loss_by_shuffling(seed):
    found = varied_covers(random_examples(seed), 3, seed)
    sample, grid, cover = found.sample, found.grid, found.covers[seed % 3]
    left_out = ~bitset.unpack(found.bags[seed % 3], len(sample.bins))
    bins, labels, prior = sample.bins[left_out], sample.labels[left_out], np.array([0.2, 0.3, 0.5])

    def votes_for(rows):
        votes = np.zeros((len(rows), 3))
        for tests, label, vote in hypotheses(cover):
            votes[inside(grid, rows, tests), label] += vote
        return votes

    def merit(rows):
        return np.sum(votes_for(rows) * ((labels[:, None] == np.arange(3)) - prior))

    votes, lost, rows = np.zeros((len(left_out), 3)), np.zeros(4), bitset.pack(left_out)
    add_votes(cover, sample.columns, rows, votes)
    np.testing.assert_allclose(votes[left_out], votes_for(bins))
    assert not votes[~left_out].any()
    feature_of = grid.features_of(2 * np.arange(len(sample.columns)))
    cover_vote._add_losses(cover, sample.columns, sample.classes, prior, feature_of, rows, lost)
    feature = seed % 4
    shuffles = (  # all rotations give each row each value once, as all shuffles do
        np.where(np.arange(4) == feature, np.roll(bins, by, axis=0), bins)
        for by in range(len(bins))
    )
    assert lost[feature] == pytest.approx(merit(bins) - np.mean(list(map(merit, shuffles))))


def test_the_number_of_threads_changes_nothing(monkeypatch):
    results = []
    for count in (1, 3):
        monkeypatch.setattr(parallel, "thread_count", lambda count=count: count)
        found = varied_covers(random_examples(1, 300), 12, 0)
        results.append(cover_vote.cover_vote(found)[0].probabilities(found.sample.bins))
    np.testing.assert_array_equal(*results)


def possible_tests(n_bins, is_categorical):
    """Every mask that a test can have, with its size."""
    yield np.ones(n_bins, bool), 0
    for gaps in (False, True):
        if is_categorical:
            for mask in product((False, True), repeat=n_bins - 1):
                n_named = sum(taken != mask[-1] for taken in mask)
                size = 0.6 + n_named * max(np.log2(n_bins - 1) / 4, 0.25)
                yield np.array([gaps, *mask]), size + GAP_SIZE * gaps
            continue
        for low, high in product(range(1, n_bins), range(n_bins)):
            mask = (low <= np.arange(n_bins)) & (np.arange(n_bins) <= high)
            mask[0] = gaps
            yield mask, 1 + (1 < low <= high < n_bins - 1) + GAP_SIZE * gaps


@SEEDS
def test_no_other_test_of_one_feature_beats_a_reshaped_box(seed):
    examples, price = random_examples(seed, 40), 0.4
    grid = Grid(examples)
    layout, bins = grid.layout, grid.bins(examples.patterns.values)
    profit = np.random.default_rng(seed).normal(size=40) + (examples.labels == 1) - 0.5
    shape = Shape(np.ones(len(grid.context(bins)), np.uint8), np.zeros(4))
    failures = reshape(np.ascontiguousarray(bins.T), layout, profit, price, shape)
    passed = shape.allowed[bins + layout.first] == 1
    assert failures.tolist() == (~passed).sum(axis=1).tolist()
    assert shape.sizes.any()
    for feature in range(4):
        others = np.delete(passed, feature, axis=1).all(axis=1)
        best = max(
            profit[others & mask[bins[:, feature]]].sum() - price * size
            for mask, size in possible_tests(layout.n_bins[feature], layout.categorical[feature])
        )
        assert profit[failures == 0].sum() - price * shape.sizes[feature] == pytest.approx(best)


@SEEDS
def test_descent_ends_at_the_constrained_optimum(seed):
    random, ridge, lasso = np.random.default_rng(seed), 0.5, 0.05
    members = np.vstack([np.ones(70, bool), random.random((4, 70)) < 0.4])
    sets, signs = bitset.pack(members), random.choice([-1.0, 1.0], (5, 3))
    fit = additive.Fit(random.random(70), random.dirichlet([0.3] * 3, 70), np.full((70, 3), 1 / 3))
    np.testing.assert_allclose(additive.totals(sets, fit.weights), members @ fit.weights)
    scores = np.zeros((5, 3))
    additive.descend(fit, sets, signs, scores, ridge, lasso, 300)
    np.testing.assert_allclose(fit.probabilities, softmax(members.T @ scores, axis=1))
    slope = members @ (fit.weights[:, None] * (fit.targets - fit.probabilities))
    np.testing.assert_allclose(slope[0], 0, atol=1e-6)
    rise = (signs * (slope - ridge * scores) - lasso)[1:]
    assert np.all(scores[1:] * signs[1:] >= 0)
    assert np.all(np.where(scores[1:] != 0, np.abs(rise), rise) < 1e-6)


@pytest.mark.parametrize("is_noise", [True, False])
def test_only_noise_ends_a_cover_early(is_noise):
    random = np.random.default_rng(0)
    values = random.random((4000, 3))
    labels = random.integers(8, size=4000) if is_noise else (values * 5).astype(int).sum(1) % 2
    patterns = IntervalPatterns(values, [False] * 3)
    found = varied_covers(Examples(patterns, labels, np.ones(4000), 8, np.zeros(3, bool)), 9, 0)
    covered = ~bitset.unpack(found.bags[8], 4000)
    for tests, label, _ in hypotheses(found.covers[8]):
        covered |= inside(found.grid, found.sample.bins, tests) & (found.sample.labels == label)
    assert covered.all() != is_noise
    assert len(found.covers[8].labels) >= 400  # a chessboard is as long a job as noise
