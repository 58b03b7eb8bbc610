"""Both layouts beside DimDraw's: crossings, distinct slopes, and nodes that graze an edge."""

from collections.abc import Iterator
from importlib.util import find_spec
from itertools import combinations, product
from pathlib import Path
from typing import Any

import numpy as np
from Orange.data import ContinuousVariable, Domain, Table

from orangecontrib.fca import ConceptLattice, read_context
from orangecontrib.fca.core.diagram.measures import Faults, faults

from .measure import print_table, require

MOST_CONCEPTS = 100
N_RANDOM = 20  # contexts of 10 × 8, which had no part in choosing the layouts' weights
DIMDRAW_MILLISECONDS = 5_000  # five times its default


def chains(*lengths: int) -> np.ndarray:
    """The context of a product of chains, each with that many elements."""
    factor = np.repeat(np.arange(len(lengths)), np.subtract(lengths, 1))
    return (factor[:, None] != factor) | np.tri(len(factor), k=-1, dtype=bool)


def _partitions(size: int) -> np.ndarray:
    """Pairs of elements, by the splits in two that keep them together."""
    splits = [(0, *rest) for rest in product((0, 1), repeat=size - 1) if any(rest)]
    return np.array([[at[a] == at[b] for at in splits] for a, b in combinations(range(size), 2)])


def _tamari(size: int) -> np.ndarray:
    pairs = list(combinations(range(size), 2))
    return np.array([[not (i <= p < j <= q) for p, q in pairs] for i, j in pairs])


def classic_contexts() -> dict[str, np.ndarray]:
    subsets, line = np.arange(1, 7), np.arange(5)[:, None]
    points = np.arange(7)
    return {
        "M3": np.eye(3),
        "N5": np.array([[1, 0, 0], [0, 1, 1], [0, 0, 1]]),
        "B3": chains(2, 2, 2),
        "B4": chains(2, 2, 2, 2),
        "B5": chains(2, 2, 2, 2, 2),
        "4 × 5": chains(4, 5),
        "2 × 3 × 4": chains(2, 3, 4),
        "3 × 3 × 3": chains(3, 3, 3),
        "2 × 2 × 3 × 3": chains(2, 2, 3, 3),
        "free distributive on 3": subsets[:, None] & ~subsets != 0,
        "partitions of 4": _partitions(4),
        "Tamari, 14 trees": _tamari(4),
        "Fano plane": np.isin((points[:, None] - points) % 7, (0, 1, 3)),
        "intervals of 5": np.hstack([line <= line.T, line >= line.T]),
    }


def _lattice(matrix: np.ndarray) -> ConceptLattice:
    features = [ContinuousVariable(chr(97 + column)) for column in range(matrix.shape[1])]
    return ConceptLattice(Table.from_numpy(Domain(features), matrix.astype(float)))


def lattices(folder: Path | None) -> Iterator[tuple[str, ConceptLattice]]:
    yield from ((name, _lattice(matrix)) for name, matrix in classic_contexts().items())
    if folder is None or not (contexts := folder.parent / "contexts").is_dir():
        print("(context files are skipped: they need a folder 'contexts' beside the data folder)")
        return
    seen = set()  # a context may come in two formats
    for path in sorted(contexts.iterdir()):
        if path.suffix not in ("", ".md") and path.stem not in seen:
            seen.add(path.stem)
            lattice = ConceptLattice(read_context(path))
            if 2 < len(lattice) <= MOST_CONCEPTS:
                yield path.stem, lattice


def dimdraw(lattice: ConceptLattice) -> np.ndarray:
    """DimDraw's places for the same nodes, with the top one highest."""
    import odis

    pairs = [(lower, upper) for upper, lower in lattice.edges.tolist()]
    order = odis.Poset([str(node) for node in range(len(lattice))], pairs)
    places = np.array(order.draw("dimdraw", DIMDRAW_MILLISECONDS).coordinates)
    places[:, 1] *= np.sign(places[-1, 1] - places[0, 1])
    require(bool(np.all(np.diff(places[lattice.edges, 1]) > 0)), "DimDraw's order")
    return places


def _faults(lattice: ConceptLattice) -> list[Faults]:
    """Those in layers, of the additive diagram, of the default, and of DimDraw."""
    drawings = [lattice.layout(kind) for kind in ("layers", "additive", "automatic")]
    return [faults(places, lattice.edges) for places in [*drawings, dimdraw(lattice)]]


def _rows(folder: Path | None) -> Iterator[list[Any]]:
    measured = []
    for name, lattice in lattices(folder):
        measured.append(_faults(lattice))
        layers, additive, default, peer = map(_cell, measured[-1])
        chosen = "either" if layers == additive else "layers" if default == layers else "additive"
        yield [name, len(lattice), layers, additive, chosen, peer]
    yield ["sum", "", *map(_cell, np.sum(measured, axis=0))]
    randoms = [
        _lattice(cells < 0.4) for cells in np.random.default_rng(0).random((N_RANDOM, 10, 8))
    ]
    sizes = f"{min(map(len, randoms))} to {max(map(len, randoms))}"
    yield [
        f"sum of {N_RANDOM} random",
        sizes,
        *map(_cell, np.sum(list(map(_faults, randoms)), axis=0)),
    ]


def _cell(counts: Any) -> str:
    return " / ".join(f"{count:,}" for count in counts)


def run(folder: Path | None) -> None:
    if find_spec("odis") is None:
        print("(layouts is skipped: it needs the package odis-python)")
        return
    header = ["lattice", "concepts", "layers", "additive", "the default", "DimDraw"]
    print_table("Crossings / slopes / grazing nodes", header, _rows(folder))
