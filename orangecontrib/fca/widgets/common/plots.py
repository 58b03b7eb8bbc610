"""How the widgets' plots are set up."""

from html import escape

import pyqtgraph as pg
from AnyQt.QtGui import QColor
from AnyQt.QtWidgets import QWidget
from Orange.widgets.visualize.utils.plotutils import AxisItem, GraphicsView


class PlotsView(GraphicsView):
    """A grid of plots that follow the theme, and neither pan nor zoom."""

    def __init__(self, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.figure = pg.GraphicsLayout()
        self.setCentralItem(self.figure)

    def add_plot(self, column: int, axis: type[AxisItem] = AxisItem) -> pg.PlotItem:
        axes = {side: axis(side) for side in ("left", "bottom")}
        plot = self.figure.addPlot(0, column, axisItems=axes, enableMenu=False)
        plot.setMouseEnabled(False, False)
        plot.hideButtons()
        return plot


def legend_entry(color: QColor, name: str, glyph: str = "■") -> str:
    """HTML for a plot's label."""
    return f'<span style="color: {color.name()}">{glyph}</span>&nbsp;{escape(name)}'
