"""Interval Hypothesis Tree against Orange's Tree and CN2: accuracy, size and time."""

import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from Orange.classification import CN2Learner
from Orange.data import Table
from sklearn.model_selection import StratifiedKFold

from orangecontrib.fca import IntervalHypothesisTreeLearner

from .measure import measure, print_table
from .tables import NUMERIC_EIGHT, available, orange_tree

MIXED = ("credit-g", "soybean", "heart_disease")
SHUFFLES = 3
Sizes = Callable[[Any], tuple[int, int]]


def list_sizes(model: Any) -> tuple[int, int]:
    """Rules with the default, and comparisons: an interval with two bounds counts twice."""
    tests = [test for rule in model.rules for clause in rule.path for test in clause]
    return len(model.rules) + 1, sum(test.size for test in tests)


def tree_sizes(model: Any) -> tuple[int, int]:
    """Leaves, and the tests on all paths from the root to a leaf."""

    def depths(node: Any, depth: int) -> list[int]:
        children = [child for child in node.children if child is not None]
        return [found for child in children for found in depths(child, depth + 1)] or [depth]

    leaves = depths(model.root, 0)
    return len(leaves), sum(leaves)


def cn2_sizes(model: Any) -> tuple[int, int]:
    return len(model.rule_list), sum(len(rule.selectors) for rule in model.rule_list)


def cross_validate(learner: Any, sizes: Sizes, data: Table, shuffles: int, k: int) -> np.ndarray:
    """For each shuffle, the k-fold accuracy, and the mean numbers of rules and conditions."""
    scores = np.zeros((shuffles, 3))
    for shuffle in range(shuffles):
        folds = StratifiedKFold(k, shuffle=True, random_state=shuffle)
        for training, test in folds.split(data.X, data.Y):
            model = learner(data[training])
            n_right = np.sum(model(data[test]) == data.Y[test])
            scores[shuffle] += [n_right / len(data), *np.divide(sizes(model), k)]
    return scores


def compare(
    title: str, names: Sequence[str], folder: Path | None, peer: str, shuffles: int, k: int = 10
) -> None:
    peer_learner, peer_sizes = {
        "Tree": (orange_tree(), tree_sizes),
        "CN2": (CN2Learner(), cn2_sizes),
    }[peer]
    tables = list(available(names, folder))

    def rows() -> Iterator[list[Any]]:
        scores = []
        for name, data in tables:
            ours = cross_validate(IntervalHypothesisTreeLearner(), list_sizes, data, shuffles, k)
            theirs = cross_validate(peer_learner, peer_sizes, data, shuffles, k)
            scores.append(np.stack([ours, theirs], axis=-1).reshape(shuffles, -1))
            yield [name, *scores[-1].mean(axis=0)]
        if len(scores) > 1:
            yield ["**mean**", *np.mean(scores, axis=(0, 1))]
            for shuffle in range(shuffles if shuffles > 1 else 0):
                yield [f"mean of shuffle {shuffle + 1}", *np.mean(scores, axis=0)[shuffle]]

    header = ["table"]
    for figure in ("accuracy", "rules", "conditions"):
        header += [figure, f"{peer}'s"]
    print_table(f"{title}: {shuffles} × {k}-fold, against {peer}", header, rows())


def fitting_times(folder: Path | None) -> Iterator[list[Any]]:
    for name, data in available(("heart_disease", "vehicle", "segment", "letter"), folder):
        ours = measure(lambda data=data: IntervalHypothesisTreeLearner()(data))
        tree = measure(lambda data=data: orange_tree()(data))
        row = [name, "Tree", ours.seconds, tree.seconds, tree.seconds / ours.seconds]
        yield [*row, ours.megabytes, tree.megabytes]
        if len(data) < 1000:  # CN2 is timed once, and its memory not traced: it is that slow
            start = time.perf_counter()
            CN2Learner()(data)
            seconds = time.perf_counter() - start
            yield [name, "CN2", ours.seconds, seconds, seconds / ours.seconds, ours.megabytes, ""]


def held_out_accuracy(folder: Path | None) -> Iterator[list[Any]]:
    for name, data in available(("kr-vs-kp", "nursery", "letter"), folder):
        training, test = data[len(data) // 5 :], data[: len(data) // 5]
        scores = [
            (float(np.mean(model(test) == test.Y)), *sizes(model))
            for model, sizes in (
                (IntervalHypothesisTreeLearner()(training), list_sizes),
                (orange_tree()(training), tree_sizes),
            )
        ]
        yield [name, *(figure for pair in zip(*scores, strict=True) for figure in pair)]


def run(folder: Path | None) -> None:
    compare("Numeric tables", NUMERIC_EIGHT, folder, "Tree", SHUFFLES)
    compare("Mixed columns and gaps", MIXED, folder, "Tree", SHUFFLES)
    print_table(
        "Large tables: a fifth held out, against Tree",
        ["table", "accuracy", "Tree's", "rules", "Tree's", "conditions", "Tree's"],
        list(held_out_accuracy(folder)),
    )
    print_table(
        "Fitting a classifier",
        ["table", "peer", "seconds", "peer's", "times as fast", "MB", "peer's"],
        list(fitting_times(folder)),
    )
