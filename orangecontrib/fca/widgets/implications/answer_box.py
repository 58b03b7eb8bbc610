"""An exploration's question, with the two ways to answer it."""

from collections.abc import Sequence

from AnyQt.QtCore import Qt, Signal
from AnyQt.QtWidgets import (
    QGroupBox,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from ...implications.exploration import Rule
from ..common.text import plain_label

_IN_SIGHT = 12  # attributes; of more, those in the question come first


class AnswerBox(QGroupBox):
    accepted = Signal()
    rejected = Signal(str, list)  # a counterexample's name and attributes

    def __init__(self, parent: QWidget) -> None:
        super().__init__("Question", parent)
        QVBoxLayout(self)
        self.question, self.evidence = plain_label(self), plain_label(self)
        font = self.question.font()
        font.setBold(True)
        self.question.setFont(font)

        self.form = QWidget(self)
        self.layout().addWidget(self.form)
        layout, row = QVBoxLayout(self.form), QHBoxLayout()
        layout.setContentsMargins(0, 0, 0, 0)
        self.accept_button = QPushButton("Yes, Accept", autoDefault=False)
        layout.addWidget(self.accept_button, 0, Qt.AlignLeft)
        plain_label(self.form).setText(
            "Or give a counterexample. Tick all that it has; it must lack one in bold."
        )
        self.attributes = QListWidget(self.form)
        self.attributes.setWrapping(True)
        self.attributes.setResizeMode(QListWidget.Adjust)
        self.attributes.setSelectionMode(QListWidget.NoSelection)
        self.attributes.setFixedHeight(6 * self.fontMetrics().lineSpacing() + 24)
        self.name_edit = QLineEdit(placeholderText="Its name")
        self.reject_button = QPushButton("No, Add the Counterexample", autoDefault=False)
        row.addWidget(self.name_edit)
        row.addWidget(self.reject_button)
        layout.addWidget(self.attributes)
        layout.addLayout(row)
        self.objection = plain_label(self.form)

        self.accept_button.clicked.connect(self.accepted)
        self.reject_button.clicked.connect(self._reject)
        self.name_edit.returnPressed.connect(self._reject)

    def show_question(
        self, text: str, evidence: str = "", rule: Rule | None = None, names: Sequence[str] = ()
    ) -> None:
        """Without a rule there is nothing to answer, and only the texts show."""
        self.question.setText(text)
        self.evidence.setText(evidence)
        self.evidence.setVisible(bool(evidence))
        self.form.setVisible(rule is not None)
        self.name_edit.clear()
        self.attributes.clear()
        self.object_to("")
        premise, conclusion = rule or ([], [])
        if len(names) > _IN_SIGHT:
            names = sorted(names, key=lambda name: (name not in premise, name not in conclusion))
        for name in names:
            item = QListWidgetItem(name, self.attributes)
            item.setCheckState(Qt.Checked if name in premise else Qt.Unchecked)
            if name in premise:
                item.setFlags(Qt.NoItemFlags)
            elif name in conclusion:
                item.setFont(self.question.font())

    def object_to(self, reason: str) -> None:
        self.objection.setText(reason and f"⚠ {reason}")
        self.objection.setVisible(bool(reason))

    def _reject(self) -> None:
        items = map(self.attributes.item, range(self.attributes.count()))
        ticked = [item.text() for item in items if item.checkState() == Qt.Checked]
        self.rejected.emit(self.name_edit.text(), ticked)
