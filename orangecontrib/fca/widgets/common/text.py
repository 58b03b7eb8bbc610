"""Show users' text as text: Qt takes anything that looks like HTML for HTML."""

from html import escape

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QLabel, QWidget


def plain_tooltip(text: str) -> str:
    return "<qt>" + escape(text).replace("\n", "<br>") + "</qt>"


def plain_label(box: QWidget) -> QLabel:
    """Add a wrapping label to the box's layout."""
    label = QLabel(box)
    label.setTextFormat(Qt.PlainText)
    label.setWordWrap(True)
    box.layout().addWidget(label)
    return label
