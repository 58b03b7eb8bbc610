"""The tables that benchmarks run on: a folder of UCI tables if given, else what is at hand."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import Orange
from Orange.classification import TreeLearner
from Orange.data import Table

from orangecontrib.fca import Scaling
from tools.tic_tac_toe import tic_tac_toe

CATEGORICAL_SIX = ("zoo", "breast-cancer", "tic-tac-toe", "vote", "kr-vs-kp", "mushroom")
NUMERIC_EIGHT = (
    "iris", "wine", "diabetes", "ionosphere", "glass", "sonar", "vehicle", "segment",
)  # fmt: skip
_AT_HAND = (
    Path(Orange.__file__).parent / "datasets",
    Path(Orange.__file__).parent / "tests" / "datasets",
)


def load(name: str, folder: Path | None) -> Table | None:
    """The table with its rows shuffled (several files are sorted by class), or None."""
    for place in ([folder] if folder else []) + list(_AT_HAND):
        if (path := place / f"{name}.tab").exists():
            data = Table(str(path))
            return data[np.random.default_rng(0).permutation(len(data))]
    return tic_tac_toe() if name == "tic-tac-toe" else None


def available(names: Iterable[str], folder: Path | None) -> Iterator[tuple[str, Table]]:
    """The named tables that can be found. The others are announced."""
    for name in names:
        if (data := load(name, folder)) is None:
            print(f"({name} is skipped: it needs a data folder that holds {name}.tab)")
        else:
            yield name, data


def complete_rows(data: Table) -> Table:
    return data[~np.isnan(data.X).any(axis=1)]


def boolean_matrix(data: Table) -> np.ndarray:
    """The complete rows, with one attribute for each value that occurs."""
    return np.ascontiguousarray(Scaling(negations=True)(complete_rows(data)).X, bool)


def orange_tree() -> TreeLearner:
    """Orange's Tree at its widget's defaults, which differ from a script's."""
    return TreeLearner(binarize=True, min_samples_leaf=2, min_samples_split=5, max_depth=100)
