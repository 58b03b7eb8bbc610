"""The options of Interval Hypothesis Tree's search."""

from collections.abc import Callable
from functools import partial

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QComboBox, QFormLayout, QWidget
from Orange.widgets import gui
from Orange.widgets.widget import OWWidget


def add_options(
    box: QWidget, widget: OWWidget, on_change: Callable[[], None]
) -> tuple[QFormLayout, QComboBox]:
    """Return their form, and the choice of the first class, which the widget fills."""
    form = QFormLayout(fieldGrowthPolicy=QFormLayout.AllNonFixedFieldsGrow)
    box.layout().addLayout(form)
    spin = partial(gui.spin, None, widget, callback=on_change, alignment=Qt.AlignRight)
    check = partial(gui.checkBox, None, widget, callback=on_change)
    form.addRow("Noise allowed:", spin(
        "noise_percent", 0, 50, 5, suffix=" %",
        tooltip="The largest share of other classes among a rule's rows.\n"
        "At 0, each rule stands for a minimal hypothesis.",
    ))  # fmt: skip
    form.addRow("Minimum support:", spin(
        "min_support", 1, 1_000_000, tooltip="The fewest rows that a rule may decide."
    ))  # fmt: skip
    form.addRow(check(
        "auto_pruning", "Choose pruning on held-out rows",
        tooltip="Prune as far as helps on rows that the search did not see.",
    ))  # fmt: skip
    form.addRow("Pruning:", spin(
        "pruning", 0, 100, 0.5, spinType=float, decimals=1, specialValueText="off",
        tooltip="More gives fewer and shorter rules.\n"
        "Of all hypotheses, pruning keeps just enough to cover the classes.",
    ))  # fmt: skip
    form.addRow("Most rules:", spin("max_rules", 0, 9999, specialValueText="any"))
    form.addRow("Most tests in a rule:", spin("max_tests", 0, 99, specialValueText="any"))
    class_combo = QComboBox(
        minimumContentsLength=8,
        sizeAdjustPolicy=QComboBox.AdjustToMinimumContentsLengthWithIcon,
        toolTip="Its rules come first, so each says on its own what marks the class.",
    )
    form.addRow("First class:", class_combo)
    form.addRow(check(
        "balance", "Balance the classes",
        tooltip="A rare class weighs as much as a common one.\n"
        "More of its rows are found, and there are more false alarms.",
    ))  # fmt: skip
    form.addRow(check(
        "open_bounds", "Open the outer bounds",
        tooltip="Leave out a bound that is the smallest or largest value in the data.",
    ))  # fmt: skip
    return form, class_combo
