"""Interval Hypothesis Tree against trees and rule learners: accuracy, probabilities and size."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from Orange.data import Table
from Orange.preprocess import Continuize, Impute, PreprocessorList
from sklearn.tree import DecisionTreeClassifier

from orangecontrib.fca import IntervalHypothesisTreeLearner

from .list_scores import TABLES, Scores, folds, mean, score, score_list, score_model
from .measure import print_table
from .tables import available, orange_tree
from .weka_rules import Fit, weka_rules


def score_tree(model: Any, test: Table) -> Scores:
    """A tree's rules are its leaves, and its tests are its splits."""
    return score_model(model, test, model.leaf_count(), model.node_count() - model.leaf_count())


def score_cart(train: Table, test: Table, n_leaves: float) -> Scores:
    """scikit-learn's tree, grown best split first, on filled and one-hot columns."""
    train = PreprocessorList([Impute(), Continuize()])(train)
    cart = DecisionTreeClassifier(max_leaf_nodes=max(int(n_leaves), 2), random_state=0)
    cart.fit(train.X, train.Y.astype(int))
    shares = np.zeros((len(test), len(test.domain.class_var.values)))
    shares[:, cart.classes_] = cart.predict_proba(test.transform(train.domain).X)
    return score(test, shares, cart.get_n_leaves(), cart.get_n_leaves() - 1)


def fold_scores(train: Table, test: Table, weka: Fit) -> Iterator[tuple[str, Scores]]:
    ours = score_list(IntervalHypothesisTreeLearner()(train), test)
    yield "the list", ours
    for name, found in weka(train, test).items():
        yield name, score(test, *found)
    yield "CART, as many rules", score_cart(train, test, ours.rules)
    yield "CART, as many tests", score_cart(train, test, ours.tests + 1)
    yield "Tree", score_tree(orange_tree()(train), test)


def run(folder: Path | None) -> None:
    results: dict[str, dict[str, Scores]] = defaultdict(dict)
    with weka_rules() as weka:
        for table, data in available(TABLES, folder):
            found = [dict(fold_scores(train, test, weka)) for train, test in folds(data)]
            for learner in found[0]:
                results[learner][table] = mean([fold[learner] for fold in found])
    ours = results["the list"]
    print_table(
        f"Means over {len(ours)} tables",
        ["learner", "accuracy", "stated", "Brier", "rules", "tests", "list wins / loses"],
        ([name, *mean(list(own.values())), wins(ours, own)] for name, own in results.items()),
    )
    print_table(
        "Accuracy on each table, and the size of the list",
        ["table", *results, "stated", "rules", "tests"],
        (
            [table, *(own[table].accuracy for own in results.values()), x.stated, x.rules, x.tests]
            for table, x in ours.items()
        ),
    )


def wins(ours: dict[str, Scores], theirs: dict[str, Scores]) -> str:
    leads = np.round([ours[table].accuracy - theirs[table].accuracy for table in ours], 9)
    return "" if ours is theirs else f"{np.sum(leads > 0)} / {np.sum(leads < 0)}"
