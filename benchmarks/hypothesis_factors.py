"""Hypotheses as factors for Tree, kNN and Logistic Regression, beside scaling alone."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from Orange.classification import KNNLearner, LogisticRegressionLearner
from Orange.data import Table
from Orange.preprocess import Normalize

from benchmarks.forest import TWENTY, folds
from benchmarks.measure import print_table
from benchmarks.tables import available, orange_tree
from orangecontrib.fca import FactorExtend, FactorReplace, HypothesisFactors, Scaling

LEARNERS = ("Tree", "kNN", "Logistic Regression")
FEATURES: dict[str, Callable[[Table], Table]] = {
    "Scaling alone": Scaling(),
    "Extend by hypotheses": FactorExtend(HypothesisFactors()),
    "Replace by hypotheses": FactorReplace(HypothesisFactors()),
}


def run(folder: Path | None) -> None:
    scores: dict[str, np.ndarray] = {}  # original and then FEATURES, by LEARNERS

    def rows() -> Iterator[list[str]]:
        for name, data in available(TWENTY, folder):
            by_fold = [fold_scores(*fold) for fold in folds(data, of_large=1)]
            scores[name] = np.mean(by_fold, axis=0)
            yield [name, *changes(scores[name])]
        yield ["mean", *changes(np.mean(list(scores.values()), axis=0))]

    print_table("Accuracy, original → Replace by hypotheses", ["table", *LEARNERS], rows())
    print_gains(scores)


def changes(scores: np.ndarray) -> list[str]:
    return [f"{before:.3f} → {after:.3f}" for before, after in scores[[0, -1]].T]


def print_gains(scores: dict[str, np.ndarray]) -> None:
    names, table = list(scores), 100 * np.array(list(scores.values()))
    gains = (table[:, 1:] - table[:, :1]).transpose(1, 2, 0)
    print_table(
        "Points of accuracy gained: the mean, and the worst table",
        ["features", *LEARNERS],
        (
            [title, *(f"{g.mean():+.1f} ({g.min():+.1f}, {names[g.argmin()]})" for g in by_learner)]
            for title, by_learner in zip(FEATURES, gains, strict=True)
        ),
    )


def fold_scores(train: Table, test: Table) -> list[list[float]]:
    """The original features are normalised for kNN and Logistic Regression; the others are not."""
    tables = [preprocess(train) for preprocess in FEATURES.values()]
    return [accuracies(train, Normalize()(train), test), *(accuracies(t, t, test) for t in tables)]


def accuracies(for_tree: Table, for_others: Table, test: Table) -> list[float]:
    models = [orange_tree()(for_tree), KNNLearner()(for_others)]
    models.append(LogisticRegressionLearner(max_iter=200)(for_others))
    return [np.mean(model(test.transform(model.original_domain)) == test.Y) for model in models]
