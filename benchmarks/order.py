"""Cover edges and the canonical basis, as multiples of the yardstick's time."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from Orange.data import Table

from orangecontrib.fca import core

from .measure import measure, print_table, require, yardstick
from .tables import available, boolean_matrix

# What other tools count: edges by caspailleur and conceptflow, implications by fcaR.
PEER_EDGES = {"zoo": 19_051, "tic-tac-toe": 228_549, "vote": 328_305, "nursery": 715_680}
PEER_RULES = {"zoo": 389, "tic-tac-toe": 7_416, "vote": 4_839, "mushroom": 982, "nursery": 35}


def _edges(matrix: np.ndarray) -> np.ndarray:
    return core.cover_relation(core.find_concepts(matrix))


def _rows(tables: list[tuple[str, Table]]) -> Iterator[list[Any]]:
    for name, data in tables:
        matrix = boolean_matrix(data)
        peer = yardstick(matrix)
        for job, compute, counts in (
            ("concepts and cover edges", _edges, PEER_EDGES),
            ("canonical basis", core.canonical_basis, PEER_RULES),
        ):
            ours = measure(partial(compute, matrix))
            count = len(ours.result)
            if name in counts:
                require(count == counts[name], f"{job} of {name}")
            ratio = ours.seconds / peer.seconds
            yield [name, job, count, ours.seconds, peer.seconds, ratio, ours.megabytes]


def run(folder: Path | None) -> None:
    header = ["table", "job", "count", "seconds", "yardstick", "ratio", "peak MB"]
    print_table("Order and implications", header, _rows(list(available(PEER_RULES, folder))))
