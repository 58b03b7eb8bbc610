"""The order that a diagram's edges span. Each edge runs from a node to a later one."""

from collections.abc import Iterable

import numpy as np


def ideals(edges: np.ndarray, n_nodes: int) -> np.ndarray:
    """Node by node: whether the second is the first or lies below it."""
    below = np.eye(n_nodes, dtype=bool)
    for upper, lower in sorted(edges.tolist(), reverse=True):
        below[upper] |= below[lower]
    return below


def reached(nodes: Iterable[int], edges: np.ndarray, n_nodes: int) -> np.ndarray:
    """Which nodes are among `nodes` or below one. With the edges turned, above one."""
    is_reached = np.zeros(n_nodes, bool)
    fresh = np.array(list(nodes), int)
    while len(fresh):
        is_reached[fresh] = True
        fresh = edges[is_reached[edges[:, 0]] & ~is_reached[edges[:, 1]], 1]
    return is_reached


def comparable(
    nodes: Iterable[int], edges: np.ndarray, n_nodes: int
) -> tuple[np.ndarray, np.ndarray]:
    """Which nodes, and which edges, lie on a path up or down from one of `nodes`."""
    nodes = list(nodes)
    below, above = reached(nodes, edges, n_nodes), reached(nodes, edges[:, ::-1], n_nodes)
    return below | above, below[edges[:, 0]] | above[edges[:, 1]]


def depths(edges: np.ndarray, n_nodes: int) -> np.ndarray:
    """The length of the longest chain above each node."""
    layers = [0] * n_nodes
    for upper, lower in sorted(edges.tolist()):
        layers[lower] = max(layers[lower], layers[upper] + 1)
    return np.array(layers, np.int64)
