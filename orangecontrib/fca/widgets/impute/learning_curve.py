"""The error of a factorization after each pass, beside that of the mean or mode."""

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import QEvent, QSize, Qt
from AnyQt.QtGui import QColor
from AnyQt.QtWidgets import QWidget

from ...core.completion.errors import Assessment
from ..common.plots import PlotsView, legend_entry

_HELD_OUT, _TRAINING, _BASELINE = QColor(70, 150, 220), QColor(225, 130, 60), QColor(140, 140, 140)
_MAX_TICKS = 10


class LearningCurve(PlotsView):
    def __init__(self, parent: QWidget) -> None:
        self._legend: pg.LabelItem | None = None
        super().__init__(parent)
        self._plot = self.add_plot(0)
        self._plot.setLabels(bottom="Passes", left="Relative error")
        self._plot.getAxis("left").enableAutoSIPrefix(False)
        self._plot.addLine(y=1, pen=pg.mkPen(_BASELINE, width=2, style=Qt.DashLine))
        self.training, self.held_out = (
            self._plot.plot(
                pen=pg.mkPen(color, width=2), antialias=True, connect="finite",
                symbol=symbol, symbolSize=6, symbolBrush=color, symbolPen=None,
            )
            for color, symbol in ((_TRAINING, "s"), (_HELD_OUT, "o"))
        )  # fmt: skip
        self._legend = self.figure.addLabel("", 1, 0)
        self._write_legend()
        self.show_assessment(None)

    def sizeHint(self) -> QSize:
        return QSize(620, 260)

    def show_assessment(self, assessment: Assessment | None) -> None:
        passes = held_out = training = np.empty(0)
        if assessment is not None and np.isfinite(assessment.held_out_curve).any():
            passes, held_out = assessment.passes, assessment.held_out_curve
            training = assessment.training_curve
        self.held_out.setData(passes, held_out)
        self.training.setData(passes[np.isfinite(training)], training[np.isfinite(training)])
        ticks = passes[:: -max(-(-len(passes) // _MAX_TICKS), 1)]
        self._plot.getAxis("bottom").setTicks([[(tick, str(tick)) for tick in ticks]])
        last, top = passes.max(initial=1), np.nanmax([1.0, *held_out, *training])
        self._plot.setRange(
            xRange=(1 - 0.04 * last, 1.04 * last), yRange=(0, 1.08 * top), padding=0
        )

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.PaletteChange:
            self._write_legend()

    def _write_legend(self) -> None:
        entries = [
            (_HELD_OUT, "●", "held-out cells"),
            (_TRAINING, "■", "training cells"),
            (_BASELINE, "– –", "mean or mode"),
        ]
        parts = [legend_entry(color, name, glyph) for color, glyph, name in entries]
        if self._legend is not None:
            self._legend.setText(("&nbsp;" * 5).join(parts), color=self.palette().text().color())
