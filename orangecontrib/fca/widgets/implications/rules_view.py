"""A list of rules in which long sides wrap."""

from typing import Any

from AnyQt.QtCore import QTimer
from AnyQt.QtWidgets import QWidget

from ..common.records import RecordsView

_MAX_LINES = 12  # of a row; its tooltip has the rest


class RulesView(RecordsView):
    """Only the rows in sight are measured, which is quick."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent, least_letters=24)
        self.setWordWrap(True)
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

    def _fit_rows(self) -> None:
        bar = self.verticalScrollBar()
        is_at_end = bar.value() == bar.maximum() > 0
        self.fit_texts()
        least, line = self.verticalHeader().defaultSectionSize(), self.fontMetrics().lineSpacing()
        for row in range(max(self.rowAt(0), 0), self.model().rowCount()):
            if self.rowViewportPosition(row) > self.viewport().height():
                break
            lines = min(max(self.sizeHintForRow(row) // line, 1), _MAX_LINES)
            self.setRowHeight(row, least + (lines - 1) * line)
        if is_at_end:
            self.updateGeometries()
            bar.setValue(bar.maximum())
