"""Paints a line diagram, the same way on screen and in a saved image."""

from collections.abc import Iterable

import numpy as np
from AnyQt.QtCore import QLineF, QPointF, QRectF, Qt
from AnyQt.QtGui import QColor, QFontMetricsF, QPainter, QPalette, QPen
from AnyQt.QtWidgets import QGraphicsItem, QGraphicsScene

from ...tables.text import and_more
from .geometry import ABOVE, BELOW, Geometry, overlapping

_LEGIBLE = 0.5  # the least scale at which all labels are drawn on screen
_LANDMARK_SCALE, _MAX_LANDMARKS = 0.85, 80
_MANY_EDGES = 1_500  # more are drawn without smoothing, which is ten times as fast
_MANY_NODES = 500  # from afar, more are drawn as plain dots
_MAX_LEGEND = 20
_MAX_IMAGE = 4_000  # pixels on a side


def _blend(color: QColor, other: QColor, share: float) -> QColor:
    parts = zip(color.getRgb()[:3], other.getRgb()[:3], strict=True)
    return QColor(*(round(own + share * (theirs - own)) for own, theirs in parts))


def _faded(color: QColor, opacity: float) -> QColor:
    return QColor(*color.getRgb()[:3], round(255 * opacity))


def to_rect(corners: Iterable[float]) -> QRectF:
    left, top, right, bottom = corners
    return QRectF(left, top, right - left, bottom - top)


class DiagramPainter:
    def __init__(self, geometry: Geometry, palette: QPalette) -> None:
        self.geometry, self.diagram = geometry, geometry.diagram
        self.paper = palette.color(QPalette.Active, QPalette.Base)
        self.ink = palette.color(QPalette.Active, QPalette.Text)
        self.highlight = palette.color(QPalette.Active, QPalette.Highlight)
        is_dark = self.paper.lightness() < 128
        self.blue = QColor("#8dbdf2" if is_dark else "#1b5499")
        self.mark = QColor("#ffab4d" if is_dark else "#c85a00")
        self.class_colors = [QColor(*color) for _, color in self.diagram.classes]

    def paint(
        self,
        painter: QPainter,
        selected: Iterable[int] = (),
        window: np.ndarray | None = None,
        lit: np.ndarray | None = None,
    ) -> None:
        """Paint what is in `window`, or else all in full detail. With `lit`, only those nodes."""
        geometry, edges = self.geometry, self.diagram.edges
        scale = 1.0 if window is None else painter.transform().m11()
        shown = np.ones(len(geometry.points), bool) if lit is None else lit

        def visible(rects: np.ndarray) -> np.ndarray:
            return (
                np.ones(len(rects), bool) if window is None else overlapping(window[None], rects)[0]
            )

        ends = geometry.points[edges]
        spans = np.hstack([ends.min(axis=1), ends.max(axis=1)])
        ends = ends[shown[edges].all(axis=1) & visible(spans)]
        is_crowded = window is not None and len(ends) > _MANY_EDGES
        painter.setRenderHint(QPainter.Antialiasing, not is_crowded)
        if lit is None:
            faintness = np.interp(len(edges), [50, 300, 3000], [0.3, 0.55, 0.8])
            pen = QPen(_blend(self.ink, self.paper, faintness), 1.1)
        else:
            pen = QPen(self.highlight, 1.8)
        if scale < 0.8 or len(edges) > 600:
            pen.setWidth(0)  # one pixel at any zoom, and much faster than a wider one
        painter.setPen(pen)
        if len(ends):
            painter.drawLines([QLineF(*line) for line in ends.reshape(-1, 4).tolist()])

        painter.setRenderHint(QPainter.Antialiasing)
        radii = np.maximum(geometry.radii, np.interp(geometry.radii, [4, 12], [1.5, 4.5]) / scale)
        painter.setPen(Qt.NoPen)
        painter.setBrush(_faded(self.highlight, 0.6))
        for node in selected:
            reach = radii[node] + max(7, 5 / scale)
            painter.drawEllipse(QPointF(*geometry.points[node]), reach, reach)
        painter.setFont(geometry.font)
        if scale >= _LEGIBLE:
            for side, rects in enumerate(geometry.label_rects()):
                for node in np.flatnonzero(shown & visible(rects)).tolist():
                    self._paint_label(painter, side, node, to_rect(rects[node]))
        nodes = np.flatnonzero(shown & visible(geometry.node_rects()))
        if scale < _LEGIBLE and len(nodes) > _MANY_NODES:
            self._paint_dots(painter, nodes, radii)
            detailed = [node for node in nodes.tolist() if self.diagram.tags[node]]
        else:
            detailed = nodes.tolist()
        for node in detailed:
            self._paint_node(painter, node, radii[node], scale)
        if window is not None and scale < _LEGIBLE:
            self._paint_landmarks(painter, nodes, radii, window)

    def _paint_dots(self, painter: QPainter, nodes: np.ndarray, radii: np.ndarray) -> None:
        """Each in the colour of its largest class."""
        counts = self.diagram.class_counts[nodes]
        colors = [self.blue, *self.class_colors]
        largest = np.c_[np.zeros(len(nodes)), counts].argmax(axis=1)
        reach = 0.8 * radii[nodes, None]
        discs = np.c_[self.geometry.points[nodes] - reach, 2 * reach, 2 * reach]
        painter.setPen(Qt.NoPen)
        for color, disc in zip(largest.tolist(), discs.tolist(), strict=True):
            painter.setBrush(colors[color])
            painter.drawEllipse(QRectF(*disc))

    def _paint_landmarks(
        self, painter: QPainter, nodes: np.ndarray, radii: np.ndarray, window: np.ndarray
    ) -> None:
        """From afar: as many of the upper labels as fit at a legible size, the highest first."""
        rects, zoom = (
            self.geometry.label_rects()[ABOVE],
            _LANDMARK_SCALE / painter.transform().m11(),
        )
        sizes, taken = rects[:, 2:] - rects[:, :2], np.empty((0, 4))
        painter.save()
        painter.scale(zoom, zoom)
        for node in nodes[sizes[nodes, 0] > 0][:_MAX_LANDMARKS]:
            corner = (self.geometry.points[node] - [0, radii[node]]) / zoom - sizes[node] * [0.5, 1]
            corner = np.clip(corner, window[:2] / zoom, window[2:] / zoom - sizes[node])
            rect = np.r_[corner, corner + sizes[node]]
            if not overlapping(rect[None], taken, 2).any():
                taken = np.vstack([taken, rect])
                self._paint_label(painter, ABOVE, node, to_rect(rect))
        painter.restore()

    def _paint_label(self, painter: QPainter, side: int, node: int, rect: QRectF) -> None:
        geometry = self.geometry
        if not (lines := geometry.lines[side][node]):
            return
        painter.setPen(Qt.NoPen)
        tint = _blend(self.paper, self.blue, 0.12 if side == ABOVE else 0)
        painter.setBrush(_faded(tint, 0.72))  # an edge behind it must not seem to end there
        painter.drawRoundedRect(rect, 3, 3)
        for row, width in enumerate(geometry.line_widths[side][node]):
            is_tag = side == ABOVE and row == 0 and self.diagram.tags[node]
            painter.setPen(self.mark if is_tag else self.blue if side == ABOVE else self.ink)
            baseline = rect.top() + 1 + geometry.ascent + row * geometry.line_height
            painter.drawText(QPointF(rect.center().x() - width / 2, baseline), lines[row])

    def _paint_node(self, painter: QPainter, node: int, radius: float, scale: float) -> None:
        diagram, (x, y) = self.diagram, self.geometry.points[node].tolist()
        disc = QRectF(x - radius, y - radius, 2 * radius, 2 * radius)
        if self.class_colors:
            counts = diagram.class_counts[node].tolist()
            slices = [pair for pair in zip(self.class_colors, counts, strict=True) if pair[1]]
            whole = max(int(diagram.supports[node]), 1)  # rows of unknown class leave a gap
        else:  # the custom: the upper half is filled for an attribute, the lower for an object
            upper = self.blue if diagram.introduces[ABOVE, node] else self.paper
            lower = _blend(self.ink, self.paper, 0.2 if diagram.introduces[BELOW, node] else 1)
            slices, whole = [(upper, 1), (lower, 1)], 2
        painter.setPen(Qt.NoPen)
        is_plain = len(slices) == 1 and slices[0][1] == whole
        painter.setBrush(slices[0][0] if is_plain else self.paper)
        painter.drawEllipse(disc)
        done = 1440 if self.class_colors else 0  # in sixteenths of a degree
        for color, count in [] if is_plain else slices:
            painter.setBrush(color)
            painter.drawPie(disc, done, span := round(5760 * count / whole))
            done += span
        painter.setBrush(Qt.NoBrush)
        if scale * radius > 2.5 or not self.class_colors:
            painter.setPen(QPen(_blend(self.ink, self.paper, 0.25), 1.1 if scale >= 0.8 else 0))
            painter.drawEllipse(disc)
        if diagram.tags[node]:
            width = max(2, 1.5 / scale)
            painter.setPen(QPen(self.mark, width))
            painter.drawEllipse(QPointF(x, y), radius + 1.5 * width, radius + 1.5 * width)

    def legend_height(self, width: float) -> float:
        return max((rect.bottom() + 4 for *_, rect in self._legend(width)), default=0.0)

    def paint_legend(self, painter: QPainter, top: float, width: float) -> None:
        painter.setRenderHint(QPainter.Antialiasing)
        painter.setFont(self.geometry.font)
        painter.fillRect(QRectF(0, top, width, self.legend_height(width)), self.paper)
        for name, color, rect in self._legend(width):
            rect.translate(0, top)
            if color is not None:
                is_ring = color is self.mark
                painter.setPen(QPen(color, 2 if is_ring else 1))
                painter.setBrush(Qt.NoBrush if is_ring else color)
                painter.drawEllipse(QPointF(rect.left() + 5, rect.center().y()), 4.5, 4.5)
            painter.setPen(self.ink)
            painter.drawText(rect.adjusted(14, 0, 0, 0), Qt.AlignVCenter | Qt.TextSingleLine, name)

    def _legend(self, width: float) -> list[tuple[str, QColor | None, QRectF]]:
        """The entries, flowing into centred lines."""
        entries = list(
            zip([name for name, _ in self.diagram.classes], self.class_colors, strict=True)
        )
        if len(entries) > _MAX_LEGEND:
            entries[_MAX_LEGEND:] = [(and_more(len(entries) - _MAX_LEGEND), None)]
        if any(self.diagram.tags):
            entries.append(("factor", self.mark))
        entries += [(note, None) for note in self.diagram.notes]
        metrics, height = QFontMetricsF(self.geometry.font), self.geometry.line_height + 4
        placed, left, top = [], 0.0, 4.0
        for name, color in entries:
            name = metrics.elidedText(name, Qt.ElideRight, 220)
            advance = metrics.horizontalAdvance(name) + 28
            if left and left + advance > width - 16:
                left, top = 0.0, top + height
            placed.append((name, color, QRectF(left, top, advance, height)))
            left += advance
        ends = {rect.top(): rect.right() - 14 for *_, rect in placed}
        for *_, rect in placed:
            rect.translate((width - ends[rect.top()]) / 2, 0)
        return placed


class _Figure(QGraphicsItem):
    def __init__(self, artist: DiagramPainter, selected: list[int]) -> None:
        super().__init__()
        self._artist, self._selected = artist, selected
        self._bounds = to_rect(artist.geometry.bounds())
        self._scale = min(1, _MAX_IMAGE / max(self._bounds.width(), self._bounds.height()))
        self._width = max(self._scale * self._bounds.width(), 240)
        self._height = self._scale * self._bounds.height()

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, self._width, self._height + self._artist.legend_height(self._width))

    def paint(self, painter: QPainter, *_: object) -> None:
        self._artist.paint_legend(painter, self._height, self._width)
        painter.translate(self._width / 2, self._height / 2)
        painter.scale(self._scale, self._scale)
        painter.translate(-self._bounds.center())
        self._artist.paint(painter, self._selected)


def figure_scene(artist: DiagramPainter, selected: list[int]) -> QGraphicsScene:
    """The whole diagram for Save Image and reports, whatever the view's zoom."""
    scene = QGraphicsScene()
    scene.setBackgroundBrush(artist.paper)
    scene.addItem(_Figure(artist, selected))
    return scene
