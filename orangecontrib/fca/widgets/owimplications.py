from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from AnyQt.QtCore import QSize, Qt
from AnyQt.QtWidgets import QComboBox, QFormLayout
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Msg, Output
from orangewidget.utils.combobox import ComboBoxSearch

from ..core.progress import Callback, stage
from ..implications.rules import Implications
from ..tables.text import counted
from .common.base import ContextWidget, Job
from .common.controls import add_choice
from .common.records import Column, RecordsView
from .common.report import report_items, report_records
from .common.text import plain_label

BASIS_NAMES = {
    "canonical": "Canonical (exact rules)",
    "luxenburger": "Luxenburger (partial rules)",
    "both": "Both",
}
SIDES = {"premise": "In the premise:", "conclusion": "In the conclusion:"}


@dataclass(frozen=True)
class Found:
    rules: Implications
    table: Table
    n_gaps: int


def find(data: Table, options: dict[str, Any], callback: Callback) -> Found:
    rules = Implications(data, **options, raise_support=True, callback=stage(callback, 0, 0.8))
    table = rules.to_table(callback=stage(callback, 0.8, 1))
    return Found(rules, table, rules.count_gaps(data))


class OWImplications(ContextWidget):
    name = "Implications"
    description = "List a smallest set of rules from which all rules of the data follow."
    icon = "icons/Implications.svg"
    priority = 80
    keywords = "implications, fca, rules, canonical, stem base, duquenne, guigues, luxenburger"

    class Outputs:
        rules = Output("Rules", Table, dynamic=False)
        matching_data = Output("Matching Data", Table, default=True)
        counterexamples = Output("Counterexamples", Table)

    class Warning(ContextWidget.Warning):
        support_raised = Msg(
            "The whole basis is too large. These are its rules with at least {:,} rows."
        )
        unknown_attribute = Msg("There is no attribute '{}' to filter by.")

    settings_version = 1
    basis = Setting("canonical")
    confidence_percent = Setting(90)
    min_support = Setting(0, schema_only=True)
    max_premise = Setting(0)  # 0 for no limit
    filters: dict[str, str] = Setting({}, schema_only=True)  # an attribute for a side
    selected_rules: list[list[str]] = Setting([], schema_only=True)

    found: Found | None

    def __init__(self) -> None:
        super().__init__()
        self._listed = np.empty(0, int)
        self._add_controls()
        self.list = RecordsView(self.mainArea)
        self.list.selection_changed.connect(self._on_selection_changed)
        self.mainArea.layout().addWidget(self.list)
        self.recompute()

    def sizeHint(self) -> QSize:
        return QSize(1100, 560)

    def _add_controls(self) -> None:
        box = gui.vBox(self.controlArea, "Basis")
        self.basis_combo = add_choice(box, self, "basis", BASIS_NAMES, self.recompute)
        spin = partial(
            gui.spin, box, self, callback=self.recompute, keyboardTracking=False,
            alignment=Qt.AlignRight, controlWidth=80,
        )  # fmt: skip
        spin("confidence_percent", 1, 99, label="Minimum confidence:").setSuffix(" %")
        spin("min_support", 0, 10**7 - 1, label="Minimum support (rows):")
        spin("max_premise", 0, 999, label="Largest premise:").setSpecialValueText("any")
        self.add_negations_switch(box)

        form = QFormLayout(fieldGrowthPolicy=QFormLayout.AllNonFixedFieldsGrow)
        gui.widgetBox(self.controlArea, "Filter by attribute", orientation=form)
        self.filter_combos = {}
        for side, label in SIDES.items():
            combo = self.filter_combos[side] = ComboBoxSearch(minimumContentsLength=12)
            combo.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
            combo.activated.connect(self._on_filter_changed)
            form.addRow(label, combo)

        self.summary = plain_label(gui.vBox(self.controlArea, "Result"))
        gui.rubber(self.controlArea)
        gui.auto_send(self.buttonsArea, self, "auto_commit")

    def job(self, data: Table) -> Job:
        options = {
            "scaling": self.scaling,
            "min_support": self.min_support,
            "basis": self.basis,
            "min_confidence": self.confidence_percent / 100,
            "max_premise": self.max_premise or None,
        }
        return partial(find, data, options)

    def show_found(self, found: Found | None) -> None:
        self.controls.confidence_percent.setEnabled(self.basis != "canonical")
        self.Warning.clear()
        self.show_gaps(found.n_gaps if found else 0)
        names = found.rules.attribute_names if found else []
        for side, combo in self.filter_combos.items():
            combo.clear()
            combo.addItems(["(any)", *names])
            if (name := self.filters.get(side)) in names:
                combo.setCurrentIndex(1 + names.index(name))
            elif found and name is not None:
                self.Warning.unknown_attribute(name)
        if found is None:
            self._listed = np.empty(0, int)
            self.list.set_columns()
            self.summary.setText("No rules.")
            return
        rules = found.rules
        self.Warning.support_raised(rules.min_support, shown=rules.min_support > self.min_support)
        self._listed = rules.where(**self._active_filters())
        premises, conclusions = found.table.metas[self._listed].T
        exceptions = found.table.get_column("Counterexamples")[self._listed]
        columns = [
            Column("Premise", premises, stretch=True),
            Column("Conclusion", conclusions, "→ {}", stretch=True),
            Column("Support", rules.supports[self._listed], "{:,}"),
        ]
        if self.basis != "canonical":
            # Rounded down, so that a rule with counterexamples never shows as certain.
            percents = np.floor(1000 * rules.confidences[self._listed] + 1e-9) / 10
            columns.append(Column("Confidence", percents, "{:.1f} %"))
            columns.append(Column("Counterexamples", exceptions, "{:,.0f}"))
        self.list.set_columns(columns)
        if wanted := set(map(tuple, self.selected_rules)):
            texts = zip(premises, conclusions, strict=True)
            self.list.select(row for row, rule in enumerate(texts) if rule in wanted)
        self.summary.setText(self._describe(rules))

    def _active_filters(self) -> dict[str, str]:
        combos = self.filter_combos.items()
        return {side: combo.currentText() for side, combo in combos if combo.currentIndex() > 0}

    def _describe(self, rules: Implications) -> str:
        n_exact = int(np.sum(rules.confidences == 1))
        counts = [] if self.basis == "luxenburger" else [counted(n_exact, "implication")]
        if self.basis != "canonical":
            counts.append(counted(len(rules) - n_exact, "partial rule"))
        text = " and ".join(counts)
        text += f" with at least {counted(rules.min_support, 'row')}." if rules.min_support else "."
        if n_empty := int(np.sum(rules.supports == 0)):
            text += f" In {n_empty:,}, marked ⊥, no row has the premise."
        if self._active_filters():
            text += f" The filter leaves {len(self._listed):,}."
        return text

    def _on_filter_changed(self) -> None:
        self.filters = self._active_filters()
        self.show_found(self.found)
        self.commit.deferred()

    def _on_selection_changed(self) -> None:
        if self.found is not None:
            self.selected_rules = self.found.table.metas[self._selected()].tolist()
            self.commit.deferred()

    def _selected(self) -> np.ndarray:
        return self._listed[self.list.selected()]

    def send_outputs(self) -> None:
        table = matching = counterexamples = None
        if self.found is not None:
            rules, selected = self.found.rules, self._selected()
            table = self.found.table[self._listed]
            matching = self.rows_or_none(rules.matching(selected))
            counterexamples = self.rows_or_none(rules.counterexamples(selected))
        self.Outputs.rules.send(table)
        self.Outputs.matching_data.send(matching)
        self.Outputs.counterexamples.send(counterexamples)

    def send_report(self) -> None:
        if self.found is None:
            return
        items = [("Scaling", repr(self.scaling)), ("Basis", BASIS_NAMES[self.basis])]
        if self.basis != "canonical":
            items.append(("Minimum confidence", f"{self.confidence_percent} %"))
        if self.max_premise:
            items.append(("Largest premise", str(self.max_premise)))
        items += [(SIDES[side][:-1], name) for side, name in self._active_filters().items()]
        report_items(self, "", [*items, ("Result", self.summary.text())])
        report_records(self, "Rules", self.list)
