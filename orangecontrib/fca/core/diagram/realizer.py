"""Two linear extensions that disagree on as many pairs as can be found.

A node's two ranks are its coordinates in a drawing that is turned by 45 degrees, as in DimDraw
(D. Dürrschnabel, T. Hanika and G. Stumme, 2019). A planar lattice can disagree on every
incomparable pair, and then no edges cross. The search here is simulated annealing.
"""

import numpy as np

from ..jit import kernel

_TEMPERATURES = np.geomspace(1.5, 0.15, 12)
_SWEEPS = 5  # at each temperature
_RESTARTS = 6


def opposed_ranks(below: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Two ranks for each node, which both rise downwards. `below` is as `order.ideals` gives it."""
    best, most = np.empty((0, 2), np.int64), -1
    for _ in range(_RESTARTS):
        # Opposite dictionary orders of the sets above the nodes are the best pair for a cube.
        keys = below[random.permutation(len(below))]
        orders = np.array([np.lexsort(keys), np.lexsort(keys[::-1])], np.int64)
        ranks = np.argsort(orders).astype(np.int64)
        for temperature in _TEMPERATURES:
            draws = random.random((2 * _SWEEPS * len(below), 2))
            _reinsert(orders, ranks, below, draws, temperature)
        before = ranks[:, :, None] < ranks[:, None]
        if (n_opposed := int((before[0] != before[1]).sum())) > most:
            best, most = ranks.T, n_opposed
    return best


@kernel
def _reinsert(
    orders: np.ndarray, ranks: np.ndarray, below: np.ndarray, draws: np.ndarray, temperature: float
) -> None:
    """For each row of `draws`, take a node out of one order and draw a new place for it."""
    n_nodes = len(below)
    odds = np.empty(n_nodes)
    factor = np.exp(1 / temperature)
    for move in range(len(draws)):
        order, rank, rival = orders[move & 1], ranks[move & 1], ranks[1 - (move & 1)]
        node = int(draws[move, 0] * n_nodes)
        first = last = place = rank[node]
        odds[place] = total = 1.0
        while first > 0 and not below[order[first - 1], node]:
            first -= 1
            opposes = rival[order[first]] < rival[node]
            odds[first] = min(odds[first + 1] * (factor if opposes else 1 / factor), 1e200)
            total += odds[first]
        while last < n_nodes - 1 and not below[node, order[last + 1]]:
            last += 1
            opposes = rival[order[last]] > rival[node]
            odds[last] = min(odds[last - 1] * (factor if opposes else 1 / factor), 1e200)
            total += odds[last]
        target, rest = first, draws[move, 1] * total - odds[first]
        while rest > 0 and target < last:
            target += 1
            rest -= odds[target]
        while place != target:
            step = 1 if target > place else -1
            order[place] = order[place + step]
            rank[order[place]] = place
            place += step
        order[place], rank[node] = node, place
