"""How the widgets' plots are set up."""

import pyqtgraph as pg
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
