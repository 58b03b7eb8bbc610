"""Draw a changed order so that the nodes which remain stay where they were."""

from collections.abc import Iterable

import numpy as np

from ..progress import Callback, stage
from .measures import crossing, directions, distances
from .order import ideals

LEAST_DROP = 0.3  # layers between a node and its neighbours
_SQUARE = np.array([1, 2.5])  # a layer is that many columns high
_CLEARANCE = 0.7  # columns between an edge and a node that it passes
_REACH = 12  # columns on either side of its neighbours in which a new node looks for a place
_DEPTHS = 6  # half layers that a new node tries
_WORK = 50_000  # new nodes times edges; beyond, only the nodes are kept apart


def updated_layout(
    edges: np.ndarray,
    widths: np.ndarray,
    wishes: Iterable[tuple[int, float, float]],
    callback: Callback | None = None,
) -> np.ndarray:
    """The column and the layer of each node. `wishes` give some, the surest first.

    A wish is granted unless it would break the order or cover another node. Granted nodes move
    only down, and only where new ones above them lack room.
    """
    places = _granted(wishes, ideals(edges, len(widths)))
    is_new = np.isnan(places[:, 0])
    _fill_layers(places[:, 1], edges)
    minds_edges, report = is_new.sum() * len(edges) <= _WORK, stage(callback)
    for node in np.flatnonzero(is_new).tolist():
        options = []
        for layer in _free_layers(node, places[:, 1], edges)[: _DEPTHS if minds_edges else 1]:
            places[node, 1] = layer
            options.append(
                (*_best_column(node, places * _SQUARE, edges, widths, minds_edges), layer)
            )
        places[node] = min(options)[1:]
        report(node / len(places))
    return places


def _granted(wishes: Iterable[tuple[int, float, float]], below: np.ndarray) -> np.ndarray:
    places = np.full((len(below), 2), np.nan)
    columns, layers = places.T
    for node, column, layer in wishes:
        is_disordered = (below[node] & (layers <= layer)) | (below[:, node] & (layers >= layer))
        is_covered = (np.abs(columns - column) < 0.3) & (np.abs(layers - layer) < 0.1)
        if np.isnan(columns[node]) and not (is_disordered | is_covered).any():
            places[node] = column, layer
    return places


def _fill_layers(layers: np.ndarray, edges: np.ndarray) -> None:
    """Put each new node a layer below its neighbours, or share out the room that there is."""
    is_new = np.isnan(layers)
    # The highest old node below each new one, and the most edges on a way down to it.
    floors, steps = np.where(is_new, np.inf, layers), np.zeros(len(layers))
    for upper, lower in sorted(edges.tolist(), reverse=True):
        if is_new[upper] and np.isfinite(floors[lower]):
            floors[upper] = min(floors[upper], floors[lower])
            steps[upper] = max(steps[upper], steps[lower] + 1)
    has_moved = is_new.copy()
    for node in range(len(layers)):
        uppers = edges[edges[:, 1] == node, 0]
        if not is_new[node]:
            ceiling = layers[uppers[has_moved[uppers]]].max(initial=-np.inf)
            if layers[node] < ceiling + LEAST_DROP:
                layers[node], has_moved[node] = ceiling + 1, True
        elif len(uppers):
            ceiling = layers[uppers].max()
            drop = (floors[node] - ceiling) / (steps[node] + 1)
            layers[node] = ceiling + (drop if LEAST_DROP < drop < 1.5 else 1)
        else:
            layers[node] = floors[node] - steps[node] if np.isfinite(floors[node]) else 0


def _free_layers(node: int, layers: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Its own, and those further down that leave a layer's room to the neighbours below."""
    floor = layers[edges[edges[:, 0] == node, 1]]
    room = floor.min() - 1 - layers[node] if len(floor) else 0
    return layers[node] + np.arange(max(int(2 * room), 0) + 1) / 2


def _best_column(
    node: int, points: np.ndarray, edges: np.ndarray, widths: np.ndarray, minds_edges: bool
) -> tuple[float, float]:
    """The cost and the column of a place near the neighbours and clear of those already placed."""
    is_placed = ~np.isnan(points[:, 0])
    ends = edges[(edges == node).any(axis=1)].ravel()
    neighbours, height = ends[is_placed[ends]], points[node, 1]
    middle = round(points[neighbours, 0].mean()) if len(neighbours) else 0
    beside = np.flatnonzero(is_placed & (np.abs(points[:, 1] - height) < 0.99 * _SQUARE[1]))
    rooms = (widths[beside] + widths[node]) / 2
    # The places next to others include two that are free, however full the layer is.
    flanks = points[beside, 0] + [[-1], [1]] * np.ceil(rooms)
    columns = np.union1d(np.arange(-_REACH, _REACH + 1) + middle, flanks)
    crowding = np.maximum(1 - np.abs(columns[:, None] - points[beside, 0]) / rooms, 0)
    rises = np.abs(points[beside, 1] - height) / _SQUARE[1]
    costs = crowding @ np.where(rises < LEAST_DROP, 1000, 30 * (1 - rises))
    costs += 0.15 * np.abs(columns[:, None] - points[neighbours, 0]).sum(axis=1)
    runs, drops = columns[:, None] - points[neighbours, 0], np.abs(height - points[neighbours, 1])
    costs += 0.01 * (columns - middle) ** 2 + 0.03 * (runs**2 / drops).sum(axis=1)
    if minds_edges:
        others = is_placed.copy()
        others[neighbours] = False
        drawn = points[edges[is_placed[edges].all(axis=1)]]
        nearest = np.argsort(costs, kind="stable")[: 2 * _REACH]
        columns, costs = columns[nearest], costs[nearest]
        spots = np.column_stack([columns, np.full(len(columns), height)])
        costs += _clutter(spots, points[neighbours], points[others], drawn)
    return float(costs.min()), float(columns[np.argmin(costs)])


def _clutter(
    spots: np.ndarray, neighbours: np.ndarray, others: np.ndarray, drawn: np.ndarray
) -> np.ndarray:
    """For each spot: the crossings, new slopes and grazing that a node there would bring."""
    costs = 8.0 * (distances(spots, drawn) < _CLEARANCE).sum(axis=1)
    slopes = np.tan(directions(drawn)).round(6)
    for neighbour in neighbours:
        own = np.stack([spots, np.broadcast_to(neighbour, spots.shape)], axis=1)
        costs += crossing(own, drawn).sum(axis=1)
        costs += 0.5 * ~np.isin(np.tan(directions(own)).round(6), slopes)
        costs += 8 * (distances(others, own) < _CLEARANCE).sum(axis=0)
    return costs
