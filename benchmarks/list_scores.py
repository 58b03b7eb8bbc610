"""Folds and scores for the benchmarks of rule lists."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from Orange.data import Table
from sklearn.model_selection import StratifiedKFold

TABLES = (
    "breast-cancer", "colic", "credit-g", "diabetes", "glass", "ionosphere", "iris", "kr-vs-kp",
    "letter", "mushroom", "nursery", "segment", "sick", "sonar", "soybean", "tic-tac-toe",
    "vehicle", "vote", "wine", "zoo",
)  # fmt: skip
LARGE = 6_000  # rows


class Scores(NamedTuple):
    accuracy: float
    stated: float  # the mean probability given to the predicted class
    brier: float
    rules: float  # with the default; of a tree, its leaves
    tests: float


def folds(data: Table, k: int = 10) -> Iterator[tuple[Table, Table]]:
    """Stratified folds, or one held-out fifth of a large table."""
    is_large = len(data) >= LARGE
    splitter = StratifiedKFold(5 if is_large else k, shuffle=True, random_state=0)
    for train, test in list(splitter.split(data.X, data.Y))[: 1 if is_large else k]:
        yield data[train], data[test]


def score(
    test: Table, shares: np.ndarray, rules: float, tests: float, chosen: Any = None
) -> Scores:
    rows, truth = np.arange(len(test)), test.Y.astype(int)
    chosen = shares.argmax(axis=1) if chosen is None else chosen.astype(int)
    brier = (shares**2).sum(axis=1) - 2 * shares[rows, truth] + 1
    return Scores(np.mean(chosen == truth), shares[rows, chosen].mean(), brier.mean(), rules, tests)


def score_model(model: Any, test: Table, rules: float, tests: float) -> Scores:
    chosen, shares = model(test, model.ValueProbs)
    return score(test, shares, rules, tests, chosen)


def score_list(model: Any, test: Table) -> Scores:
    """An interval with two bounds counts as two tests."""
    tests = [part for rule in model.rules for clause in rule.path for part in clause]
    return score_model(model, test, len(model.rules) + 1, sum(part.size for part in tests))


def mean(scores: list[Scores]) -> Scores:
    return Scores(*np.mean(scores, axis=0).tolist())
