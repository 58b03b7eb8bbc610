"""Where a line diagram's nodes and labels are, in pixels. A rectangle is two corners."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from AnyQt.QtGui import QFont, QFontMetricsF

ABOVE, BELOW = 0, 1  # the sides of a node that its two labels take

_COLUMN, _LAYER = 28.0, 70.0  # the least pixels for each
_ASPECT = 1.35  # of the window that a diagram should fill
_SMALLEST, _LARGEST = 4.5, 12.0  # radii
_GAP = 7.0  # between two labels
_PADDING = 2.5  # inside a label
_RING = 4.0  # room around a node for the mark of a factor
_SMALL = 25  # nodes
_STRETCHES = (1.0, 1.0), (1.0, 1.25), (1.25, 1.25), (1.3, 1.5)
_LARGE = 120  # nodes; beyond, labels stay centred and layers can close up
_LEAST_DROP = 0.3  # layers that a dragged node keeps from its neighbours


@dataclass(frozen=True)
class Diagram:
    """What to draw. Nodes are numbered so that each edge runs to a later one."""

    places: np.ndarray  # column and layer
    edges: np.ndarray
    supports: np.ndarray
    labels: Sequence[Sequence[Sequence[str]]]  # side, node, line
    tags: Sequence[str]  # of the marked nodes; each is shown as the first line above
    introduces: np.ndarray  # side by node: whether it has an attribute, an object of its own
    class_counts: np.ndarray
    classes: Sequence[tuple[str, Sequence[int]]]  # name and colour
    notes: Sequence[str]  # for the legend


class Geometry:
    """Stretches a diagram until no labels overlap. Stretching evenly keeps edges parallel."""

    def __init__(self, diagram: Diagram, font: QFont) -> None:
        self.diagram = diagram
        self.font = QFont(font)
        self.font.setPixelSize(12)
        self.font.setHintingPreference(QFont.PreferNoHinting)  # or widths change with the zoom
        metrics = QFontMetricsF(self.font)
        self.line_height, self.ascent = metrics.height(), metrics.ascent()
        above = zip(diagram.tags, diagram.labels[ABOVE], strict=True)
        self.lines = (
            [[tag, *lines] if tag else lines for tag, lines in above],
            diagram.labels[BELOW],
        )
        self.line_widths = [
            [[metrics.horizontalAdvance(line) for line in lines] for lines in side]
            for side in self.lines
        ]
        self._sizes = np.array(
            [[self._size(widths) for widths in side] for side in self.line_widths]
        )
        shares = diagram.supports / max(diagram.supports.max(), 1)
        self.radii = _SMALLEST + (_LARGEST - _SMALLEST) * np.sqrt(shares)
        self._reach = self.radii + [_RING if tag else 1.5 for tag in diagram.tags]
        tightest, least_layer = self._units()

        def hidden_edges(stretch: tuple[float, float]) -> float:
            self.units = tightest * stretch
            self.points = diagram.places * self.units
            self._offsets = np.stack([self._spots(side)[0] for side in (ABOVE, BELOW)])
            return self.arrange_labels()

        # A small diagram can afford more room, if that takes its labels off the edges.
        stretches = _STRETCHES if len(self.radii) <= _SMALL else _STRETCHES[:1]
        hidden_edges(min(stretches, key=lambda both: hidden_edges(both) + 3 * sum(both)))
        self._least_layer = self._fitted_layer = self.units[1]
        if len(self.radii) > _LARGE:
            self._least_layer = min(max(least_layer, 2 * _LAYER), self._fitted_layer)

    def label_rects(self) -> np.ndarray:
        """Side by node. A node without that label has an empty one."""
        corners = self.points + self._offsets
        return np.concatenate([corners, corners + self._sizes], axis=2)

    def node_rects(self) -> np.ndarray:
        reach = self._reach[:, None]
        return np.hstack([self.points - reach, self.points + reach])

    def bounds(self) -> np.ndarray:
        rects = np.vstack([*self.label_rects(), self.node_rects()])
        return np.concatenate([rects[:, :2].min(axis=0) - _GAP, rects[:, 2:].max(axis=0) + _GAP])

    def move(self, node: int, x: float, y: float) -> None:
        """Move a node as near to the point as the order allows."""
        upper, lower = self.diagram.edges.T
        margin = _LEAST_DROP * self.units[1]
        highest = self.points[upper[lower == node], 1].max(initial=-np.inf) + margin
        lowest = self.points[lower[upper == node], 1].min(initial=np.inf) - margin
        self.points[node] = x, min(max(y, highest), lowest)

    def close_up(self, zoom: float) -> None:
        """Keep a large diagram's layers in sight at `zoom` times the fitted scale.

        They are far apart only so that it fills the window, and zooming would show just edges.
        """
        layer = np.clip(self._fitted_layer / zoom, self._least_layer, self._fitted_layer)
        self.points = self.points * [1, layer / self.units[1]]
        self.units = np.array([self.units[0], layer])

    def arrange_labels(self) -> int:
        """Move each label to the free spot where it hides the fewest edges, and count those."""
        labelled = np.argwhere(self._sizes[:, :, 0] > 0)
        if len(self.points) > _LARGE:
            return 0
        spots = self._spots(ABOVE), self._spots(BELOW)
        segments = self.points[self.diagram.edges]
        rects = np.concatenate([self.label_rects(), self.node_rects()[None]])
        present = np.concatenate([self._sizes[:, :, 0] > 0, np.ones((1, len(self.points)), bool)])
        for side, node in np.tile(labelled, (2, 1)):
            corners = self.points[node] + spots[side][:, node]
            options = np.hstack([corners, corners + self._sizes[side, node]])
            others = present.copy()
            others[[side, 2], node] = False
            clashes = overlapping(options, rects[others], 2).sum(axis=1)
            # A label that is almost as near to another node could be taken for that node's.
            others[:2] = False
            confusions = overlapping(options, rects[others], 20).sum(axis=1)
            costs = 1000 * clashes + 3 * confusions + _crossings(options, segments)
            best = np.argmin(costs + 0.05 * np.arange(len(costs)))
            self._offsets[side, node], rects[side, node] = spots[side][best, node], options[best]
        return int(_crossings(rects[:2][present[:2]], segments).sum())

    def _size(self, widths: Sequence[float]) -> tuple[float, float]:
        return (
            (max(widths) + 2 * _PADDING, len(widths) * self.line_height + 2) if widths else (0, 0)
        )

    def _spots(self, side: int) -> np.ndarray:
        """Spot by node: where a label's corner can be, from its node. The centred one is first."""
        (width, height), reach = self._sizes[side].T, self._reach
        spots = [(-width / 2, reach + 1)]
        for across, away in (
            (-reach / 2, reach + 1),
            (0.75 * reach + 1, 0.75 * reach),
            (reach + 2, 1.0),
            (reach + 3, -8.0),
        ):
            spots += [(across, away + 0 * reach), (-across - width, away + 0 * reach)]
        return np.array([np.c_[x, away if side == BELOW else -away - height] for x, away in spots])

    def _units(self) -> tuple[np.ndarray, float]:
        """The pixels of a column and of a layer, and the fewest that a layer needs."""
        columns, layers = self.diagram.places.T
        halves = np.maximum(self._sizes[:, :, 0].max(axis=0) / 2, self._reach) + _GAP / 2
        rises, falls = self._sizes[:, :, 1] + self._reach + _GAP / 2
        members = [np.flatnonzero(layers == layer) for layer in range(layers.max() + 1)]
        members = [nodes[np.argsort(columns[nodes])] for nodes in members]
        column = _COLUMN
        for nodes in members:
            needed = (halves[nodes[1:]] + halves[nodes[:-1]]) / np.diff(columns[nodes])
            column = needed.max(initial=column)
        layer = max(_LAYER, (rises.max() + falls.max()) / 2)
        for upper, lower in zip(members, members[1:], strict=False):
            apart = column * np.abs(columns[upper, None] - columns[lower])
            meet = apart < halves[upper, None] + halves[lower]
            layer = (falls[upper, None] + rises[lower])[meet].max(initial=layer)
        # The window has room to spare in one direction: use some.
        aspect = max(np.ptp(columns), 1) * column / (max(layers.max(), 1) * layer) / _ASPECT
        tallest = max(6.5 * column / layer, 1) if len(columns) <= 50 else np.inf
        widest = max(layer / 2 / column, 1)
        stretch = np.clip([1 / aspect, aspect], 1, [widest, tallest])
        return stretch * [column, layer], layer


def overlapping(rects: np.ndarray, others: np.ndarray, margin: float = 0) -> np.ndarray:
    """For each of `rects`, which of `others` come within `margin` of it."""
    before = rects[:, None, :2] < others[None, :, 2:] + margin
    return (before & (others[None, :, :2] < rects[:, None, 2:] + margin)).all(axis=2)


def _crossings(rects: np.ndarray, segments: np.ndarray) -> np.ndarray:
    """The number of segments that pass through each rectangle."""
    near = overlapping(rects, np.hstack([segments.min(axis=1), segments.max(axis=1)]))
    run, drop = (segments[:, 1] - segments[:, 0]).T
    centres, halves = (rects[:, :2] + rects[:, 2:]) / 2, (rects[:, 2:] - rects[:, :2]) / 2
    offsets = centres[:, None] - segments[:, 0]
    distances = np.abs(offsets[..., 0] * drop - offsets[..., 1] * run)
    reaches = halves[:, :1] * np.abs(drop) + halves[:, 1:] * np.abs(run)
    return (near & (distances < reaches)).sum(axis=1)
