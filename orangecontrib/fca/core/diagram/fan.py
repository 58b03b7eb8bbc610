"""A node with its direct neighbours, which one row on either side could not hold."""

import numpy as np

_ROW = 6  # neighbours that read well side by side
_LAYER = 5.5  # the columns that take as much of a window as one layer does


def fan_layout(edges: np.ndarray, widths: np.ndarray) -> np.ndarray | None:
    """The column and the layer of each node, or None unless the order is a star with many rays.

    The neighbours on either side form an arch around the centre, in their order from the left.
    """
    degrees = np.bincount(edges.ravel(), minlength=len(widths))
    if len(edges) <= _ROW or not len(edges) == degrees.max() == len(widths) - 1:
        return None
    centre, places = degrees.argmax(), np.zeros((len(widths), 2), np.int64)
    above, below = edges[edges[:, 1] == centre, 0], edges[edges[:, 0] == centre, 1]
    sides = np.sort(above), np.sort(below)
    flanks = _flank_lengths(*(widths[nodes] for nodes in sides))
    for nodes, n_flank, direction in zip(sides, flanks, (-1, 1), strict=True):
        if len(nodes):
            places[nodes] = _arch(widths[nodes], n_flank, widths[centre]) * [1, direction]
    return places - [0, places[:, 1].min()]


def _flank_lengths(above: np.ndarray, below: np.ndarray) -> list[int]:
    """For either side, the nodes on each flank with which the whole fits a window best."""

    def spans(widths: np.ndarray) -> np.ndarray:
        if len(widths) <= _ROW:
            return widths.sum(keepdims=True)
        lengths = np.arange(len(widths) // 2 - 1)
        return (len(widths) - 2 * lengths + 1.4 * (lengths > 0)) * np.ceil(widths).mean()

    width = np.maximum.outer(spans(above), spans(below))
    height = _LAYER * (np.indices(width.shape).sum(axis=0) + 3)
    return [int(n) for n in np.unravel_index(np.argmin(np.maximum(width, height)), width.shape)]


def _arch(widths: np.ndarray, n_flank: int, centre_width: float) -> np.ndarray:
    """Places below the centre: down the left flank, along a row, and up the right flank."""
    row = widths[n_flank : len(widths) - n_flank]
    columns = np.concatenate([[0], np.cumsum(np.ceil((row[1:] + row[:-1]) / 2))])
    columns -= columns[-1] // 2
    layers = np.arange(1, n_flank + 1)
    # The flanks bulge, so that the edges to the ends of the row pass clear of them.
    bulge = widths.max() * 0.7 * np.sqrt(1 - layers / (n_flank + 1))
    reach = np.ceil(max(columns[-1], centre_width) + bulge)
    left, right = np.column_stack([-reach, layers]), np.column_stack([reach, layers])[::-1]
    return np.vstack([left, np.column_stack([columns, np.full(len(row), n_flank + 1)]), right])
