"""Where the time goes in a cross-validation over many factors."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any
from unittest.mock import patch

import numpy as np
from Orange.base import Learner
from Orange.data import Table
from Orange.evaluation import CrossValidation
from Orange.modelling import KNNLearner

from benchmarks.measure import print_table, require
from benchmarks.tables import load, orange_tree
from orangecontrib.fca import BooleanFactors, FactorReplace, core
from orangecontrib.fca.factors import settings as factors


def run(folder: Path | None) -> None:
    name = "kr-vs-kp" if load("kr-vs-kp", folder) else "tic-tac-toe"
    data = load(name, folder)
    FactorReplace(BooleanFactors(cover_weight=0))(data)  # compiles
    print_table(
        f"Ten folds of {name}, Replace at w = 0 (seconds)",
        ["learner", "in all", "factorizing", "learner", "our conversion", "conversion / the rest"],
        (split_time(data, name, learner) for name, learner in learners()),
    )


def learners() -> Iterator[tuple[str, Learner]]:
    yield from (("Tree", orange_tree()), ("kNN", KNNLearner()))


def split_time(data: Table, name: str, learner: Learner) -> list[Any]:
    """Conversion is Replace less its factorizing, and predicting raw rows less ready ones."""
    spent: Counter[str] = Counter()

    def timed(part: str, job: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        start = perf_counter()
        result = job(*arguments, **options)
        spent[part] += perf_counter() - start
        return result

    replace = FactorReplace(BooleanFactors(cover_weight=0))
    with patch.object(factors, "factorize", partial(timed, "factorize", core.factorize)):
        for train, test in CrossValidation(k=10).get_indices(data):
            fitted = timed("replace", replace, data[train])
            model = timed("fit", learner, fitted)
            raw = timed("raw", model, data[test])
            ready = timed("ready", model, data[test].transform(fitted.domain))
            require(np.array_equal(raw, ready), "predictions")
    learning = spent["fit"] + spent["ready"]
    conversion = spent["replace"] - spent["factorize"] + spent["raw"] - spent["ready"]
    rest = spent["factorize"] + learning
    return [name, rest + conversion, spent["factorize"], learning, conversion, conversion / rest]
