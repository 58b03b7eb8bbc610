"""The row above the diagram: search, zoom and TikZ."""

from collections.abc import Sequence

from AnyQt.QtCore import QStringListModel, Qt, Signal
from AnyQt.QtWidgets import (
    QCompleter,
    QHBoxLayout,
    QLineEdit,
    QMenu,
    QToolButton,
    QWidget,
)

from .view import DiagramView

_MAX_COMPLETIONS = 50_000
_ZOOM = 1.4


class Toolbar(QWidget):
    searched = Signal(str)

    def __init__(self, parent: QWidget, view: DiagramView, tikz: QMenu) -> None:
        super().__init__(parent)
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
        self.tikz_button.setMenu(tikz)
        self.tikz_button.setPopupMode(QToolButton.InstantPopup)

    def _add_button(self, text: str, tip: str) -> QToolButton:
        button = QToolButton(text=text, toolTip=tip, minimumWidth=28)
        self.layout().addWidget(button)
        return button

    def set_names(self, names: Sequence[str]) -> None:
        self._names.setStringList(list(dict.fromkeys(names[:_MAX_COMPLETIONS])))
