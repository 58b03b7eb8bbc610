"""One column: its imputed values against its known ones, and held-out estimates against truth."""

from dataclasses import dataclass
from html import escape

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import QEvent, QSize, Qt
from AnyQt.QtGui import QColor
from AnyQt.QtWidgets import QWidget
from Orange.data import Variable

from ...tables.text import number_text, value_text
from ..common.plots import PlotsView, legend_entry

_KNOWN, _IMPUTED, _HELD_OUT = QColor(150, 150, 150), QColor(225, 130, 60), QColor(70, 150, 220)
_BINS, _MOST_CATEGORIES, _MOST_POINTS, _LONGEST_NAME = 20, 10, 2000, 16
_TAIL = 0.025


@dataclass(frozen=True)
class ColumnValues:
    variable: Variable
    is_categorical: bool  # then NaN is the blank of a column of marks
    known: np.ndarray
    imputed: np.ndarray
    truth: np.ndarray
    estimates: np.ndarray


class ColumnPicture(PlotsView):
    """`shares` holds the heights of the bars that are shown: the known, then the imputed."""

    def __init__(self, parent: QWidget | None = None) -> None:
        self.values: ColumnValues | None = None
        self.shares = np.empty((2, 0))
        super().__init__(parent)
        self.setMinimumSize(400, 200)

    def sizeHint(self) -> QSize:
        return QSize(640, 290)

    def show_column(self, values: ColumnValues | None) -> None:
        self.values, self.shares = values, np.empty((2, 0))
        self.figure.clear()
        if values is None or not len(values.known):
            return
        spread, pairs = self.add_plot(0), self.add_plot(1)
        draw = self._draw_categories if values.is_categorical else self._draw_numbers
        note = draw(values, spread, pairs)
        pairs.setLabels(bottom="True value", left="Estimate")
        color = self.palette().text().color()
        for plot, title in ((spread, _short(values.variable.name, 28)), (pairs, "Held-out cells")):
            plot.setTitle(escape(title), color=color, size="10pt")
            for side in ("left", "bottom"):
                plot.getAxis(side).enableAutoSIPrefix(False)
                plot.getAxis(side).setTextPen(color)
        entries = [
            (_KNOWN, "■", f"known ({len(values.known):,})"),
            (_IMPUTED, "■", f"imputed ({len(values.imputed):,})"),
            (_HELD_OUT, "●", f"held out ({len(values.truth):,})"),
        ]
        legend = "&emsp;".join(legend_entry(own, name, glyph) for own, glyph, name in entries)
        for row, line in enumerate(filter(None, [legend, note]), 1):
            self.figure.addLabel(line, row, 0, colspan=2, color=color)
        self.figure.resize(self.range.size())

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.PaletteChange and self.values is not None:
            self.show_column(self.values)

    def _draw_numbers(self, values: ColumnValues, spread: pg.PlotItem, pairs: pg.PlotItem) -> str:
        low, high, is_cut = _shown_range(values.known)
        # In units of the range, so that no magnitude upsets the plots.
        known, imputed, truth, estimates = (
            (own.clip(low, high) / 2 - low / 2) / (high / 2 - low / 2)
            for own in (values.known, values.imputed, values.truth, values.estimates)
        )
        edges = np.linspace(0, 1, _BINS + 1)
        if high - low < 3 * _BINS and (values.known.clip(low, high) % 1 == 0).all():
            step = np.ceil((high - low + 1) / _BINS)  # bins of unequal counts would make a comb
            edges = np.arange(-0.5, high - low + step, step) / (high - low)
        self.shares = _percents([np.histogram(own, edges)[0] for own in (known, imputed)])
        width = edges[1] - edges[0]
        for shares, color, part in zip(self.shares, (_KNOWN, _IMPUTED), (0.95, 0.45), strict=True):
            bars = {"x": edges[:-1] + width / 2, "height": shares, "width": part * width}
            spread.addItem(pg.BarGraphItem(**bars, brush=color, pen=pg.mkPen(None)))
        spread.setLabels(bottom="Value", left="Share (%)")
        spread.setRange(xRange=edges[[0, -1]], yRange=(0, self.shares.max()), padding=0.04)
        pairs.plot([0, 1], [0, 1], pen=pg.mkPen(_KNOWN, style=Qt.DashLine), antialias=True)
        brush, shown = QColor(*_HELD_OUT.getRgb()[:3], 150), slice(_MOST_POINTS)
        pairs.addItem(
            pg.ScatterPlotItem(truth[shown], estimates[shown], size=6, brush=brush, pen=None)
        )
        pairs.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.05)
        ticks = [_number_ticks(values.variable, low, high)]
        for plot, side in ((spread, "bottom"), (pairs, "bottom"), (pairs, "left")):
            plot.getAxis(side).setTicks(ticks)
        return "Far values are drawn at the ends of the axes." if is_cut else ""

    def _draw_categories(
        self, values: ColumnValues, spread: pg.PlotItem, pairs: pg.PlotItem
    ) -> str:
        parts = [
            np.nan_to_num(own, nan=-1)
            for own in (values.known, values.imputed, values.truth, values.estimates)
        ]
        codes, counts = np.unique(np.concatenate(parts), return_counts=True)
        is_cut = len(codes) > _MOST_CATEGORIES
        codes = np.sort(codes[np.argsort(-counts, kind="stable")[: _MOST_CATEGORIES - is_cut]])
        names = [value_text(values.variable, code) if code >= 0 else "" for code in codes]
        names = [_short(name, _LONGEST_NAME) or "(blank)" for name in names] + ["(other)"] * is_cut
        known, imputed, truth, estimates = (
            np.where(np.isin(own, codes), np.searchsorted(codes, own), len(codes)) for own in parts
        )
        places = np.arange(len(names))
        self.shares = _percents([np.bincount(own, None, len(names)) for own in (known, imputed)])
        for shares, color, shift in zip(self.shares, (_KNOWN, _IMPUTED), (-0.2, 0.2), strict=True):
            bars = {"x0": 0, "width": shares, "y": places + shift, "height": 0.38}
            spread.addItem(pg.BarGraphItem(**bars, brush=color, pen=pg.mkPen(None)))
        spread.setLabels(bottom="Share (%)")
        span = (-0.5, len(names) - 0.5)
        spread.setRange(xRange=(0, 1.05 * self.shares.max()), yRange=span, padding=0)
        pairs.plot(span, span, pen=pg.mkPen(_KNOWN, style=Qt.DashLine), antialias=True)
        cells, sizes = np.unique(truth * len(names) + estimates, return_counts=True)
        sizes = 3 + min(36, 130 / len(names)) * np.sqrt(sizes / sizes.max(initial=1))
        spots = np.divmod(cells, len(names))
        pairs.addItem(pg.ScatterPlotItem(*spots, size=sizes, brush=_HELD_OUT, pen=None))
        pairs.setRange(xRange=span, yRange=span, padding=0)
        # Names would collide under the second plot, so it goes by the numbers that the first has.
        numbers = [(place, str(place + 1)) for place in places.tolist()]
        is_roomy = sum(map(len, names)) <= 12
        named = [(at, names[at] if is_roomy else f"{names[at]} [{n}]") for at, n in numbers]
        spread.getAxis("left").setTicks([named])
        for side in ("left", "bottom"):
            pairs.getAxis(side).setTicks([named if is_roomy else numbers])
        for plot in (spread, pairs):
            plot.invertY()
        return ""


def _shown_range(known: np.ndarray) -> tuple[float, float, bool]:
    """All the values, unless a few far ones would squeeze the rest into a bar or two."""
    ordered = np.sort(known[np.isfinite(known)])
    if not len(ordered) or ordered[0] == ordered[-1]:
        centre = float(ordered[0]) if len(ordered) else 0.0
        return centre - max(abs(centre) / 2, 1), centre + max(abs(centre) / 2, 1), False
    skipped = int(_TAIL * len(ordered)) + (len(ordered) >= 10)
    least, low, high, most = ordered[[0, skipped, -1 - skipped, -1]].tolist()
    if low == high:
        return least, most, False
    span = high - low
    low, high = (low if least < low - span else least), (high if most > high + span else most)
    return low, high, (low, high) != (least, most)


def _number_ticks(variable: Variable, low: float, high: float) -> list[tuple[float, str]]:
    if variable.is_time:
        unit = 86_400 if high - low > 10 * 86_400 else 1
        moments = [round((low + at * (high - low)) / unit) * unit for at in (0.2, 0.8)]
        return [((at - low) / (high - low), number_text(variable, at)) for at in moments]
    rough = max(high / 5 - low / 5, 1e-300)
    unit = 10.0 ** np.floor(np.log10(rough))
    step = next(size * unit for size in (1, 2, 5, 10, 20) if size * unit >= rough)
    ticks = np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step + 0.0
    return [((at / 2 - low / 2) / (high / 2 - low / 2), f"{at:.10g}") for at in ticks]


def _percents(counts: list[np.ndarray]) -> np.ndarray:
    return 100 * np.array(counts) / np.maximum(np.sum(counts, 1, keepdims=True), 1)


def _short(name: str, limit: int) -> str:
    return name if len(name) <= limit else f"{name[: limit // 2 - 1]}…{name[-(limit // 2) :]}"
