"""The time and memory of the tolerant search."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from benchmarks.generated import noisy_patterns
from benchmarks.measure import measure, print_table, require
from benchmarks.records import RANKS, published_cases
from orangecontrib.fca import core


def run(folder: Path | None) -> None:
    header = ["matrix", *(f"rank {rank}" for rank in RANKS)]
    print_table("Seconds to match or beat the record", header, record_rows(folder))
    header = ["rows", "factors", "seconds", "times the last", "MB beyond the input"]
    print_table("100 columns, 12 patterns, 10 % flipped, 10 % gaps", header, growth_rows())
    header = ["factors", "seconds", "MB"]
    print_table("100,000 rows by 5,000 items, 10 patterns, sparse", header, sparse_rows())


def record_rows(folder: Path | None) -> Iterator[list[Any]]:
    seconds: dict[str, list[float]] = {}
    for name, rank, record, matrix, known in published_cases(folder):
        ours = measure(partial(core.factorize, matrix, "tolerant", n_factors=rank, known=known), 1)
        require(ours.result.n_wrong <= record, name)
        seconds.setdefault(name, []).append(ours.seconds)
    return ([name, *times] for name, times in seconds.items())


def growth_rows() -> Iterator[list[Any]]:
    last = None
    for n_rows in (10_000, 100_000, 1_000_000):
        matrix, known, intents = noisy_patterns(n_rows, 100, 12, 0.1, 0.1, seed=0)
        ours = measure(partial(core.factorize, matrix, "tolerant", known=known), 1)
        require(sorted(ours.result.factor_attributes.tolist()) == sorted(intents.tolist()), "B")
        ratio = ours.seconds / last if last else ""
        yield [n_rows, len(ours.result), ours.seconds, ratio, ours.megabytes]
        last = ours.seconds


def sparse_rows() -> Iterator[list[Any]]:
    """Each pattern has 20 items and 3 % of the rows. It loses a tenth, and 0.1 % are stray ones."""
    shape, random = (100_000, 5_000), np.random.default_rng(0)
    intents = sp.kron(sp.eye(10, 250), np.ones((1, 20)), "csr")
    matrix = sp.csr_matrix(random.random((shape[0], 10)) < 0.03) @ intents
    matrix.data[random.random(matrix.nnz) < 0.1] = 0
    strays = [random.integers(0, side, 500_000) for side in shape]
    matrix = matrix + sp.csr_matrix((np.ones(500_000), strays), shape) > 0
    ours = measure(partial(core.factorize, matrix, "tolerant"), 1)
    found = ours.result.factor_attributes
    require(sorted(found.tolist()) == sorted(intents.toarray().tolist()), "B")
    yield [len(found), ours.seconds, ours.megabytes]
