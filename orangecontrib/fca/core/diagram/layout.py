"""Where the nodes of a line diagram go: in layers, additively, or whichever reads better."""

from collections.abc import Callable

import numpy as np

from ..limits import LimitError, Refusal
from ..progress import Callback, stage
from .additive import additive_layout, is_product_of_chains
from .fan import fan_layout
from .layered import layered_layout
from .measures import faults

AUTOMATIC, LAYERS, ADDITIVE = LAYOUTS = "automatic", "layers", "additive"
MAX_ADDITIVE_EDGES = 1_200
_MAX_COMPARED_EDGES = 200  # beyond, additive diagrams have many nodes on edges
_WEIGHTS = 1, 0.75, 8  # of a crossing, a slope and a grazing node


def lay_out(
    edges: np.ndarray,
    widths: np.ndarray,
    kind: str = AUTOMATIC,
    callback: Callback | None = None,
    is_legible: Callable[[np.ndarray], bool] = lambda _: True,
) -> np.ndarray:
    """The whole column and row of each node. `widths` are those of the labels, in columns.

    Each edge runs from a node to a later one, which gets a later row. Two nodes of a row are at
    least two columns apart. The same input gives the same drawing. The automatic choice has fewer
    faults, unless only the other drawing `is_legible`.
    """
    if kind not in LAYOUTS:
        raise Refusal(f"The layout is 'automatic', 'layers' or 'additive', not {kind!r}.")
    widths = np.maximum(np.asarray(widths, float), 2)
    edges = np.ascontiguousarray(edges, np.int64).reshape(-1, 2)
    if np.any((edges[:, 0] < 0) | (edges[:, 0] >= edges[:, 1]) | (edges[:, 1] >= len(widths))):
        raise ValueError("Each edge must run from a node to a later one.")
    fits = fits_additive(len(edges), len(widths))
    if kind == ADDITIVE and not fits:
        raise LimitError(
            f"An additive diagram has at most {MAX_ADDITIVE_EDGES:,} concepts and as many edges. "
            "Show fewer concepts, or draw them in layers."
        )
    if kind == AUTOMATIC and (fan := fan_layout(edges, widths)) is not None:
        return fan
    is_tree = len(edges) < max(len(widths), 1)  # which has no parallels to show
    if kind == LAYERS or not fits or is_tree:
        return layered_layout(edges, widths, callback)
    if kind == ADDITIVE or is_product_of_chains(edges, len(widths)):
        return additive_layout(edges, widths, callback)
    if len(edges) > _MAX_COMPARED_EDGES:
        return layered_layout(edges, widths, callback)
    drawings = (
        additive_layout(edges, widths, stage(callback, 0, 0.6)),
        layered_layout(edges, widths, stage(callback, 0.6, 1)),
    )
    ranked = sorted(drawings, key=lambda places: np.dot(faults(places, edges), _WEIGHTS))
    return next(filter(is_legible, ranked), ranked[0])


def fits_additive(n_edges: int, n_nodes: int) -> bool:
    return max(n_edges, n_nodes) <= MAX_ADDITIVE_EDGES


def in_layers(places: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The same drawing with rows counted in layers: the least that an edge drops."""
    drops = places[edges[:, 1], 1] - places[edges[:, 0], 1]
    return places / [1, drops.min() if len(drops) else 1]
