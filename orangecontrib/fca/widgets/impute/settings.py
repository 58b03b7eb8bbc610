"""MF Imputer's settings: each shows the value that was chosen, until it is set by hand."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from AnyQt.QtCore import QSignalBlocker, Qt, Signal
from AnyQt.QtWidgets import QCheckBox, QDoubleSpinBox, QGridLayout, QWidget

from ...core.completion.search import DEFAULTS
from ...impute.model import METHOD_SETTINGS
from ...impute.settings import RANGES

LABELS = {
    "n_factors": "Factors",
    "groups": "Row groups",
    "learning_rate": "Learning rate",
    "regularization": "Regularization",
    "passes": "Passes",
}
_TIPS = {
    "n_factors": "The number of latent factors, K.",
    "groups": "Groups of similar rows, each with its own relations between the factors.",
    "learning_rate": "The step of gradient descent. One that diverges is lowered.",
    "regularization": "More of it gives estimates that follow the known cells less closely.",
    "passes": "The number of passes over the known cells.",
}


class _NumberBox(QDoubleSpinBox):
    """Shows no trailing zeros, so one box serves for 16 and for 0.00003."""

    def set_editable(self, editable: bool) -> None:
        """A disabled box would be too faint to read."""
        self.setReadOnly(not editable)
        self.setFrame(editable)
        self.setButtonSymbols(self.UpDownArrows if editable else self.NoButtons)

    def textFromValue(self, value: float) -> str:
        locale = self.locale()
        text = locale.toString(float(value), "f", locale.FloatingPointShortest)
        return text.replace(locale.groupSeparator(), "")


class SettingsEditor(QWidget):
    edited = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        self.checks: dict[str, QCheckBox] = {}
        self.boxes: dict[str, _NumberBox] = {}
        for row, (name, label) in enumerate(LABELS.items()):
            check = self.checks[name] = QCheckBox(label, self)
            check.setToolTip(f"{_TIPS[name]}\nCheck to set it by hand.")
            box = self.boxes[name] = _NumberBox(self, keyboardTracking=False)
            box.setAlignment(Qt.AlignRight)
            box.setAccessibleName(label)
            box.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 9) + 30)
            low, high = RANGES[name]
            box.setDecimals(0 if isinstance(low, int) else 30)
            box.setRange(low, high)
            box.setStepType(
                QDoubleSpinBox.AdaptiveDecimalStepType if box.decimals() else box.stepType()
            )
            check.toggled.connect(partial(self._on_toggled, name))
            box.valueChanged.connect(self.edited)
            grid.addWidget(check, row, 0)
            grid.addWidget(box, row, 1)
        self._method = ""

    def show_method(self, method: str, by_hand: Mapping[str, float]) -> None:
        self._method = method
        for name, check in self.checks.items():
            box = self.boxes[name]
            with QSignalBlocker(self):
                check.setChecked(name in by_hand)
                box.setSpecialValueText("")
                box.setValue(by_hand.get(name, getattr(DEFAULTS[method], name)))
            box.set_editable(name in by_hand)
            for control in (check, box):
                control.setVisible(name in METHOD_SETTINGS[method])
        self.show_chosen({})

    def show_chosen(self, chosen: Mapping[str, float]) -> None:
        """Values that are neither chosen yet nor set by hand say so."""
        for name, box in self.boxes.items():
            if not self.checks[name].isChecked():
                with QSignalBlocker(self):
                    box.setSpecialValueText("" if name in chosen else "auto")
                    box.setValue(chosen.get(name, box.minimum()))

    def by_hand(self) -> dict[str, Any]:
        boxes = {
            n: self.boxes[n] for n in METHOD_SETTINGS[self._method] if self.checks[n].isChecked()
        }
        return {n: box.value() if box.decimals() else int(box.value()) for n, box in boxes.items()}

    def _on_toggled(self, name: str, by_hand: bool) -> None:
        box = self.boxes[name]
        box.set_editable(by_hand)
        if by_hand and box.specialValueText():
            with QSignalBlocker(self):
                box.setSpecialValueText("")
                box.setValue(getattr(DEFAULTS[self._method], name))
        self.edited.emit()
