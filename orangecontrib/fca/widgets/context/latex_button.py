"""A button that copies LaTeX, or saves it as a document."""

from collections.abc import Callable
from pathlib import Path

from AnyQt.QtWidgets import QApplication, QFileDialog, QMenu, QPushButton, QWidget
from Orange.widgets.widget import OWWidget

from ...core.limits import Refusal


class LatexButton(QPushButton):
    """`write(standalone=...)` gives the text. The widget declares `Warning.no_latex`."""

    def __init__(self, box: QWidget, widget: OWWidget, write: Callable[..., str]) -> None:
        super().__init__("LaTeX", box, autoDefault=False)
        self._widget, self._write = widget, write
        menu = QMenu(self)
        menu.addAction("Copy the Table", self.copy)
        menu.addAction("Save as a Document…", self.save)
        self.setMenu(menu)
        box.layout().addWidget(self)

    def copy(self) -> None:
        if text := self._text(standalone=False):
            QApplication.clipboard().setText(text)

    def save(self) -> None:
        if not (text := self._text(standalone=True)):
            return
        start = Path(self._widget.workflowEnv().get("basedir") or Path.home())
        suggested = start / f"{self._widget.name.lower().replace(' ', '-')}.tex"
        path, _ = QFileDialog.getSaveFileName(self, "Save LaTeX", str(suggested), "LaTeX (*.tex)")
        try:
            if path:
                Path(path).write_text(text, encoding="utf-8")
        except OSError as error:
            self._widget.Warning.no_latex(f"The file was not saved: {error.strerror}.")

    def _text(self, standalone: bool) -> str | None:
        self._widget.Warning.no_latex.clear()
        try:
            return self._write(standalone=standalone)
        except Refusal as refusal:
            self._widget.Warning.no_latex(str(refusal))
            return None
