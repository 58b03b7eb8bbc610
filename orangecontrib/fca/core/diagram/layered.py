"""Layered line diagrams.

Nodes sit in layers, and on whole columns. Sweeps that move each node towards its neighbours give
a first drawing (K. Sugiyama, S. Tagawa and M. Toda, 1981), and annealing improves a small one.
"""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp
from scipy.optimize import isotonic_regression

from ..parallel import map_in_threads
from ..progress import Callback
from .annealing import anneal
from .order import depths

MAX_ANNEALED_EDGES = 600  # beyond, it removes few of the crossings
_SWEEPS = 12


def layered_layout(
    edges: np.ndarray, widths: np.ndarray, callback: Callback | None = None
) -> np.ndarray:
    """The column and the layer of each node; the same input gives the same drawing.

    Two nodes of a layer are at least the mean of their `widths` apart.
    """
    layers = depths(edges, len(widths))
    first = np.column_stack([_sweep(edges, layers, widths), layers]).astype(np.int64)
    if not 2 < len(edges) <= MAX_ANNEALED_EDGES:
        return first

    def attempt(seed: int, checkpoint: Callable[[], None]) -> tuple[float, np.ndarray]:
        return anneal(first, edges, widths, seed, checkpoint)

    n_attempts = int(np.clip(12_000 // len(edges) ** 2, 2, 12))  # the small ones are cheap
    attempts = map_in_threads(attempt, range(n_attempts), callback)
    return min(attempts, key=lambda result: result[0])[1]


def _sweep(edges: np.ndarray, layers: np.ndarray, widths: np.ndarray) -> np.ndarray:
    n_nodes = len(layers)
    below = sp.csr_matrix((np.ones(len(edges)), edges.T), (n_nodes, n_nodes))
    above = below.T.tocsr()
    members = [np.flatnonzero(layers == layer) for layer in np.unique(layers)]
    down = [(nodes, above[nodes]) for nodes in members]
    up = [(nodes, below[nodes]) for nodes in reversed(members)]
    either = [(nodes, (above + below)[nodes]) for nodes in members]
    columns = np.zeros(n_nodes)
    for nodes, neighbours in (down + up) * _SWEEPS + either * 3:
        degrees = np.diff(neighbours.indptr)
        wanted = np.where(degrees, neighbours @ columns / np.maximum(degrees, 1), columns[nodes])
        order = np.lexsort((columns[nodes], wanted))
        columns[nodes[order]] = _spread(wanted[order], widths[nodes[order]])
    return columns


def _spread(wanted: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """The whole columns nearest to the sorted `wanted` ones at which no two nodes overlap."""
    offsets = np.concatenate([[0], np.cumsum(np.ceil((widths[1:] + widths[:-1]) / 2))])
    # Neighbours that would overlap form a block, which moves as one to the mean of their wishes.
    return np.round(isotonic_regression(wanted - offsets).x) + offsets
