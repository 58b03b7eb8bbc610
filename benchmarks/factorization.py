"""Boolean factorization: its speed, its number of factors, and how it grows with the data."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from Orange.data import ContinuousVariable, Domain, Table

from benchmarks.generated import planted
from benchmarks.measure import measure, print_table, require, yardstick
from benchmarks.tables import CATEGORICAL_SIX, available, boolean_matrix, load
from orangecontrib.fca import BooleanFactors, core


def run(folder: Path | None) -> None:
    name = "mushroom" if load("mushroom", folder) else "tic-tac-toe"
    matrix = boolean_matrix(load(name, folder))
    header = ["search", "factors", "ms", "share of the yardstick", "MB"]
    print_table(f"Factorizing {name}", header, speed_rows(matrix))
    header = ["table", "columns", "irreducible columns", "GreConD", "fewest", "lower bound"]
    print_table("Factors in an exact cover", [*header, "fewest (s)", "MB"], count_rows(folder))
    header = ["rows", "factors", "seconds", "times the last", "MB beyond the input"]
    print_table("GreConD on 100 planted columns", header, growth_rows())
    header = ["job", "found", "seconds", "MB"]
    print_table("100,000 rows by 5,000 items at 0.2 %, sparse", header, sparse_rows())


def speed_rows(matrix: np.ndarray) -> Iterator[list[Any]]:
    expected = literal_grecond(matrix)
    searches = {
        "GreConD, shuffled rows": (matrix, "grecond"),
        "GreConD, sorted rows": (matrix[np.lexsort(matrix.T)], "grecond"),
        "GreCon": (matrix, "grecon"),
    }
    for name, (rows, algorithm) in searches.items():
        peer, ours = yardstick(matrix), measure(partial(core.factorize, rows, algorithm), 15)
        require_exact(ours.result, rows)
        if algorithm == "grecond":
            require(np.array_equal(ours.result.factor_attributes, expected), name)
        times = [1000 * ours.seconds, ours.seconds / peer.seconds]
        yield [name, len(ours.result), *times, ours.megabytes]


def count_rows(folder: Path | None) -> Iterator[list[Any]]:
    for name, data in available(CATEGORICAL_SIX, folder):
        matrix = boolean_matrix(data)
        ours = measure(partial(core.factorize, matrix, "fewest"), repeats=1)
        require_exact(ours.result, matrix)
        peers = [matrix.shape[1], count_irreducible_columns(matrix), len(core.factorize(matrix))]
        yield [
            name,
            *peers,
            len(ours.result),
            ours.result.lower_bound,
            ours.seconds,
            ours.megabytes,
        ]


def growth_rows() -> Iterator[list[Any]]:
    last = None
    for n_rows in (10_000, 100_000, 1_000_000):
        ours = measure(partial(core.factorize, planted(n_rows)), patience=10)
        yield [
            n_rows,
            len(ours.result),
            ours.seconds,
            ours.seconds / last if last else "",
            ours.megabytes,
        ]
        last = ours.seconds


def sparse_rows() -> Iterator[list[Any]]:
    shape, random = (100_000, 5_000), np.random.default_rng(0)
    cells = [random.integers(0, side, 1_000_000) for side in shape]
    matrix = sp.csr_matrix((np.ones(1_000_000, bool), cells), shape)
    items = [ContinuousVariable(f"item {index}") for index in range(shape[1])]
    table = Table.from_numpy(Domain(items), matrix.astype(float))
    jobs = {
        "concepts of at least 3 rows": partial(core.find_concepts, matrix, 3),
        "GreConD to exact cover": partial(core.factorize, matrix),
        "the same from an Orange table, to the table of factors": lambda: (
            BooleanFactors()(table)(table).domain.attributes
        ),
    }
    for name, job in jobs.items():
        ours = measure(job, repeats=1)
        yield [name, len(ours.result), ours.seconds, ours.megabytes]


def require_exact(factors: Any, matrix: np.ndarray) -> None:
    require(np.array_equal(factors.object_factors @ factors.factor_attributes, matrix), "A ∘ B")


def count_irreducible_columns(matrix: np.ndarray) -> int:
    """The distinct columns that are no union of others: themselves an exact cover."""
    columns = np.unique(matrix.T, axis=0)
    inside = ~(columns @ ~columns.T) & ~np.eye(len(columns), dtype=bool)
    return int(np.any(inside.T @ columns != columns, axis=1).sum())


def literal_grecond(matrix: np.ndarray) -> np.ndarray:
    """The intents by the paper's pseudocode, with no bounds and no bits."""
    uncovered, intents = matrix.copy(), []
    while uncovered.any():
        extent, intent = np.ones(len(matrix), bool), np.zeros(matrix.shape[1], bool)
        best, grown = 0, True
        while grown:
            grown, base = False, extent
            for attribute in np.flatnonzero(~intent):
                rows = base & matrix[:, attribute]
                closure = matrix[rows].all(axis=0)
                if (gain := np.count_nonzero(uncovered[rows] & closure)) > best:
                    best, extent, intent, grown = gain, rows, closure, True
        uncovered[np.ix_(extent, intent)] = False
        intents.append(intent)
    return np.array(intents)
