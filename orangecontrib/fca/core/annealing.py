"""Improve a layered drawing by simulated annealing (R. Davidson and D. Harel, 1996).

The cost counts crossings, long edges and edges that graze a node. It also counts each diamond
that is no parallelogram: parallel edges are what makes the cubes in a lattice visible. Moving all
that lies below or above a node together keeps parallelograms whole.
"""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import shortest_path

from .jit import kernel

LAYER_HEIGHT = 3.0  # in columns

# Costs, in crossings.
_GRAZING = 8.0
_SKEWED_DIAMOND = 1.0
_SQUARED_RUN = 0.03
_SKIPPED_LAYER = 0.5

_CLEARANCE = 0.6  # columns between an edge and the centre of a node that it passes
_TEMPERATURES = np.geomspace(2.5, 0.04, 40)
_MOVES_PER_NODE = 60  # at each temperature
_WORK = 12_000_000  # pairs of edges compared at each temperature


def anneal(
    start: np.ndarray,
    edges: np.ndarray,
    widths: np.ndarray,
    seed: int,
    checkpoint: Callable[[], None],
) -> tuple[float, np.ndarray]:
    """The cost and the places of the best drawing met, beginning with `start`."""
    n_nodes, random = len(start), np.random.default_rng(seed)
    graph = csr_matrix((np.ones(len(edges)), edges.T), (n_nodes, n_nodes))
    reaches = np.ascontiguousarray(np.isfinite(shortest_path(graph, unweighted=True)))
    diamonds, everyone = _diamonds(edges), np.ones(n_nodes, bool)
    places, lines = start.copy(), np.empty((4, len(edges)), np.float32)
    best = _cost(places, everyone, edges, diamonds, lines), start
    # A drawing too large to settle from the heat is only polished.
    temperatures = _TEMPERATURES if len(edges) <= 400 else _TEMPERATURES[10:]
    for temperature in temperatures:
        draws = random.random((_MOVES_PER_NODE * n_nodes, 4))
        _try_moves(places, edges, diamonds, reaches, widths, lines, draws, temperature, _WORK)
        if (cost := _cost(places, everyone, edges, diamonds, lines)) < best[0]:
            best = cost, places.copy()
        checkpoint()
    return best


def _diamonds(edges: np.ndarray) -> np.ndarray:
    """The top, the bottom and the two sides of each interval of four nodes."""
    below, between = defaultdict(list), defaultdict(list)
    for upper, lower in edges.tolist():
        below[upper].append(lower)
    for top, side in edges.tolist():
        for bottom in below[side]:
            between[top, bottom].append(side)
    corners = [(*ends, *sides) for ends, sides in between.items() if len(sides) == 2]
    return np.array(corners, np.int64).reshape(-1, 4)


@kernel
def _cost(
    places: np.ndarray,
    moved: np.ndarray,
    edges: np.ndarray,
    diamonds: np.ndarray,
    lines: np.ndarray,
) -> float:
    """The part of the cost that depends on the `moved` nodes. `lines` is scratch space."""
    # The edges that move go first, so that each pair of edges is compared once.
    n_moving, n_still = 0, 0
    for edge in range(len(edges)):
        upper, lower = edges[edge, 0], edges[edge, 1]
        if moved[upper] or moved[lower]:
            line = n_moving
            n_moving += 1
        else:
            n_still += 1
            line = len(edges) - n_still
        lines[0, line], lines[1, line] = places[upper, 0], places[upper, 1]
        lines[2, line] = places[lower, 0] - places[upper, 0]
        lines[3, line] = places[lower, 1] - places[upper, 1]

    cost = 0.0
    for line in range(n_moving):
        x, y, run, drop = lines[0, line], lines[1, line], lines[2, line], lines[3, line]
        xs, ys = lines[0, line + 1 :], lines[1, line + 1 :]
        runs, drops = lines[2, line + 1 :], lines[3, line + 1 :]
        crossings = 0
        for other in range(len(xs)):  # no branch in here, so it is vectorized
            turn = run * drops[other] - drop * runs[other]
            side = run * (ys[other] - y) - drop * (xs[other] - x)
            other_side = runs[other] * (y - ys[other]) - drops[other] * (x - xs[other])
            crossings += (side * (side + turn) < 0) & (other_side * (other_side - turn) < 0)
        cost += crossings + _SQUARED_RUN * run * run / drop + _SKIPPED_LAYER * (drop - 1)

    for node in range(len(places)):
        column, layer = np.float32(places[node, 0]), np.float32(places[node, 1])
        grazes = 0
        for line in range(len(edges) if moved[node] else n_moving):
            run, drop, depth = lines[2, line], lines[3, line], layer - lines[1, line]
            area = (column - lines[0, line]) * drop - depth * run
            reach = (run * run * np.float32(LAYER_HEIGHT**-2) + drop * drop) * np.float32(
                _CLEARANCE**2
            )
            grazes += (depth > 0) & (depth < drop) & (area * area < reach)
        cost += _GRAZING * grazes

    for diamond in range(len(diamonds)):
        top, bottom = diamonds[diamond, 0], diamonds[diamond, 1]
        left, right = diamonds[diamond, 2], diamonds[diamond, 3]
        if moved[top] or moved[bottom] or moved[left] or moved[right]:
            skew = abs(places[top, 0] + places[bottom, 0] - places[left, 0] - places[right, 0])
            skew += abs(places[top, 1] + places[bottom, 1] - places[left, 1] - places[right, 1])
            cost += _SKEWED_DIAMOND * skew / (skew + 0.5)
    return cost


@kernel
def _try_moves(
    places: np.ndarray,
    edges: np.ndarray,
    diamonds: np.ndarray,
    reaches: np.ndarray,
    widths: np.ndarray,
    lines: np.ndarray,
    draws: np.ndarray,
    temperature: float,
    work: int,
) -> None:
    """Try a move for each row of uniform `draws`, until the work runs out."""
    n_nodes, last_layer = len(places), 0
    for node in range(n_nodes):
        last_layer = max(last_layer, places[node, 1])
    trial = np.empty((n_nodes, 2), np.int64)
    moved = np.empty(n_nodes, np.bool_)
    for move in range(len(draws)):
        kind, chosen = draws[move, 0], int(draws[move, 1] * n_nodes)
        amount = 2 * draws[move, 2] - 1
        step = (1 + int(8 * abs(amount) ** 3)) * (1 if amount > 0 else -1)
        for node in range(n_nodes):
            moved[node] = (
                node == chosen
                or (kind < 0.15 and reaches[chosen, node])
                or (0.15 <= kind < 0.3 and reaches[node, chosen])
            )
            trial[node, 0], trial[node, 1] = places[node, 0] + step * moved[node], places[node, 1]
        if kind > 0.9:
            trial[chosen, 0] -= 1 if amount > 0 else -1
            trial[chosen, 1] += 1 if kind > 0.95 else -1
        elif kind > 0.6:  # trade places with the next node of the layer in a random direction
            for offset in range(n_nodes):
                node = (int(draws[move, 2] * n_nodes) + offset) % n_nodes
                if node != chosen and places[node, 1] == places[chosen, 1]:
                    trial[chosen, 0], trial[node, 0] = places[node, 0], places[chosen, 0]
                    moved[node] = True
                    break

        is_valid, n_moving = 0 <= trial[chosen, 1] <= last_layer, 0
        for edge in range(len(edges)):
            is_valid &= trial[edges[edge, 0], 1] < trial[edges[edge, 1], 1]
            n_moving += moved[edges[edge, 0]] | moved[edges[edge, 1]]
        for node in range(n_nodes):
            for other in range(n_nodes if is_valid and moved[node] else 0):
                if trial[node, 1] == trial[other, 1] and node != other:
                    room = 2 * abs(trial[node, 0] - trial[other, 0])
                    is_valid &= room >= widths[node] + widths[other]
        if not is_valid:
            continue
        rise = _cost(trial, moved, edges, diamonds, lines)
        rise -= _cost(places, moved, edges, diamonds, lines)
        if rise < -temperature * np.log(1 - draws[move, 3]):
            for node in range(n_nodes):
                places[node, 0], places[node, 1] = trial[node, 0], trial[node, 1]
        work -= (n_moving + 8) * len(edges)
        if work < 0:
            break
