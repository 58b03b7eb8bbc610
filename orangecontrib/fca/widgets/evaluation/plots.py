"""Scores against the share of hidden cells, and bars of what was lost, kept and spurious."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import QEvent, QSize, Qt
from AnyQt.QtGui import QColor
from AnyQt.QtWidgets import QWidget
from Orange.widgets.utils.colorpalettes import LimitedDiscretePalette

from ...evaluation.scores import EQUALITIES, Score
from ..common.plots import PlotsView, legend_entry

_GREY = QColor(140, 140, 140)
_FATES = {"lost": QColor(225, 130, 60), "kept": QColor(70, 150, 220), "spurious": _GREY}
_SYMBOLS = "ostd"
_MAX_TICKS = 5


class ScorePlots(PlotsView):
    def __init__(self, parent: QWidget) -> None:
        self._draw: Callable[[], None] | None = None
        super().__init__(parent)
        self.setMinimumSize(480, 280)

    def sizeHint(self) -> QSize:
        return QSize(720, 360)

    def clear(self) -> None:
        self._show(None)

    def show_counts(self, scores: Mapping[str, Score]) -> None:
        self._show(partial(self._draw_counts, scores))

    def show_curves(
        self,
        imputers: Sequence[str],
        rates: Sequence[float],
        cells: Mapping[str, np.ndarray],
        panels: Mapping[str, np.ndarray],
        measure: str,
    ) -> None:
        """Each panel's array is imputers by rates by repeats. The first imputer is the baseline.

        The panels of `cells` stand in a column of their own, before those of the concepts.
        """
        percents = 100 * np.array(rates)
        self._show(partial(self._draw_curves, imputers, percents, cells, panels, measure))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.PaletteChange and self._draw is not None:
            self._show(self._draw)

    def _show(self, draw: Callable[[], None] | None) -> None:
        self._draw = draw
        self.figure.clear()
        if draw is not None:
            draw()
            self.figure.resize(self.range.size())

    def _add_caption(
        self, axis_title: str, entries: Sequence[tuple[str, str, QColor]], n_columns: int
    ) -> None:
        """One title for all panels, and a legend of names, glyphs and colours."""
        parts = [legend_entry(color, name, glyph) for name, glyph, color in entries]
        lines = ["&emsp;&emsp;".join(parts[at : at + 3]) for at in range(0, len(parts), 3)]
        color, first = self.palette().text().color(), 2  # below any row of plots
        for row, line in enumerate([axis_title, *lines], first):
            self.figure.addLabel(line, row, 0, colspan=n_columns, color=color)

    def _draw_counts(self, scores: Mapping[str, Score]) -> None:
        plot = self.add_plot(0)
        counts = np.array(
            [
                [score.n_reference - score.n_shared, score.n_shared,
                 score.n_estimated - score.n_shared]
                for score in scores.values()
            ]
        )  # fmt: skip
        widths = 100 * counts / counts.sum(axis=1, keepdims=True)
        starts, rows = widths.cumsum(axis=1) - widths, np.arange(len(scores))
        for fate, color in enumerate(_FATES.values()):
            bars = {"x0": starts[:, fate], "width": widths[:, fate], "y": rows, "height": 0.6}
            plot.addItem(pg.BarGraphItem(**bars, brush=color, pen=pg.mkPen(None)))
            for row in np.flatnonzero(widths[:, fate] >= 12):
                label = pg.TextItem(f"{counts[row, fate]:,}", "k", anchor=(0.5, 0.5))
                label.setPos(starts[row, fate] + widths[row, fate] / 2, row)
                plot.addItem(label)
        plot.invertY()
        plot.setRange(xRange=(0, 100), yRange=(-0.5, len(rows) - 0.5), padding=0.02)
        plot.getAxis("left").setTicks([list(enumerate(map(str.capitalize, scores)))])
        entries = [(name, "■", color) for name, color in _FATES.items()]
        self._add_caption("Share of those in either table (%)", entries, 1)

    def _draw_curves(
        self,
        imputers: Sequence[str],
        rates: np.ndarray,
        cells: Mapping[str, np.ndarray],
        panels: Mapping[str, np.ndarray],
        measure: str,
    ) -> None:
        palette = LimitedDiscretePalette(max(len(imputers) - 1, 3))
        colors = [_GREY, *palette.qcolors][: len(imputers)]
        ticks = rates[:: -(-len(rates) // _MAX_TICKS)]
        margin = max(np.ptp(rates), 1) * 0.15
        placed = [(row, 0, title, scores) for row, (title, scores) in enumerate(cells.items())]
        for name, scores in panels.items():
            part = name.removesuffix(" similarity").removesuffix("s") + "s"
            placed.append((int(name != part), EQUALITIES.index(part) + 1, part, scores))
        # The lower row goes first, since each plot starts in the top one.
        for row, column, title, scores in sorted(placed, key=lambda panel: -panel[0]):
            plot, top = self.add_plot(column), max(np.nanmax(scores), 1.0)
            self.figure.removeItem(plot)
            is_tall = not column and len(cells) == 1 and len(panels) > len(EQUALITIES)
            self.figure.addItem(plot, row, column, rowspan=1 + is_tall)
            plot.setTitle(title.capitalize(), color=self.palette().text().color(), size="9pt")
            plot.getAxis("bottom").setTicks([[(rate, f"{rate:.3g}") for rate in ticks]])
            if top == 1:
                plot.getAxis("left").setTicks([[(y / 2, f"{y / 2:g}") for y in range(3)]])
            if column > 1:
                plot.getAxis("left").setStyle(showValues=False)
            elif column:
                plot.setLabels(left=f"{measure}, {'similar' if row else 'equal'}")
            for side in ("left", "bottom"):
                plot.getAxis(side).setTextPen(self.palette().text().color())
            for index, (values, color) in enumerate(zip(scores, colors, strict=True)):
                at = ~np.isnan(values).any(axis=1)
                values, shown = values[at], rates[at]
                means = values.mean(axis=1)
                spread = {"top": values.max(axis=1) - means, "bottom": means - values.min(axis=1)}
                plot.addItem(pg.ErrorBarItem(x=shown, y=means, **spread, pen=pg.mkPen(color)))
                plot.plot(
                    shown, means, symbol=_SYMBOLS[index % len(_SYMBOLS)], symbolSize=7,
                    pen=pg.mkPen(color, width=2, style=Qt.SolidLine if index else Qt.DashLine),
                    symbolBrush=color, symbolPen=None, antialias=True,
                )  # fmt: skip
            span = rates[0] - margin, rates[-1] + margin
            plot.setRange(xRange=span, yRange=(-0.04 * top, 1.08 * top), padding=0)
        glyphs = ["●■▼◆"[index % len(_SYMBOLS)] for index in range(len(imputers))]
        entries = list(zip(imputers, glyphs, colors, strict=True))
        self._add_caption("Hidden cells (%)", entries, len(EQUALITIES) + 1)
