"""The tables that benchmarks run on: a folder of UCI tables if given, else what is at hand."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import Orange
from Orange.data import Table

from orangecontrib.fca import Scaling, workflows

CATEGORICAL_SIX = ("zoo", "breast-cancer", "tic-tac-toe", "vote", "kr-vs-kp", "mushroom")
NUMERIC_EIGHT = (
    "iris", "wine", "diabetes", "ionosphere", "glass", "sonar", "vehicle", "segment",
)  # fmt: skip
_AT_HAND = (
    Path(Orange.__file__).parent / "datasets",
    Path(Orange.__file__).parent / "tests" / "datasets",
    Path(workflows.__file__).parent,
)


def load(name: str, folder: Path | None) -> Table | None:
    """The table with its rows shuffled (several files are sorted by class), or None."""
    for place in ([folder] if folder else []) + list(_AT_HAND):
        if (path := place / f"{name}.tab").exists():
            data = Table(str(path))
            return data[np.random.default_rng(0).permutation(len(data))]
    return None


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
