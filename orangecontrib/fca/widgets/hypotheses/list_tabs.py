"""The selected rule as a picture, beside the whole list as text to copy."""

from AnyQt.QtWidgets import QApplication, QPlainTextEdit, QPushButton, QTabWidget, QWidget

from ...core.limits import Refusal
from ...hypotheses.model import IntervalHypothesisTreeModel


class ListTabs(QTabWidget):
    def __init__(self, picture: QWidget) -> None:
        super().__init__()
        self.words, self.sql = QPlainTextEdit(readOnly=True), QPlainTextEdit(readOnly=True)
        self.addTab(picture, "Hypothesis")
        self.addTab(self.words, "In Words")
        self.addTab(self.sql, "SQL")
        self.copy_button = QPushButton("Copy", autoDefault=False, clicked=self._copy)
        self.setCornerWidget(self.copy_button)
        self.currentChanged.connect(self._enable_copying)
        self._enable_copying()

    def show_model(self, model: IntervalHypothesisTreeModel | None) -> None:
        self.words.setPlainText("" if model is None else model.to_text())
        self.sql.setPlaceholderText("")
        try:
            self.sql.setPlainText("" if model is None else model.to_sql())
        except Refusal as refusal:
            self.sql.clear()
            self.sql.setPlaceholderText(str(refusal))
        self._enable_copying()

    def _text(self) -> str:
        page = self.currentWidget()
        if not isinstance(page, QPlainTextEdit):
            return ""
        # `toPlainText` would change a no-break space in a name to a plain one.
        return page.document().toRawText().replace("\N{PARAGRAPH SEPARATOR}", "\n")

    def _enable_copying(self) -> None:
        self.copy_button.setEnabled(bool(self._text()))

    def _copy(self) -> None:
        QApplication.clipboard().setText(self._text())
