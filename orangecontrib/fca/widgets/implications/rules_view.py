"""A list of rules in which long sides wrap."""

from typing import Any

from AnyQt.QtCore import QTimer
from AnyQt.QtWidgets import QHeaderView, QWidget

from ..common.records import RecordsView

_MAX_LINES = 12  # of a row; its tooltip has the rest
_LEAST_LETTERS = 24  # across a side; in a narrow window the numbers scroll out of sight instead


class RulesView(RecordsView):
    """The sides are the first two columns. Only the rows in sight are measured, which is quick."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWordWrap(True)
        self.setHorizontalScrollMode(RecordsView.ScrollPerPixel)
        self._timer = QTimer(self, singleShot=True, timeout=self._fit_rows)
        for signal in (
            self.model().modelReset,
            self.model().layoutChanged,
            self.horizontalHeader().sectionResized,
            self.verticalScrollBar().valueChanged,
        ):
            signal.connect(self._fit_soon)

    def show_last(self) -> None:
        self._fit_rows()
        self.scrollToBottom()

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._fit_soon()

    def _fit_soon(self, *_: Any) -> None:
        self._timer.start()

    def _fit_sides(self) -> None:
        header = self.horizontalHeader()
        spare = self.viewport().width() - sum(map(header.sectionSize, range(2, header.count())))
        width = max(spare // 2, _LEAST_LETTERS * self.fontMetrics().averageCharWidth())
        for side in range(min(header.count(), 2)):
            header.setSectionResizeMode(side, QHeaderView.Fixed)
            header.resizeSection(side, width)

    def _fit_rows(self) -> None:
        bar = self.verticalScrollBar()
        is_at_end = bar.value() == bar.maximum() > 0
        self._fit_sides()
        least, line = self.verticalHeader().defaultSectionSize(), self.fontMetrics().lineSpacing()
        for row in range(max(self.rowAt(0), 0), self.model().rowCount()):
            if self.rowViewportPosition(row) > self.viewport().height():
                break
            lines = min(max(self.sizeHintForRow(row) // line, 1), _MAX_LINES)
            self.setRowHeight(row, least + (lines - 1) * line)
        if is_at_end:
            self.updateGeometries()
            bar.setValue(bar.maximum())
