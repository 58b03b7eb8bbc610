"""Copying LaTeX, and saving it as a document."""

from collections.abc import Callable
from pathlib import Path

from AnyQt.QtCore import QIODevice, QSaveFile
from AnyQt.QtWidgets import QApplication, QFileDialog, QMenu, QPushButton, QWidget
from Orange.widgets.widget import OWWidget

from ...core.limits import Refusal


class LatexMenu(QMenu):
    """`write(standalone=...)` gives the text. The widget declares `Warning.no_latex`."""

    def __init__(self, widget: OWWidget, write: Callable[..., str], what: str) -> None:
        super().__init__(widget)
        self._widget, self._write = widget, write
        self.addAction(f"Copy the {what}", self.copy)
        self.addAction("Save as a Document…", self.save)

    def copy(self) -> None:
        if text := self._text(standalone=False):
            QApplication.clipboard().setText(text)

    def save(self) -> None:
        if not (text := self._text(standalone=True)):
            return
        widget = self._widget
        start = Path(widget.workflowEnv().get("basedir") or Path.home())
        suggested = start / f"{widget.name.lower().replace(' ', '-')}.tex"
        path, _ = QFileDialog.getSaveFileName(widget, "Save LaTeX", str(suggested), "LaTeX (*.tex)")
        if not path:
            return
        file = QSaveFile(path)  # an existing file is replaced only by a whole one
        if not (file.open(QIODevice.WriteOnly) and file.write(text.encode()) and file.commit()):
            widget.Warning.no_latex(f"The file was not saved: {file.errorString()}.")

    def _text(self, standalone: bool) -> str | None:
        self._widget.Warning.no_latex.clear()
        try:
            return self._write(standalone=standalone)
        except Refusal as refusal:
            self._widget.Warning.no_latex(str(refusal))
            return None


def add_latex_button(box: QWidget, widget: OWWidget, write: Callable[..., str]) -> QPushButton:
    button = QPushButton("LaTeX", box, autoDefault=False)
    button.setMenu(LatexMenu(widget, write, "Table"))
    box.layout().addWidget(button)
    return button
