"""The vote of varied covers, and what the rows outside their bags say about it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from .. import bitset
from ..bitset import ZERO
from ..jit import kernel, popcount
from ..parallel import map_in_threads
from ..progress import Callback, stage
from .grid import Grid
from .seeded_cover import MAX_TESTS, passing
from .varied_covers import N_STYLES, Covers, Hypotheses, add_votes, concatenate

_PRIOR_VOTES = 0.1  # decide a row that no hypothesis holds
_POWERS = (0.5, 0.65, 0.8, 1.0, 1.25, 1.5, 2.0, 3.0)
_BLOCK = 4_096  # rows that are voted on at once
_JUDGED_ROWS, _JUDGED_CELLS = 30_000, 2_000_000  # the most out-of-bag rows, and times the classes
_JUDGING_FOLDS = 5


@dataclass(frozen=True)
class Vote:
    """Each style's share of the votes for a class, mixed by `blend` and raised to `power`."""

    grid: Grid
    styles: list[Hypotheses]
    prior: np.ndarray
    blend: np.ndarray
    power: float

    def probabilities(self, bins: np.ndarray, callback: Callback | None = None) -> np.ndarray:
        def of_block(start: int, checkpoint: Callable[[], None]) -> np.ndarray:
            block = bins[start : start + _BLOCK]
            columns, everyone = self.grid.context(block), bitset.full_set(len(block))
            votes = np.zeros((len(self.styles), len(block), len(self.prior)))
            for style in np.flatnonzero(self.blend):
                checkpoint()
                add_votes(self.styles[style], columns, everyone, votes[style])
            return _sharpened(_mixed(_shares(votes, self.prior), self.blend), self.power)

        return np.vstack(map_in_threads(of_block, range(0, max(len(bins), 1), _BLOCK), callback))


class Verdict(NamedTuple):
    """What out-of-bag rows say: the share that is predicted rightly, and each feature's worth."""

    accuracy: float
    importances: np.ndarray


def cover_vote(covers: Covers, callback: Callback | None = None) -> tuple[Vote, Verdict]:
    """Blend the styles by their out-of-bag votes.

    A row is scored under a blend that was fitted to other rows, or the choice would flatter it.
    """
    sample = covers.sample
    prior = bitset.sizes(sample.classes) / len(sample.labels)
    n_judged = min(len(sample.labels), _JUDGED_ROWS, _JUDGED_CELLS // len(prior))
    votes, importances = _out_of_bag(covers, prior, n_judged, callback)
    judged = bitset.unpack(~np.bitwise_and.reduce(covers.bags), n_judged)
    shares, labels = _shares(votes[:, judged], prior), sample.labels[:n_judged][judged]
    truth = labels[:, None] == np.arange(len(prior))
    folds, n_right = covers.rows[:n_judged][judged] % _JUDGING_FOLDS, 0
    for fold in range(_JUDGING_FOLDS):
        held = folds == fold
        mixed = _mixed(shares[:, held], _blend(shares[:, ~held], truth[~held]))
        n_right += int(np.sum(mixed.argmax(axis=1) == labels[held]))
    blend = _blend(shares, truth)
    mixed = _mixed(shares, blend)
    power = min(_POWERS, key=lambda power: np.sum((_sharpened(mixed, power) - truth) ** 2))
    styles = [concatenate(covers.covers[style::N_STYLES]) for style in range(N_STYLES)]
    accuracy = n_right / len(labels) if len(labels) else np.nan
    verdict = Verdict(accuracy, np.maximum(_mixed(importances, blend), 0))
    return Vote(covers.grid, styles, prior, blend, power), verdict


def _out_of_bag(
    covers: Covers, prior: np.ndarray, n_rows: int, callback: Callback | None
) -> tuple[np.ndarray, np.ndarray]:
    """For each style, the first rows' votes from covers that left them out, and importances."""
    sample, judged = covers.sample, bitset.full_set(n_rows)
    feature_of = covers.grid.features_of(2 * np.arange(len(sample.columns)))

    def of_style(style: int, checkpoint: Callable[[], None]) -> tuple[np.ndarray, np.ndarray]:
        votes, lost = np.zeros((n_rows, len(prior))), np.zeros(sample.bins.shape[1])
        for index in range(style, len(covers.covers), N_STYLES):
            checkpoint()
            cover, rows = covers.covers[index], judged & ~covers.bags[index][: len(judged)]
            add_votes(cover, sample.columns, rows, votes)
            _add_losses(cover, sample.columns, sample.classes, prior, feature_of, rows, lost)
        return votes, lost / (votes.sum() or 1)

    votes, lost = zip(*map_in_threads(of_style, range(N_STYLES), stage(callback)), strict=True)
    return np.array(votes), np.array(lost)


def _shares(votes: np.ndarray, prior: np.ndarray) -> np.ndarray:
    votes = votes + _PRIOR_VOTES * prior
    return votes / votes.sum(axis=-1, keepdims=True)


def _mixed(by_style: np.ndarray, blend: np.ndarray) -> np.ndarray:
    return np.einsum("s,s...->...", blend, by_style)


def _sharpened(probabilities: np.ndarray, power: float) -> np.ndarray:
    raised = probabilities**power
    return raised / raised.sum(axis=1, keepdims=True)


def _blend(shares: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The mix with the least Brier score, drawn towards equal parts as by one more row."""
    root = np.linalg.cholesky(np.einsum("src,trc->st", shares, shares) + np.eye(N_STYLES))
    target = np.einsum("src,rc->s", shares, truth.astype(float)) + 1 / N_STYLES
    weights = nnls(root.T, np.linalg.solve(root, target))[0]
    return weights / weights.sum()


@kernel
def _add_losses(
    cover: Hypotheses,
    columns: np.ndarray,
    classes: np.ndarray,
    prior: np.ndarray,
    feature_of: np.ndarray,
    rows: np.ndarray,
    lost: np.ndarray,
) -> None:
    """Add the votes for the true class, beyond chance, that shuffling each feature would cost.

    After a shuffle, a row that passes a hypothesis's other tests passes the feature's as often as
    any row does. That gives the mean over all shuffles without making one.
    """
    n_words, n_rows = len(rows), 0
    for word in range(n_words):
        n_rows += popcount(rows[word])
    features, failing = np.empty(MAX_TESTS, np.int64), np.empty((MAX_TESTS, n_words), np.uint64)
    once, twice = np.empty(n_words, np.uint64), np.empty(n_words, np.uint64)
    for index in range(len(cover.labels)):
        tests = cover.tests[cover.starts[index] : cover.starts[index + 1]]
        n_features = _failing_by_feature(tests, columns, feature_of, rows, features, failing)
        for word in range(n_words):
            once[word] = twice[word] = ZERO
        for slot in range(n_features):
            for word in range(n_words):
                twice[word] |= once[word] & failing[slot, word]
                once[word] |= failing[slot, word]
        own, chance = classes[cover.labels[index]], prior[cover.labels[index]]
        inside = 0.0
        for word in range(n_words):
            held = rows[word] & ~once[word]
            inside += popcount(held & own[word]) - chance * popcount(held)
        for slot in range(n_features):
            n_failing = n_near = n_own_near = 0
            for word in range(n_words):
                near = failing[slot, word] & ~twice[word]
                n_failing += popcount(failing[slot, word])
                n_near += popcount(near)
                n_own_near += popcount(near & own[word])
            shuffled = (1 - n_failing / max(n_rows, 1)) * (inside + n_own_near - chance * n_near)
            lost[features[slot]] += cover.votes[index] * (inside - shuffled)


@kernel
def _failing_by_feature(
    tests: np.ndarray,
    columns: np.ndarray,
    feature_of: np.ndarray,
    rows: np.ndarray,
    features: np.ndarray,
    failing: np.ndarray,
) -> int:
    """List the tested features, with the rows that fail on each; return their number."""
    n_features = 0
    for test in tests:
        slot, features[n_features] = 0, feature_of[test >> 1]
        while features[slot] != features[n_features]:
            slot += 1
        if slot == n_features:
            n_features += 1
            for word in range(len(rows)):
                failing[slot, word] = ZERO
        for word in range(len(rows)):
            failing[slot, word] |= rows[word] & ~passing(columns, test, word)
    return n_features
