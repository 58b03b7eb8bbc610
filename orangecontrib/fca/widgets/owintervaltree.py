"""Interval Hypothesis Tree: a classifier of rules that stand for boxes around rows."""

from functools import partial
from textwrap import shorten
from typing import Any, NamedTuple

import numpy as np
from AnyQt.QtCore import QSize, Qt
from AnyQt.QtWidgets import QComboBox, QFormLayout, QSplitter
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.owlearnerwidget import OWBaseLearner
from Orange.widgets.utils.widgetpreview import WidgetPreview
from Orange.widgets.widget import Msg, Output

from ..core.progress import Callback
from ..hypotheses.learner import IntervalHypothesisTreeLearner
from ..hypotheses.model import IntervalHypothesisTreeModel
from .common.background import BackgroundMixin
from .common.controls import add_choice
from .common.records import Column, RecordsView
from .common.report import report_items, report_records
from .common.text import plain_label
from .hypotheses.view import HypothesisView

SEARCHES = {"cover": "Cover each class", "all": "All hypotheses (small data)"}


class _Fit(NamedTuple):
    model: IntervalHypothesisTreeModel
    rows: Table  # in the model's features
    hypotheses: Table


def _fit(learner: IntervalHypothesisTreeLearner, data: Table, callback: Callback) -> _Fit:
    model = learner(data, callback)
    return _Fit(model, model.data_to_model_domain(data), model.hypotheses_table())


class OWIntervalTree(BackgroundMixin, OWBaseLearner):
    name = "Interval Hypothesis Tree"
    description = "Classify with a short chain of rules, each a box around rows of one class."
    icon = "icons/IntervalTree.svg"
    priority = 50
    keywords = "interval hypothesis tree, pattern structure, rules, decision list, classifier, fca"

    LEARNER = IntervalHypothesisTreeLearner

    class Outputs(OWBaseLearner.Outputs):
        hypotheses = Output("Hypotheses", Table)

    class Error(OWBaseLearner.Error):
        failed = Msg("{}")

    class Information(OWBaseLearner.Information):
        unused_rows = Msg("Rows left out for an unknown class or no weight: {:,}.")

    settings_version = 1
    search = Setting("cover")
    noise_percent = Setting(50)
    min_support = Setting(1)
    pruning = Setting(1.0)
    target_class = Setting("", schema_only=True)
    open_bounds = Setting(True)
    selected_rule = Setting(0, schema_only=True)

    want_main_area = True
    resizing_enabled = True
    graph_name = "view.figure"

    learner: Any  # the base class's
    model: IntervalHypothesisTreeModel | None

    def __init__(self) -> None:
        OWBaseLearner.__init__(self)
        BackgroundMixin.__init__(self)
        self._fitted: _Fit | None = None
        self._is_removed = False

    def sizeHint(self) -> QSize:
        return QSize(1040, 600)

    def add_main_layout(self) -> None:
        box = gui.vBox(self.controlArea, "Search")
        self.search_combo = add_choice(box, self, "search", SEARCHES, self._on_search_changed)
        self._form = form = QFormLayout(fieldGrowthPolicy=QFormLayout.AllNonFixedFieldsGrow)
        box.layout().addLayout(form)
        spin = partial(
            gui.spin, None, self, callback=self.settings_changed, alignment=Qt.AlignRight
        )
        form.addRow("Noise allowed:", spin(
            "noise_percent", 0, 50, 5, suffix=" %",
            tooltip="The largest share of other classes among a rule's rows.\n"
            "At 0, each rule stands for a minimal hypothesis.",
        ))  # fmt: skip
        form.addRow("Minimum support:", spin(
            "min_support", 1, 1_000_000, tooltip="The fewest rows that a rule may decide."
        ))  # fmt: skip
        form.addRow("Pruning:", spin(
            "pruning", 0, 100, 0.5, spinType=float, decimals=1, specialValueText="off",
            tooltip="More gives fewer and shorter rules.\n"
            "Of all hypotheses, pruning keeps just enough to cover the classes.",
        ))  # fmt: skip
        self.class_combo = QComboBox(
            minimumContentsLength=8,
            sizeAdjustPolicy=QComboBox.AdjustToMinimumContentsLengthWithIcon,
        )
        self.class_combo.activated.connect(self._on_class_chosen)
        form.addRow("First class:", self.class_combo)
        gui.checkBox(
            box, self, "open_bounds", "Open the outer bounds", callback=self.settings_changed,
            tooltip="Leave out a bound that is the smallest or largest value in the data.",
        )  # fmt: skip
        self.summary = plain_label(gui.vBox(self.controlArea, "Model"))
        gui.rubber(self.controlArea)

        self.rules_view, self.view = RecordsView(), HypothesisView()
        self.rules_view.setSelectionMode(RecordsView.SingleSelection)
        self.rules_view.selection_changed.connect(self._on_rule_selected)
        splitter = QSplitter(Qt.Vertical, childrenCollapsible=False)
        splitter.addWidget(self.rules_view)
        splitter.addWidget(self.view)
        splitter.setSizes([220, 340])
        self.mainArea.layout().addWidget(splitter)
        self._enable_controls()
        self.summary.setText("No model.")

    def _enable_controls(self) -> None:
        covers, controls = self.search == "cover", self.controls
        controls.open_bounds.setEnabled(not covers)
        for control in (controls.noise_percent, controls.min_support, self.class_combo):
            is_used = covers != (control is self.class_combo)
            control.setEnabled(is_used)
            self._form.labelForField(control).setEnabled(is_used)

    def _on_search_changed(self) -> None:
        self._enable_controls()
        self.settings_changed()

    def _on_class_chosen(self, index: int) -> None:
        self.target_class = self.class_combo.itemText(index)
        self.settings_changed()

    def _on_rule_selected(self) -> None:
        self.selected_rule = next(iter(self.rules_view.selected()), self.selected_rule)
        self._draw_rule()

    def handleNewSignals(self) -> None:
        class_var = None if self.data is None else self.data.domain.class_var
        self.class_combo.clear()
        self.class_combo.addItems(getattr(class_var, "values", ()))
        self.class_combo.setCurrentText(self.target_class)
        if self.learner is not None and self.learner.target_class != self._first_class():
            self.learner = self.model = None
        super().handleNewSignals()

    def _first_class(self) -> str | None:
        is_usable = self.data is None or self.class_combo.findText(self.target_class) >= 0
        return self.target_class or None if self.search == "all" and is_usable else None

    def create_learner(self) -> IntervalHypothesisTreeLearner:
        return IntervalHypothesisTreeLearner(
            self.search,
            noise=self.noise_percent / 100,
            min_support=self.min_support,
            pruning=self.pruning,
            target_class=self._first_class(),
            open_bounds=self.open_bounds,
            preprocessors=self.preprocessors,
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
        self.run_job(partial(_fit, self.learner, self.data))

    def on_done(self, fitted: _Fit) -> None:
        fitted.model.name = self.effective_learner_name()
        self._show(fitted)
        self._send_model()

    def on_failed(self) -> None:
        self._send_model()

    def _send_model(self) -> None:
        super()._send_model()
        self.Outputs.hypotheses.send(self._fitted.hypotheses if self._fitted else None)

    def _show(self, fitted: _Fit | None) -> None:
        self._fitted, self.model = fitted, fitted.model if fitted else None
        if fitted is None:
            self.rules_view.set_columns()
            self.summary.setText("No model.")
        else:
            self.rules_view.set_columns(_columns(fitted.model))
            lines = [f"{name}: {value}" for name, value in _summary(fitted.model)]
            self.summary.setText("\n".join(shorten(line, 160, placeholder=" …") for line in lines))
            if self.selected_rule > len(fitted.model.rules):
                self.selected_rule = 0
            self.rules_view.select([self.selected_rule])
        self._draw_rule()

    def _draw_rule(self) -> None:
        if self._fitted is None:
            self.view.show_rule(None)
        else:
            rules = [*self._fitted.model.rules, None]
            self.view.show_rule(self._fitted.rows, rules[self.selected_rule])

    def get_learner_parameters(self) -> list[tuple[str, Any]]:
        items = [("Search", SEARCHES[self.search]), ("Pruning", self.pruning or "off")]
        if self.search == "cover":
            noise = f"{self.noise_percent} %"
            return [*items, ("Noise allowed", noise), ("Minimum support", self.min_support)]
        bounds = "open" if self.open_bounds else "closed"
        return [*items, ("First class", self.class_combo.currentText()), ("Outer bounds", bounds)]

    def send_report(self) -> None:
        items = [("Name", self.effective_learner_name()), *self.get_learner_parameters()]
        report_items(self, "Settings", items)
        if self.model is not None:
            report_items(self, "Model", _summary(self.model))
            report_records(self, "Rules", self.rules_view)
            if self.selected_rule < len(self.model.rules):
                self.report_plot(f"Hypothesis of rule {self.selected_rule + 1}", self.view.figure)

    def onDeleteWidget(self) -> None:
        self._is_removed = True
        super().onDeleteWidget()


def _columns(model: IntervalHypothesisTreeModel) -> list[Column]:
    counts, class_var = model.class_counts, model.domain.class_var
    classes = [*(rule.prediction for rule in model.rules), model.default_class]
    conditions = [" and ".join(rule.conditions) for rule in model.rules]
    support = counts.sum(axis=1)
    own = counts[np.arange(len(counts)), [class_var.values.index(name) for name in classes]]
    return [
        Column("#", np.arange(1, len(counts) + 1)),
        Column("If", [*conditions, "otherwise"], stretch=True),
        Column("Then", classes),
        Column("Support", support, "{:,.7g}"),
        Column("Purity", own / np.where(support, support, np.nan), "{:.1%}"),
        Column("Classes", counts, class_var=class_var),
    ]


def _summary(model: IntervalHypothesisTreeModel) -> list[tuple[str, Any]]:
    tests = [test for rule in model.rules for clause in rule.path for test in clause]
    items: list[tuple[str, Any]] = [("Rules", len(model.rules)), ("Tests", len(tests))]
    filled = [f"{name} = {value}" for name, value in model.substitutes.items()]
    return [*items, ("Where missing, take", ", ".join(filled))] if filled else items


if __name__ == "__main__":
    WidgetPreview(OWIntervalTree).run(Table("iris"))
