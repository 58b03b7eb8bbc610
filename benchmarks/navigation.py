"""A concept's neighbourhood, found without listing the lattice, beside the yardstick's listing."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from Orange.data import Table

from orangecontrib.fca import ConceptLattice, Scaling

from .measure import measure, print_table, require, yardstick
from .tables import available, boolean_matrix, complete_rows

N_OBJECTS = 100


def _neighbourhood(lattice: ConceptLattice, names: dict[str, str]) -> int:
    """With its edges, as a diagram needs them."""
    near = lattice.neighbourhood(**names)  # type: ignore[arg-type]
    require(len(near.edges) == len(near) - 1, "a neighbourhood is a star")
    return len(near)


def _rows(name: str, data: Table) -> Iterator[list[Any]]:
    peer = yardstick(boolean_matrix(data)).seconds
    lattice = ConceptLattice(complete_rows(data), Scaling(negations=True), top=1)
    for kind, centres in (
        ("attributes", lattice.attribute_names),
        ("objects", lattice.object_names[:N_OBJECTS]),
    ):
        runs = [measure(partial(_neighbourhood, lattice, {kind: centre})) for centre in centres]
        seconds = np.array([run.seconds for run in runs])
        largest, median = max(run.result for run in runs), np.median(seconds)
        times = 1000 * median, 1000 * seconds.max(), 1000 * peer
        yield [name, f"{len(runs)} {kind}", largest, *times, seconds.max() / peer]


def run(folder: Path | None) -> None:
    header = ["table", "centres", "most concepts", "median (ms)", "slowest (ms)", "yardstick (ms)"]
    rows = [row for table in available(["mushroom"], folder) for row in _rows(*table)]
    print_table("Neighbourhoods", [*header, "slowest / yardstick"], rows)
