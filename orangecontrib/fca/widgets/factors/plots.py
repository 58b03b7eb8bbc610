"""The curve of coverage or errors with its cut, and the matrix with factors' rectangles on it."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import QEvent, QRectF, QSize, Qt, Signal
from AnyQt.QtGui import QColor
from AnyQt.QtWidgets import QToolTip, QWidget
from Orange.widgets.visualize.utils.plotutils import AxisItem

from ...factors.picture import MatrixPicture
from ..common.plots import PlotsView, legend_entry
from ..common.text import plain_tooltip

# Unlike Orange's first class colours, which the list beside the picture uses.
_COLORS = ((27, 158, 119), (217, 95, 2), (117, 112, 179), (231, 41, 138), (230, 171, 2))
_ADDED, _UNEXPLAINED = (70, 150, 220), (225, 70, 60)
_LABEL_WIDTH = 170  # pixels for an attribute's name
_ORDERING_FACTORS = 16  # later ones hardly move a row


class _CountAxis(AxisItem):
    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        return [(max(np.ceil(super().tickSpacing(low, high, size)[0][0]), 1), 0)]


class FactorPlots(PlotsView):
    cut_moved = Signal(int)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._curve_plot = self.add_plot(0, _CountAxis)
        self._curve = self._curve_plot.plot(antialias=True)
        self.cut = pg.InfiniteLine(movable=True)
        self.cut.setCursor(Qt.SizeHorCursor)
        self.cut.sigDragged.connect(self._on_dragged)
        self._curve_plot.addItem(self.cut)
        self.choice = pg.PlotDataItem(symbol="o", symbolPen=None, symbolBrush=_COLORS[1])
        self.choice.setSymbolSize(13)
        self._curve_plot.addItem(self.choice)
        self._matrix_plot = self.add_plot(1, _CountAxis)
        self._matrix_plot.invertY()
        self._matrix_plot.getAxis("bottom").setTicks([])
        for plot in (self._curve_plot, self._matrix_plot):  # room for two lines of text
            plot.getAxis("bottom").setHeight(2 * self.fontMetrics().height() + 12)
        self._matrix_plot.getAxis("left").setStyle(tickLength=0)
        self._matrix_plot.vb.sigResized.connect(self._label_attributes)
        self._image = pg.ImageItem(axisOrder="row-major")
        self._matrix_plot.addItem(self._image)
        self.figure.layout.setColumnStretchFactor(0, 2)
        self.figure.layout.setColumnStretchFactor(1, 3)
        self._picture: MatrixPicture | None = None
        self._selected: Sequence[int] = ()
        self._names: list[str] = []
        self.clear()

    def sizeHint(self) -> QSize:
        return QSize(760, 400)

    def clear(self) -> None:
        self.show_coverage(np.empty(0), 0)
        self.show_matrix(None, ())

    def show_coverage(self, cumulative: np.ndarray, cut: int) -> None:
        """`cumulative` holds the share covered after each factor."""
        self._curve_plot.setLabels(bottom="Factors", left="Crosses covered (%)")
        self.choice.setData([], [])
        self._show_curve(100 * np.append(0, cumulative), 100, cut)

    def show_errors(self, errors: np.ndarray, cut: int, choice: int) -> None:
        """`errors` holds the share of wrong cells with 0, 1, ... factors."""
        key = _key(_COLORS[1], f"automatic: {choice}", "●")
        self._curve_plot.setLabels(bottom=f"Factors &nbsp; {key}", left="Wrong cells (%)")
        self.choice.setData([choice], [100 * errors[choice]])
        self._show_curve(100 * errors, 100 * errors[0] or 1, cut)

    def _show_curve(self, percents: np.ndarray, top: float, cut: int) -> None:
        n_factors = len(percents) - 1
        self._curve.setData(np.arange(n_factors + 1), percents)
        self._curve_plot.setRange(xRange=(0, max(n_factors, 1)), yRange=(0, top), padding=0.04)
        self.cut.setVisible(n_factors > 0)
        self.cut.setBounds((min(cut, 1), max(n_factors, 1)))
        if not self.cut.moving:
            self.cut.setValue(cut)

    def show_matrix(self, picture: MatrixPicture | None, selected: Sequence[int]) -> None:
        self._picture, self._selected = picture, selected
        self._draw()

    def _draw(self) -> None:
        palette, picture = self.palette(), self._picture
        self._curve.setPen(pg.mkPen(QColor(70, 150, 220), width=2))
        self.cut.setPen(pg.mkPen(palette.text().color(), width=3))
        self.cut.setHoverPen(pg.mkPen(palette.link().color(), width=3))
        if picture is None or not picture.ones.size:
            self._image.clear()
            self._names = []
            self._matrix_plot.setLabel("bottom", " ")
            self._label_attributes()
            return
        selected = list(self._selected)
        leading = list(dict.fromkeys([*selected, *range(len(picture.extents))]))
        objects = _gathering_order(picture.extents[leading[:_ORDERING_FACTORS]])
        attributes = _gathering_order(picture.intents[leading[:_ORDERING_FACTORS]])
        base, text = (
            np.array(role.color().getRgb()[:3]) for role in (palette.base(), palette.text())
        )
        pixels, keys = _paint(picture, selected, base, text)
        self._image.setImage(pixels[np.ix_(attributes, objects)].astype(np.uint8), levels=(0, 255))
        self._matrix_plot.setRange(QRectF(0, 0, len(objects), len(attributes)), padding=0)
        self._matrix_plot.setLabel("bottom", f"{picture.caption}<br>{' &nbsp; '.join(keys)}")
        self._names = [picture.attribute_names[attribute] for attribute in attributes]
        self._label_attributes()

    def _label_attributes(self) -> None:
        """Name the attributes where all names fit; the tooltip always does."""
        axis, font = self._matrix_plot.getAxis("left"), self.font()
        room = self._matrix_plot.vb.height() / max(len(self._names), 1)
        fits = bool(self._names) and room >= 9
        font.setPixelSize(int(np.clip(room - 1, 8, 12)))
        metrics = pg.QtGui.QFontMetrics(font)
        names = [metrics.elidedText(name, Qt.ElideRight, _LABEL_WIDTH) for name in self._names]
        axis.setStyle(tickFont=font, hideOverlappingLabels=False)
        axis.setTicks([[(row + 0.5, name) for row, name in enumerate(names) if fits]])
        axis.setLabel(None if fits else "Attributes")
        axis.setWidth(max(map(metrics.horizontalAdvance, names)) + 12 if fits else 24)

    def _on_dragged(self) -> None:
        self.cut.setValue(max(round(self.cut.value()), 1))
        self.cut_moved.emit(int(self.cut.value()))

    def viewportEvent(self, event: Any) -> bool:
        if event.type() == QEvent.ToolTip:
            place, box = self.mapToScene(event.pos()), self._matrix_plot.vb
            row = int(box.mapSceneToView(place).y())
            if box.sceneBoundingRect().contains(place) and 0 <= row < len(self._names):
                QToolTip.showText(event.globalPos(), plain_tooltip(self._names[row]), self)
            return True
        return super().viewportEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.PaletteChange and hasattr(self, "_names"):
            self._draw()


def _paint(
    picture: MatrixPicture, selected: Sequence[int], base: np.ndarray, text: np.ndarray
) -> tuple[np.ndarray, list[str]]:
    """The pixels and their key. Colour goes to the selected factors, or else to the wrong cells."""
    explained = picture.ones & picture.covered
    pixels = base + (0.15 * picture.ones + 0.2 * explained)[..., None] * (text - base)
    if selected:
        colors = dict(zip(selected, cycle(_COLORS)))
        for factor, color in reversed(colors.items()):
            inside = np.ix_(picture.intents[factor], picture.extents[factor])
            pixels[inside] = np.where(
                picture.ones[inside][..., None], color, (color + 3 * base) / 4
            )
        return pixels, [_key(colors[f], f"F{f + 1}") for f in selected[: len(_COLORS)]]
    pixels[explained], keys = base + 0.5 * (text - base), []
    for cells, shade, name in (
        (picture.added, _ADDED, "added"),
        (picture.unexplained, _UNEXPLAINED, "unexplained"),
        (picture.covered & ~picture.known, base + 0.2 * (text - base), "gap"),
    ):
        if cells.any():
            pixels[cells] = shade
            keys.append(_key(shade, name))
    return pixels, keys


def _key(color: Any, name: str, sign: str = "■") -> str:
    return legend_entry(QColor(*map(int, color)), name, sign)


def _gathering_order(memberships: np.ndarray) -> np.ndarray:
    """Order columns by a Gray code of the rows, which keeps the first two rows' ones in a block."""
    if not len(memberships):
        return np.arange(memberships.shape[1])
    return np.lexsort(~np.logical_xor.accumulate(memberships)[::-1])
