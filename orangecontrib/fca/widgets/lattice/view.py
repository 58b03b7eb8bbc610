"""The line diagram on screen: zoom, pan, hover, select and drag."""

from collections.abc import Callable, Iterable
from copy import copy

import numpy as np
from AnyQt.QtCore import QEvent, QPointF, QSize, Qt, Signal
from AnyQt.QtGui import QColor, QMouseEvent, QPainter, QPalette, QPixmap, QTransform, QWheelEvent
from AnyQt.QtWidgets import QApplication, QGraphicsScene, QSizePolicy, QToolTip, QWidget

from .geometry import Diagram, Geometry
from .painter import DiagramPainter, figure_scene

_LARGEST_FIT, _LARGEST_ZOOM = 1.4, 6.0
_GRAB = 4  # pixels around a node that count as the node


class DiagramView(QWidget):
    selection_changed = Signal()  # by the user, as is the next
    node_moved = Signal()

    def __init__(self, parent: QWidget, describe: Callable[[int], str]) -> None:
        """`describe` gives a node's tooltip."""
        super().__init__(parent)
        self.setMouseTracking(True)
        self.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Expanding)
        self.drawing: Geometry | None = None
        self.selected: list[int] = []
        self.lit: np.ndarray | None = None  # the hovered node, and all above and below it
        self._describe = describe
        self._hovered: int | None = None
        self._camera: tuple[float, np.ndarray] | None = None  # scale and shift; None to fit
        self._picture: QPixmap | None = None  # spares hovering from painting everything
        self._press: tuple[np.ndarray, int | None] | None = None
        self._is_dragging = False

    def minimumSizeHint(self) -> QSize:
        return QSize(240, 200)

    def show_diagram(self, diagram: Diagram | None) -> None:
        self.drawing = None if diagram is None else Geometry(diagram, self.font())
        self.selected, self.lit, self._hovered, self._press = [], None, None, None
        self.fit()

    def select(self, nodes: Iterable[int]) -> None:
        self.selected = sorted(nodes)
        self._repaint()

    def moves(self) -> list[list[float]]:
        """The number, column and layer of each node that was dragged."""
        if self.drawing is None:
            return []
        places = self.drawing.points / self.drawing.units
        moved = np.flatnonzero(~np.isclose(places, self.drawing.diagram.places).all(axis=1))
        return np.c_[moved, places[moved]].tolist()

    def restore_moves(self, moves: list[list[float]]) -> None:
        if self.drawing is not None and moves:
            for node, *place in moves:
                self.drawing.points[int(node)] = place * self.drawing.units
            self.drawing.arrange_labels()
            self._repaint()

    @property
    def figure(self) -> QGraphicsScene | None:
        if self.drawing is None:
            return None
        whole = copy(self.drawing)
        whole.close_up(1)
        return figure_scene(DiagramPainter(whole, self.palette()), self.selected)

    def fit(self) -> None:
        self._camera = None
        if self.drawing is not None:
            self.drawing.close_up(1)
        self._repaint()

    def zoom(self, factor: float, around: np.ndarray | None = None) -> None:
        if self.drawing is None:
            return
        scale, shift = self._view()
        around = np.array([self.width(), self.height()]) / 2 if around is None else around
        anchor = (around - shift) / scale / self.drawing.units
        self.drawing.close_up(1)
        fitted = self._fitted()[0]
        scale = np.clip(scale * factor, fitted / 2, _LARGEST_ZOOM)
        self.drawing.close_up(scale / fitted)
        self._camera = scale, around - anchor * self.drawing.units * scale
        self._repaint()

    def position(self, node: int) -> QPointF:
        """Where a node is in the widget."""
        assert self.drawing is not None
        scale, shift = self._view()
        return QPointF(*self.drawing.points[node] * scale + shift)

    def _artist(self) -> DiagramPainter:
        assert self.drawing is not None
        return DiagramPainter(self.drawing, self.palette())

    def _view(self) -> tuple[float, np.ndarray]:
        return self._camera or self._fitted()

    def _fitted(self) -> tuple[float, np.ndarray]:
        assert self.drawing is not None
        room = np.array([self.width(), self.height() - self._artist().legend_height(self.width())])
        first, last = self.drawing.bounds().reshape(2, 2)
        scale = min(*(np.maximum(room - [16, 28], 1) / (last - first)), _LARGEST_FIT)
        return scale, (room + [0, 12] - scale * (first + last)) / 2

    def _repaint(self) -> None:
        self._picture = None
        self.update()

    def _paint(self, painter: QPainter, lit: np.ndarray | None) -> None:
        scale, shift = self._view()
        window = ((np.array([[0, 0], [self.width(), self.height()]]) - shift) / scale).ravel()
        painter.setTransform(QTransform(scale, 0, 0, scale, *shift))
        self._artist().paint(painter, self.selected, window, lit)
        painter.resetTransform()

    def paintEvent(self, _event: QEvent) -> None:
        paper = self.palette().color(QPalette.Active, QPalette.Base)
        if self._picture is None:
            self._picture = QPixmap(self.size() * self.devicePixelRatioF())
            self._picture.setDevicePixelRatio(self.devicePixelRatioF())
            self._picture.fill(paper)
            if self.drawing is not None:
                with QPainter(self._picture) as painter:
                    self._paint(painter, None)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            if self.drawing is None:
                return
            if self.lit is not None:
                painter.fillRect(self.rect(), QColor(*paper.getRgb()[:3], 185))
                self._paint(painter, self.lit)
            artist = self._artist()
            top = self.height() - artist.legend_height(self.width())
            artist.paint_legend(painter, top, self.width())

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Resize, QEvent.PaletteChange):
            self._repaint()
        elif event.type() == QEvent.Leave:
            self._hover(None)
        elif event.type() == QEvent.ToolTip:
            if (node := self._node_at(_point(event))) is None:
                QToolTip.hideText()
            else:
                QToolTip.showText(event.globalPos(), self._describe(node), self)
            return True
        return super().event(event)

    def _node_at(self, point: np.ndarray) -> int | None:
        if self.drawing is None:
            return None
        scale, shift = self._view()
        distances = np.hypot(*(self.drawing.points * scale + shift - point).T)
        node = int(np.argmin(distances))
        return node if distances[node] <= self.drawing.radii[node] * scale + _GRAB else None

    def _hover(self, node: int | None) -> None:
        if node == self._hovered or self.drawing is None:
            return
        self._hovered, self.lit = node, None
        if node is not None:
            edges, size = self.drawing.diagram.edges, len(self.drawing.points)
            self.lit = _reached(node, edges, size) | _reached(node, edges[:, ::-1], size)
        self.setCursor(Qt.ArrowCursor if node is None else Qt.PointingHandCursor)
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        around = np.array([event.position().x(), event.position().y()])
        self.zoom(1.2 ** (event.angleDelta().y() / 120), around)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.LeftButton and self.drawing is not None:
            self._press, self._is_dragging = (_point(event), self._node_at(_point(event))), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = _point(event)
        if self._press is None or self.drawing is None:
            self._hover(self._node_at(point))
            return
        last, node = self._press
        self._is_dragging |= bool(np.abs(point - last).sum() >= QApplication.startDragDistance())
        if self._is_dragging:
            scale, shift = self._view()
            self._press, self._camera = (
                (point, node),
                (scale, shift + (point - last) * (node is None)),
            )
            if node is not None:
                self._hover(None)
                self.drawing.move(node, *(point - shift) / scale)
            self._repaint()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._press is None or self.drawing is None or event.button() != Qt.LeftButton:
            return
        node, self._press = self._press[1], None
        if not self._is_dragging:
            clicked = set() if node is None else {node}
            adds = event.modifiers() & (Qt.ControlModifier | Qt.ShiftModifier)
            self.select(clicked ^ set(self.selected) if adds else clicked)
            self.selection_changed.emit()
        elif node is not None:
            self.drawing.arrange_labels()
            self._repaint()
            self.node_moved.emit()


def _point(event: QEvent) -> np.ndarray:
    return np.array([event.pos().x(), event.pos().y()], float)


def _reached(node: int, edges: np.ndarray, size: int) -> np.ndarray:
    reached = np.zeros(size, bool)
    fresh = np.array([node])
    while len(fresh):
        reached[fresh] = True
        fresh = edges[reached[edges[:, 0]] & ~reached[edges[:, 1]], 1]
    return reached
