"""Controls for settings that are stored as names, which outlive any reordering of the choices."""

from collections.abc import Callable, Mapping

from AnyQt.QtWidgets import QComboBox, QWidget
from Orange.widgets.widget import OWWidget


def add_choice(
    box: QWidget,
    widget: OWWidget,
    setting: str,
    labels: Mapping[str, str],
    callback: Callable[[], None],
) -> QComboBox:
    """Add a combo box that shows the values of `labels` and stores their keys."""
    combo, keys = QComboBox(box), list(labels)
    combo.addItems(labels.values())
    combo.setCurrentIndex(keys.index(getattr(widget, setting)))

    def on_changed(index: int) -> None:
        setattr(widget, setting, keys[index])
        callback()

    combo.currentIndexChanged.connect(on_changed)
    box.layout().addWidget(combo)
    return combo
