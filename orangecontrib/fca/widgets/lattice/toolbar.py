"""The row above the diagram: search, zoom and TikZ."""

from collections.abc import Callable, Sequence

from AnyQt.QtCore import QIODevice, QSaveFile, QStringListModel, Qt, Signal
from AnyQt.QtWidgets import (
    QApplication,
    QCompleter,
    QFileDialog,
    QHBoxLayout,
    QLineEdit,
    QMenu,
    QMessageBox,
    QToolButton,
    QWidget,
)

from ...core.limits import Refusal
from .view import DiagramView

_MAX_COMPLETIONS = 50_000
_ZOOM = 1.4


class Toolbar(QWidget):
    searched = Signal(str)

    def __init__(self, parent: QWidget, view: DiagramView, tikz: Callable[[bool], str]) -> None:
        """`tikz` gives the picture, or else a whole document."""
        super().__init__(parent)
        self._tikz = tikz
        self.setLayout(QHBoxLayout(spacing=4))
        self.layout().setContentsMargins(0, 0, 0, 0)
        self.search = QLineEdit(
            placeholderText="Find an object or attribute", clearButtonEnabled=True,
            toolTip="Press Enter to select its concept. Put commas between several names.",
        )  # fmt: skip
        self._names = QStringListModel(self)
        completer = QCompleter(self._names, self)
        completer.setCaseSensitivity(Qt.CaseInsensitive)
        completer.setFilterMode(Qt.MatchContains)
        self.search.setCompleter(completer)
        completer.activated[str].connect(self.searched)
        self.search.returnPressed.connect(lambda: self.searched.emit(self.search.text()))
        self.layout().addWidget(self.search)

        self._add_button("+", "Zoom in").clicked.connect(lambda: view.zoom(_ZOOM))
        self._add_button("−", "Zoom out").clicked.connect(lambda: view.zoom(1 / _ZOOM))
        self._add_button("Fit", "Show the whole diagram").clicked.connect(lambda: view.fit())
        self.tikz_button = self._add_button("TikZ ", "The diagram for LaTeX")
        menu = QMenu(self)
        menu.addAction("Copy the Picture", self.copy_tikz)
        menu.addAction("Save as a Document…", self.save_tikz)
        self.tikz_button.setMenu(menu)
        self.tikz_button.setPopupMode(QToolButton.InstantPopup)

    def _add_button(self, text: str, tip: str) -> QToolButton:
        button = QToolButton(text=text, toolTip=tip, minimumWidth=28)
        self.layout().addWidget(button)
        return button

    def set_names(self, names: Sequence[str]) -> None:
        self._names.setStringList(list(dict.fromkeys(names[:_MAX_COMPLETIONS])))

    def _picture(self, standalone: bool) -> str:
        try:
            return self._tikz(standalone)
        except Refusal as refusal:
            QMessageBox.critical(self, "TikZ", str(refusal))
            return ""

    def copy_tikz(self) -> None:
        if picture := self._picture(False):
            QApplication.clipboard().setText(picture)

    def save_tikz(self) -> None:
        if not (document := self._picture(True).encode()):
            return
        path, _ = QFileDialog.getSaveFileName(self, "Save as TikZ", "lattice.tex", "LaTeX (*.tex)")
        if not path:
            return
        file = QSaveFile(path)  # an existing file is replaced only by a whole one
        if not (file.open(QIODevice.WriteOnly) and file.write(document) and file.commit()):
            QMessageBox.critical(self, "Save as TikZ", f"It was not saved: {file.errorString()}")
