"""A formal context as a table of crosses, read straight from its packed columns."""

from collections.abc import Sequence
from typing import Any

from AnyQt.QtCore import QAbstractTableModel, QModelIndex, QRect, QSize, Qt
from AnyQt.QtGui import QPainter
from AnyQt.QtWidgets import QHeaderView, QStyle, QStyleOptionHeader, QTableView, QWidget

from ...core.context import Context
from ..common.text import plain_tooltip

_MAX_LABEL = 170  # pixels


class _CrossModel(QAbstractTableModel):
    context: Context | None = None
    objects: Sequence[str] = ()
    attributes: Sequence[str] = ()

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return 0 if parent is not None and parent.isValid() else len(self.objects)

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return 0 if parent is not None and parent.isValid() else len(self.attributes)

    def headerData(self, section: int, orientation: Any, role: int = Qt.DisplayRole) -> Any:
        names = self.attributes if orientation == Qt.Horizontal else self.objects
        if role == Qt.DisplayRole and section < len(names):
            return " ".join(names[section].split())
        if role == Qt.ToolTipRole and section < len(names):
            return plain_tooltip(names[section])
        return None

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        if role == Qt.DisplayRole and self.context is not None:
            word, place = divmod(index.row(), 64)
            return "×" if int(self.context.columns[index.column(), word]) >> place & 1 else ""
        return Qt.AlignCenter if role == Qt.TextAlignmentRole else None


class _UprightHeader(QHeaderView):
    """Names run upwards, so that columns are as narrow as a cross."""

    def sectionSizeFromContents(self, section: int) -> QSize:
        metrics = self.fontMetrics()
        length = metrics.horizontalAdvance(self.model().headerData(section, Qt.Horizontal) or "")
        return QSize(metrics.height(), min(length, _MAX_LABEL) + 12)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        option = QStyleOptionHeader()
        self.initStyleOption(option)
        option.rect = rect
        painter.save()
        self.style().drawControl(QStyle.CE_HeaderSection, option, painter, self)
        name = self.model().headerData(section, Qt.Horizontal)
        painter.translate(rect.bottomLeft())
        painter.rotate(-90)
        painter.setPen(self.palette().buttonText().color())
        painter.drawText(
            QRect(4, 0, rect.height(), rect.width()),
            Qt.AlignLeft | Qt.AlignVCenter,
            self.fontMetrics().elidedText(name, Qt.ElideMiddle, rect.height() - 8),
        )
        painter.restore()


class CrossTable(QTableView):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._crosses = _CrossModel(self)
        self.setHorizontalHeader(_UprightHeader(Qt.Horizontal, self))
        self.setModel(self._crosses)
        self.setSelectionMode(QTableView.NoSelection)
        self.setCornerButtonEnabled(False)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setMinimumSectionSize(1)
            header.setDefaultSectionSize(self.fontMetrics().height() + 7)
            header.setSectionResizeMode(QHeaderView.Fixed)
        self.verticalHeader().setMaximumWidth(_MAX_LABEL)
        self.verticalHeader().setTextElideMode(Qt.ElideRight)

    def show_context(
        self,
        context: Context | None = None,
        objects: Sequence[str] = (),
        attributes: Sequence[str] = (),
    ) -> None:
        model = self._crosses
        model.beginResetModel()
        model.context, model.objects, model.attributes = context, objects, attributes
        model.endResetModel()
