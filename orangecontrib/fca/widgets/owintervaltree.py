"""Interval Hypothesis Tree: a classifier of rules that stand for boxes around rows."""

from functools import partial
from typing import Any

import numpy as np
from AnyQt.QtCore import QSize, Qt
from AnyQt.QtGui import QResizeEvent
from AnyQt.QtWidgets import QComboBox, QFormLayout, QSplitter
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.annotated_data import ANNOTATED_DATA_SIGNAL_NAME, create_annotated_table
from Orange.widgets.utils.owlearnerwidget import OWBaseLearner
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.utils.widgetpreview import WidgetPreview
from Orange.widgets.widget import Input, Msg, Output

from ..hypotheses.learner import IntervalHypothesisTreeLearner
from ..hypotheses.model import IntervalHypothesisTreeModel
from ..tables.text import listing
from .common.background import BackgroundMixin
from .common.base import add_missing_settings
from .common.controls import add_choice
from .common.records import RecordsView
from .common.report import report_items, report_records
from .common.text import plain_label
from .hypotheses.list_fit import (
    SPARE_COLUMNS,
    Fit,
    explain_new,
    fit,
    rows_of,
    rule_columns,
    summary,
)
from .hypotheses.list_tabs import ListTabs
from .hypotheses.view import HypothesisView

SEARCHES = {"cover": "Cover each class", "all": "All hypotheses (small data)"}
_NARROW = 950


class OWIntervalTree(BackgroundMixin, OWBaseLearner):
    name = "Interval Hypothesis Tree"
    description = "Classify with a short chain of rules, each a box around rows of one class."
    icon = "icons/IntervalTree.svg"
    priority = 50
    keywords = "interval hypothesis tree, pattern structure, rules, decision list, classifier, fca"

    LEARNER = IntervalHypothesisTreeLearner

    class Inputs(OWBaseLearner.Inputs):
        new_data = Input("New Data", Table, explicit=True)

    class Outputs(OWBaseLearner.Outputs):
        hypotheses = Output("Hypotheses", Table, default=True)
        rules = Output("Rules", Table)
        selected_data = Output("Selected Data", Table)
        annotated_data = Output(ANNOTATED_DATA_SIGNAL_NAME, Table)
        new_data = Output("New Data", Table)

    class Error(OWBaseLearner.Error):
        failed = Msg("{}")

    class Warning(OWBaseLearner.Warning):
        no_rules = Msg(
            "No rule was found: every row is given {}.\n"
            "The features may say little about the class. Try less pruning, or balance the classes."
        )
        row_numbers = Msg("Rules test what looks like row numbers: {}. If so, make it a meta.")
        new_data = Msg("New Data: {}")

    class Information(OWBaseLearner.Information):
        unused_rows = Msg("Rows left out for an unknown class or no weight: {:,}.")
        identifiers = Msg("Left out, as they only name the rows: {}.")

    settings_version = 2
    search = Setting("cover")
    noise_percent = Setting(50)
    min_support = Setting(1)
    auto_pruning = Setting(True)
    pruning = Setting(1.0)
    balance = Setting(False)
    max_rules = Setting(0)
    max_tests = Setting(0)
    first_class = Setting("", schema_only=True)  # of the cover
    target_class = Setting("", schema_only=True)  # the first class of all hypotheses
    open_bounds = Setting(True)
    selected_rules = Setting([0], schema_only=True)
    selected_rule = Setting(0, schema_only=True)  # the one that is drawn

    want_main_area = True
    resizing_enabled = True
    graph_name = "view.figure"

    learner: Any  # the base class's
    model: IntervalHypothesisTreeModel | None

    def __init__(self) -> None:
        OWBaseLearner.__init__(self)
        BackgroundMixin.__init__(self)
        self.new_data: Table | None = None
        self._fitted: Fit | None = None
        self._has_new_data_changed = False
        self._is_removed = False

    def sizeHint(self) -> QSize:
        return QSize(1040, 600)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def _fit_columns(self) -> None:
        """In a narrow window, the rules' text gets the room of Purity and Classes."""
        for section in SPARE_COLUMNS:
            self.rules_view.setColumnHidden(section, self.width() < _NARROW)

    def add_main_layout(self) -> None:
        box = gui.vBox(self.controlArea, "Search")
        self.search_combo = add_choice(box, self, "search", SEARCHES, self._on_search_changed)
        self._form = form = QFormLayout(fieldGrowthPolicy=QFormLayout.AllNonFixedFieldsGrow)
        box.layout().addLayout(form)
        spin = partial(
            gui.spin, None, self, callback=self._on_search_changed, alignment=Qt.AlignRight
        )
        check = partial(gui.checkBox, None, self, callback=self._on_search_changed)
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
        self.class_combo = QComboBox(
            minimumContentsLength=8,
            sizeAdjustPolicy=QComboBox.AdjustToMinimumContentsLengthWithIcon,
            toolTip="Its rules come first, so each says on its own what marks the class.",
        )
        self.class_combo.activated.connect(self._on_class_chosen)
        form.addRow("First class:", self.class_combo)
        form.addRow(check(
            "balance", "Balance the classes",
            tooltip="A rare class weighs as much as a common one.\n"
            "More of its rows are found, and there are more false alarms.",
        ))  # fmt: skip
        form.addRow(check(
            "open_bounds", "Open the outer bounds",
            tooltip="Leave out a bound that is the smallest or largest value in the data.",
        ))  # fmt: skip
        self.summary = plain_label(gui.vBox(self.controlArea, "Model"))
        gui.rubber(self.controlArea)

        self.rules_view, self.view = RecordsView(), HypothesisView()
        self.rules_view.selection_changed.connect(self._on_rules_selected)
        self.tabs = ListTabs(self.view)
        splitter = QSplitter(Qt.Vertical, childrenCollapsible=False)
        splitter.addWidget(self.rules_view)
        splitter.addWidget(self.tabs)
        splitter.setSizes([190, 370])
        self.mainArea.layout().addWidget(splitter)
        self._update_controls()
        self.summary.setText("No model.")

    @property
    def _chooses_pruning(self) -> bool:
        return self.auto_pruning and self.search == "cover" and self.noise_percent > 0

    @property
    def _class_setting(self) -> str:
        return "first_class" if self.search == "cover" else "target_class"

    def _update_controls(self) -> None:
        covers, controls = self.search == "cover", self.controls
        of_cover = ("noise_percent", "min_support", "max_rules", "max_tests", "balance")
        enabled = dict.fromkeys(of_cover, covers) | {
            "auto_pruning": covers and self.noise_percent > 0,
            "pruning": not self._chooses_pruning,
            "open_bounds": not covers,
        }
        for name, is_used in enabled.items():
            control = getattr(controls, name)
            for part in filter(None, (control, self._form.labelForField(control))):
                part.setEnabled(is_used)
        self.class_combo.clear()
        self.class_combo.addItems(["(any)", *self._classes()])
        if (first := self._first_class()) in self._classes():
            self.class_combo.setCurrentIndex(self._classes().index(first) + 1)

    def _classes(self) -> tuple[str, ...]:
        return getattr(None if self.data is None else self.data.domain.class_var, "values", ())

    def _first_class(self) -> str | None:
        name = getattr(self, self._class_setting)
        return name or None if self.data is None or name in self._classes() else None

    def _on_search_changed(self) -> None:
        self._update_controls()
        self.settings_changed()

    def _on_class_chosen(self, index: int) -> None:
        setattr(self, self._class_setting, self._classes()[index - 1] if index else "")
        self.settings_changed()

    def _on_rules_selected(self) -> None:
        selected = self.rules_view.selected()
        added = [rule for rule in selected if rule not in self.selected_rules]
        if added or self.selected_rule not in selected:
            self.selected_rule = next(iter(added or selected), self.selected_rule)
        self.selected_rules = selected
        self._draw_rule()
        self._send_selection()

    @Inputs.new_data
    @check_sql_input
    def set_new_data(self, data: Table | None) -> None:
        self.new_data, self._has_new_data_changed = data, True

    def handleNewSignals(self) -> None:
        self._update_controls()
        if self.learner is not None and self.learner.target_class != self._first_class():
            self.learner = self.model = None
        super().handleNewSignals()
        if self._has_new_data_changed and self._fitted is not None:
            self.run_job(partial(explain_new, self._fitted, self.new_data))
        self._has_new_data_changed = False

    def create_learner(self) -> IntervalHypothesisTreeLearner:
        covers = self.search == "cover"
        return IntervalHypothesisTreeLearner(
            self.search,
            noise=self.noise_percent / 100,
            min_support=self.min_support,
            pruning=None if self._chooses_pruning else self.pruning,
            target_class=self._first_class(),
            open_bounds=self.open_bounds,
            preprocessors=self.preprocessors,
            balance=covers and self.balance,
            max_rules=self.max_rules if covers and self.max_rules else None,
            max_tests=self.max_tests if covers and self.max_tests else None,
        )

    def update_model(self) -> None:
        if self._is_removed:  # the base class applies once from a timer
            return
        self.cancel_job()
        self._show(None)
        self.Information.unused_rows.clear()
        if not self.check_data():
            self._send_model()
            return
        is_unused = np.isnan(self.data.get_column(self.data.domain.class_var))
        if self.data.has_weights():
            is_unused |= self.data.W.ravel() == 0
        self.Information.unused_rows(int(is_unused.sum()), shown=is_unused.any())
        self.run_job(partial(fit, self.learner, self.data, self.new_data))

    def on_done(self, fitted: Fit) -> None:
        if fitted.model is self.model:  # only the new rows have changed
            self._fitted = fitted
            self._send_new_data()
            return
        fitted.model.name = self.effective_learner_name()
        self._show(fitted)
        self._send_model()

    def on_failed(self) -> None:
        self._show(None)
        self._send_model()

    def _send_model(self) -> None:
        super()._send_model()
        self.Outputs.hypotheses.send(self._fitted.hypotheses if self._fitted else None)
        self.Outputs.rules.send(self._fitted.model.rules_table() if self._fitted else None)
        self._send_selection()
        self._send_new_data()

    def _send_selection(self) -> None:
        selected = annotated = None
        if self._fitted is not None:
            rows = rows_of(self._fitted, self.selected_rules)
            selected = self._fitted.explained[rows] if len(rows) else None
            annotated = create_annotated_table(self._fitted.explained, rows)
        self.Outputs.selected_data.send(selected)
        self.Outputs.annotated_data.send(annotated)

    def _send_new_data(self) -> None:
        refusal = self._fitted.new_refusal if self._fitted else ""
        self.Warning.new_data(refusal, shown=bool(refusal))
        self.Outputs.new_data.send(self._fitted.new_explained if self._fitted else None)

    def _show(self, fitted: Fit | None) -> None:
        model = fitted.model if fitted else None
        self._fitted, self.model = fitted, model
        self.tabs.show_model(model)
        self._show_messages(model)
        if model is None:
            self.rules_view.set_columns()
            self.summary.setText("No model.")
        else:
            self.rules_view.set_columns(rule_columns(model))
            self._fit_columns()
            self.summary.setText("\n".join(f"{name}: {value}" for name, value in summary(model)))
            if max([self.selected_rule, *self.selected_rules]) > len(model.rules):
                self.selected_rule, self.selected_rules = 0, [0]
            self.rules_view.select(self.selected_rules)
        self._draw_rule()

    def _show_messages(self, model: IntervalHypothesisTreeModel | None) -> None:
        for message, names in (
            (self.Warning.no_rules, [model.default_class] if model and not model.rules else ()),
            (self.Warning.row_numbers, model.row_numbers if model else ()),
            (self.Information.identifiers, model.identifiers if model else ()),
        ):
            message(listing(names), shown=bool(names))

    def _draw_rule(self) -> None:
        if self._fitted is None:
            self.view.show_rule(None)
        else:
            rules = [*self._fitted.model.rules, None]
            self.view.show_rule(self._fitted.rows, rules[self.selected_rule])

    def get_learner_parameters(self) -> list[tuple[str, Any]]:
        pruning = "chosen on held-out rows" if self._chooses_pruning else self.pruning or "off"
        items = [("Search", SEARCHES[self.search]), ("Pruning", pruning)]
        items.append(("First class", self._first_class() or "any"))
        if self.search == "all":
            return [*items, ("Outer bounds", "open" if self.open_bounds else "closed")]
        return [
            *items,
            ("Noise allowed", f"{self.noise_percent} %"),
            ("Minimum support", self.min_support),
            ("Most rules", self.max_rules or "any"),
            ("Most tests in a rule", self.max_tests or "any"),
            ("Classes", "balanced" if self.balance else "as in the data"),
        ]

    def send_report(self) -> None:
        items = [("Name", self.effective_learner_name()), *self.get_learner_parameters()]
        report_items(self, "Settings", items)
        if self.model is not None:
            filled = [f"{name} = {value}" for name, value in self.model.substitutes.items()]
            notes = {"Where missing, take": filled, "Left out": self.model.identifiers}
            items = [(title, ", ".join(names)) for title, names in notes.items() if names]
            report_items(self, "Model", summary(self.model) + items)
            report_records(self, "Rules", self.rules_view)
            if self.selected_rule < len(self.model.rules):
                self.report_plot(f"Hypothesis of rule {self.selected_rule + 1}", self.view.figure)

    def onDeleteWidget(self) -> None:
        self._is_removed = True
        super().onDeleteWidget()

    @classmethod
    def migrate_settings(cls, settings: dict[str, Any], version: int | None) -> None:
        # Orange also passes the defaults that it keeps for new widgets, which hold no selection.
        if "savedWidgetGeometry" in settings and "selected_rule" not in settings:
            return
        if (version or 0) < 2:
            settings.setdefault("auto_pruning", False)
            settings.setdefault("selected_rules", [settings.get("selected_rule", 0)])
        add_missing_settings(cls, settings)


if __name__ == "__main__":
    WidgetPreview(OWIntervalTree).run(Table("iris"))
