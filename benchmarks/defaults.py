"""Which Boolean factors help Tree and kNN: chosen on one set of tables, reported on another."""

from pathlib import Path

import numpy as np
from Orange.data import Table
from Orange.evaluation import CrossValidation
from Orange.modelling import KNNLearner

from benchmarks.generated import rule_tables
from benchmarks.measure import print_table
from benchmarks.tables import CATEGORICAL_SIX, available, complete_rows, orange_tree
from orangecontrib.fca import BooleanFactors, FactorExtend, FactorReplace
from orangecontrib.fca.factors.settings import SUGGESTED_COUNT

CHOOSING = (
    "nursery", "soybean", "credit-g", "heart_disease", "titanic", "breast-cancer-wisconsin",
    "iris", "wine", "diabetes", "glass", "vehicle",
)  # fmt: skip
CHOOSING_ROWS = 700

Setting = tuple[str, float, int | None]  # mode, cover weight, number of factors
GRID: list[Setting] = [
    *(("Extend", weight, 50) for weight in (1, 0.5)),
    *(("Extend", 0, count) for count in (25, 50, 100, 200)),
    ("Replace", 0, 50),
    *(("Replace", weight, None) for weight in (1, 0)),
]


def run(folder: Path | None) -> None:
    tables = rule_tables() | {n: data[:CHOOSING_ROWS] for n, data in available(CHOOSING, folder)}
    scores = 100 * np.array([accuracies(data, GRID, 5, 1) for data in tables.values()])
    gains = scores[:, 1:] - scores[:, :1]
    print_table(
        f"Points of accuracy gained, Tree / kNN, on {', '.join(tables)}",
        ["mode", "w", "factors", "mean", "worst table", "tables that lose over 1"],
        (
            [mode, weight, count or "exact cover", pair(gain.mean(0)), pair(gain.min(0))]
            + ["{} / {}".format(*(gain < -1).sum(0))]
            for (mode, weight, count), gain in zip(GRID, gains.swapaxes(0, 1), strict=True)
        ),
    )
    report(folder)


def report(folder: Path | None) -> None:
    chosen: list[Setting] = [("Extend", 0, SUGGESTED_COUNT)]
    scores = {
        name: accuracies(complete_rows(data), chosen, 10, 5 if len(data) < 1000 else 1)
        for name, data in available(CATEGORICAL_SIX, folder)
    }
    scores["mean"] = np.mean(list(scores.values()), axis=0)
    print_table(
        f"Accuracy without and with Extend at w = 0 and {SUGGESTED_COUNT} factors",
        ["table", "Tree", "kNN", "points gained"],
        (
            [name, *(f"{a:.3f} → {b:.3f}" for a, b in score.T), pair(100 * (score[1] - score[0]))]
            for name, score in scores.items()
        ),
    )


def pair(points: np.ndarray) -> str:
    return "{:+.1f} / {:+.1f}".format(*points)


def accuracies(data: Table, settings: list[Setting], k: int, repeats: int) -> np.ndarray:
    """Tree's and kNN's accuracy on the original features, then with each setting."""
    data, folds = data[~np.isnan(data.Y)], []
    for seed in range(repeats):
        for train, test in CrossValidation(k=k, random_state=seed).get_indices(data):
            fitted = [data[train]]
            for mode, weight, count in settings:
                preprocessor = FactorExtend if mode == "Extend" else FactorReplace
                factors = BooleanFactors(cover_weight=weight, max_factors=count)
                fitted.append(preprocessor(factors)(data[train]))
            folds.append([accuracy(table, data[test].transform(table.domain)) for table in fitted])
    return np.mean(folds, axis=0)


def accuracy(train: Table, test: Table) -> list[float]:
    return [np.mean(learner(train)(test) == test.Y) for learner in (orange_tree(), KNNLearner())]
