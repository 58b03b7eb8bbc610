"""Where the time goes in a cross-validation over many factors."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter
from typing import Any

from Orange.base import Learner
from Orange.data import Table
from Orange.evaluation import CrossValidation
from Orange.modelling import KNNLearner

from benchmarks.measure import print_table
from benchmarks.tables import load, orange_tree
from orangecontrib.fca import BooleanFactors, FactorReplace, Scaling, core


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
    """Conversion is all that remains once factorizing and the learner on ready tables are paid."""
    spent: Counter[str] = Counter()

    @contextmanager
    def clock(part: str) -> Iterator[None]:
        start = perf_counter()
        yield
        spent[part] += perf_counter() - start

    replace = FactorReplace(BooleanFactors(cover_weight=0))
    with clock("all"):
        CrossValidation(k=10)(data, [learner], preprocessor=replace, suppresses_exceptions=False)
    for train, test in CrossValidation(k=10).get_indices(data):
        matrix = Scaling()(data[train]).X.astype(bool)
        with clock("factorizing"):
            core.factorize(matrix, classes=data.Y[train], cover_weight=0)
        fitted = replace(data[train])
        ready = data[test].transform(fitted.domain)
        with clock("learner"):
            learner(fitted)(ready, ret=2)
    rest = spent["factorizing"] + spent["learner"]
    conversion = spent["all"] - rest
    return [
        name,
        spent["all"],
        spent["factorizing"],
        spent["learner"],
        conversion,
        conversion / rest,
    ]
