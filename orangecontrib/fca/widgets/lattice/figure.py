"""The legend of a line diagram, and both as a picture to save."""

import numpy as np
from AnyQt.QtCore import QPointF, QRectF, Qt
from AnyQt.QtGui import QBrush, QFont, QFontMetricsF, QPainter, QPen
from AnyQt.QtWidgets import QGraphicsItem, QGraphicsScene

from ...core.diagram.parts import MAX_LEGEND, Highlight
from ...tables.text import and_more
from .painter import DiagramPainter, ring_style, sized_font, to_rect

_MAX_IMAGE = 4_000  # pixels on a side
_SCREEN_FONT_SIZE = 12

Symbol = tuple[QPen, QBrush] | None


class Legend:
    """Its entries flow into centred lines of a given width."""

    def __init__(self, artist: DiagramPainter, width: float, font: QFont | None = None) -> None:
        self._artist, self._width = artist, width
        self._font = sized_font(artist.font, _SCREEN_FONT_SIZE) if font is None else font
        metrics = QFontMetricsF(self._font)
        height, left, top = metrics.height() + 4, 0.0, 4.0
        self._placed: list[tuple[str, Symbol, QRectF]] = []
        for name, symbol in self._entries():
            name = metrics.elidedText(name, Qt.ElideRight, 18 * self._font.pixelSize())
            advance = metrics.horizontalAdvance(name) + 28
            if left and left + advance > width - 16:
                left, top = 0.0, top + height
            self._placed.append((name, symbol, QRectF(left, top, advance, height)))
            left += advance
        ends = {rect.top(): rect.right() - 14 for *_, rect in self._placed}
        for *_, rect in self._placed:
            rect.translate((width - ends[rect.top()]) / 2, 0)
        self.height = top + height + 4 if self._placed else 0.0

    def _entries(self) -> list[tuple[str, Symbol]]:
        artist, diagram = self._artist, self._artist.diagram
        classes = zip(diagram.classes, artist.class_colors, strict=True)
        entries: list[tuple[str, Symbol]] = [
            (name, (QPen(color), QBrush(color))) for (name, _), color in classes
        ]
        if len(entries) > MAX_LEGEND:
            entries[MAX_LEGEND:] = [(and_more(len(entries) - MAX_LEGEND), None)]
        for name, is_loose in diagram.rings:
            entries.append((name, (QPen(artist.mark, 1.6, ring_style(is_loose)), QBrush())))
        return entries + [(note, None) for note in diagram.notes]

    def paint(self, painter: QPainter, top: float) -> None:
        painter.setRenderHint(QPainter.Antialiasing)
        painter.setFont(self._font)
        painter.fillRect(QRectF(0, top, self._width, self.height), self._artist.paper)
        for name, symbol, rect in self._placed:
            rect = rect.translated(0, top)
            if symbol is not None:
                painter.setPen(symbol[0])
                painter.setBrush(symbol[1])
                painter.drawEllipse(QPointF(rect.left() + 5, rect.center().y()), 4.5, 4.5)
            painter.setPen(self._artist.ink)
            painter.drawText(rect.adjusted(14, 0, 0, 0), Qt.AlignVCenter | Qt.TextSingleLine, name)


class _Figure(QGraphicsItem):
    def __init__(self, artist: DiagramPainter, highlight: Highlight | None) -> None:
        super().__init__()
        self._artist, self._highlight = artist, highlight
        self._bounds = to_rect(artist.geometry.bounds() + np.array([-1, -1, 1, 1]))
        for node, word in () if highlight is None else highlight.badges:
            self._bounds |= to_rect(artist.geometry.badge_rect(node, word))
        self._scale = min(1, _MAX_IMAGE / max(self._bounds.width(), self._bounds.height()))
        self._width = max(self._scale * self._bounds.width(), 20 * artist.font.pixelSize())
        self._height = self._scale * self._bounds.height()
        self._legend = Legend(artist, self._width, artist.font)

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, self._width, self._height + self._legend.height)

    def paint(self, painter: QPainter, *_: object) -> None:
        self._legend.paint(painter, self._height)
        painter.translate(self._width / 2, self._height / 2)
        painter.scale(self._scale, self._scale)
        painter.translate(-self._bounds.center())
        self._artist.paint(painter, self._highlight)


def figure_scene(artist: DiagramPainter, highlight: Highlight | None) -> QGraphicsScene:
    """The whole diagram for Save Image and reports, whatever the view's zoom."""
    scene = QGraphicsScene()
    scene.setBackgroundBrush(artist.paper)
    scene.addItem(_Figure(artist, highlight))
    return scene
