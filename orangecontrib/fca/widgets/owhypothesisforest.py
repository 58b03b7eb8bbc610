"""Hypothesis Forest: the vote of many hypotheses, or a few with weights that a person can read."""

from functools import partial
from textwrap import shorten
from typing import Any, NamedTuple

import numpy as np
from AnyQt.QtCore import QSize, Qt
from AnyQt.QtWidgets import QSplitter
from Orange.data import Domain, Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.owlearnerwidget import OWBaseLearner
from Orange.widgets.utils.widgetpreview import WidgetPreview
from Orange.widgets.widget import Msg, Output

from ..core.progress import Callback
from ..hypotheses.base import counting_rows
from ..hypotheses.forest import MOST_RULES, HypothesisForestLearner
from ..hypotheses.forest_model import HypothesisForestModel, WeightedRulesModel, weights_text
from ..tables.text import joined, listing
from .common.background import BackgroundMixin
from .common.controls import add_modes
from .common.records import Column, RecordsView
from .common.report import report_items, report_records
from .common.text import plain_label
from .hypotheses.view import MAX_FEATURES, HypothesisView

KINDS = {"vote": "Vote of all hypotheses", "rules": "Readable rules, at most:"}


class _Fit(NamedTuple):
    model: HypothesisForestModel
    rows: Table  # in the model's features
    rules: Table | None
    n_unused: int


def _fit(learner: HypothesisForestLearner, data: Table, callback: Callback) -> _Fit:
    model = learner(data, callback)
    rules = model.hypotheses_table() if model.rules else None
    return _Fit(model, model.data_to_model_domain(data), rules, int(np.sum(~counting_rows(data))))


class OWHypothesisForest(BackgroundMixin, OWBaseLearner):
    name = "Hypothesis Forest"
    description = "Classify by the vote of many hypotheses, or by a few weighted rules."
    icon = "icons/HypothesisForest.svg"
    priority = 55
    keywords = "hypothesis forest, ensemble, rule set, rulefit, scorecard, classifier, fca"

    LEARNER = HypothesisForestLearner

    class Outputs(OWBaseLearner.Outputs):
        rules = Output("Rules", Table)

    class Error(OWBaseLearner.Error):
        failed = Msg("{}")

    class Warning(OWBaseLearner.Warning):
        no_rules = Msg("No rule tells the classes apart, so every row gets the same prediction.")
        row_numbers = Msg("The forest uses what looks like row numbers: {}. If so, make it a meta.")

    class Information(OWBaseLearner.Information):
        unused_rows = Msg("Rows left out for an unknown class or no weight: {:,}.")
        identifiers = Msg("Left out, as they only name the rows: {}.")

    settings_version = 1
    kind = Setting("vote")
    max_rules = Setting(20)
    selected = Setting(0, schema_only=True)  # a rule, or for a vote a feature by its rank

    want_main_area = True
    resizing_enabled = True
    graph_name = "view.figure"

    learner: Any  # the base class's
    model: HypothesisForestModel | None

    def __init__(self) -> None:
        OWBaseLearner.__init__(self)
        BackgroundMixin.__init__(self)
        self._fitted: _Fit | None = None
        self._is_removed = False

    def sizeHint(self) -> QSize:
        return QSize(1100, 620)

    def add_main_layout(self) -> None:
        box = gui.vBox(self.controlArea, "Forest")
        numbers = {"rules": ("max_rules", MOST_RULES)}
        self.kind_buttons = add_modes(box, self, "kind", self._on_kind_changed, KINDS, numbers)
        self.kind_buttons["vote"].setToolTip("The most accurate, but too large to read.")
        self.kind_buttons["rules"].setToolTip("Each rule that a row meets adds its weight.")
        self.summary = plain_label(gui.vBox(self.controlArea, "Model"))
        self.summary.setText("No model.")
        gui.rubber(self.controlArea)

        self.list, self.view = RecordsView(), HypothesisView()
        self.list.setSelectionMode(RecordsView.SingleSelection)
        self.list.selection_changed.connect(self._on_selected)
        splitter = QSplitter(Qt.Vertical, childrenCollapsible=False)
        splitter.addWidget(self.list)
        splitter.addWidget(self.view)
        splitter.setSizes([290, 290])
        self.mainArea.layout().addWidget(splitter)

    def _on_kind_changed(self) -> None:
        self.selected = 0
        self.settings_changed()

    def _on_selected(self) -> None:
        self.selected = next(iter(self.list.selected()), self.selected)
        self._draw()

    def create_learner(self) -> HypothesisForestLearner:
        max_rules = self.max_rules if self.kind == "rules" else None
        return HypothesisForestLearner(max_rules, preprocessors=self.preprocessors)

    def update_model(self) -> None:
        if self._is_removed:  # the base class applies once from a timer
            return
        self.cancel_job()
        self._show(None)
        if self.check_data():
            self.run_job(partial(_fit, self.learner, self.data))
        else:
            self._send_model()

    def on_done(self, fitted: _Fit) -> None:
        fitted.model.name = self.effective_learner_name()
        self._show(fitted)
        self._send_model()

    def on_failed(self) -> None:
        self._send_model()

    def _send_model(self) -> None:
        super()._send_model()
        self.Outputs.rules.send(self._fitted.rules if self._fitted else None)

    def _show(self, fitted: _Fit | None) -> None:
        self._fitted, self.model = fitted, fitted.model if fitted else None
        n_unused = fitted.n_unused if fitted else 0
        self.Information.unused_rows(n_unused, shown=n_unused > 0)
        model = self.model
        self.Warning.no_rules(shown=model is not None and not model.n_hypotheses)
        for message, names in (
            (self.Warning.row_numbers, model.row_numbers if model else ()),
            (self.Information.identifiers, model.identifiers if model else ()),
        ):
            message(listing(names), shown=bool(names))
        if model is None:
            self.list.set_columns()
            self.summary.setText("No model.")
        else:
            is_readable = isinstance(model, WeightedRulesModel)
            self.list.set_columns(_rule_columns(model) if is_readable else _feature_columns(model))
            self.summary.setText(
                "\n".join(f"{name}: {text}" for name, text in self._summary(model))
            )
            if self.selected >= (count := self.list.model().rowCount()):
                self.selected = 0
            self.list.select([self.selected] if count else [])
        self._draw()

    def _draw(self) -> None:
        """The selected rule; for a vote, the features from the selected one down."""
        if self._fitted is None:
            self.view.show_rule(None)
            return
        model, rows = self._fitted.model, self._fitted.rows
        if model.rules:
            self.view.show_rule(rows, model.rules[self.selected])
        else:
            names = _ranked(model)[self.selected :][:MAX_FEATURES]
            domain = Domain([rows.domain[name] for name in names], rows.domain.class_var)
            self.view.show_rule(rows.transform(domain))

    def _summary(self, model: HypothesisForestModel) -> list[tuple[str, str]]:
        if not isinstance(model, WeightedRulesModel):
            accuracy = model.out_of_bag_accuracy
            text = "too few rows" if np.isnan(accuracy) else f"{accuracy:.1%}"
            if self.preprocessors is not None:
                text += " (too high, if the preprocessor reads the class)"
            else:
                text += model.repeats_note
            return [("Hypotheses", f"{model.n_hypotheses:,}"), ("Out-of-bag accuracy", text)]
        scores = [weights_text({name: score}) for name, score in model.base.items()]
        return [
            ("Rules", f"{len(model.rules)}"),
            ("Tests", f"{sum(len(rule.conditions) for rule in model.rules):,}"),
            ("Scores start at", shorten(joined(scores, 3), 120, placeholder=" …")),
        ]

    def get_learner_parameters(self) -> list[tuple[str, Any]]:
        if self.kind == "rules":
            return [("Forest", f"at most {self.max_rules} weighted rules")]
        return [("Forest", "the vote of all hypotheses")]

    def send_report(self) -> None:
        items = [("Name", self.effective_learner_name()), *self.get_learner_parameters()]
        report_items(self, "Settings", items)
        if (model := self.model) is None:
            return
        facts = dict(self._summary(model))
        if isinstance(model, WeightedRulesModel):
            facts["Scores start at"] = weights_text(model.base)
            if filled := [f"{name} = {value}" for name, value in model.substitutes.items()]:
                facts["Where missing, take"] = ", ".join(filled)
        report_items(self, "Model", facts.items())
        report_records(self, "Rules" if model.rules else "Features", self.list)
        if any(len(rule.weights) > 1 for rule in model.rules):
            weights = [weights_text(rule.weights) for rule in model.rules]
            report_items(self, "All weights", [(f"Rule {n}", w) for n, w in enumerate(weights, 1)])
        if model.rules:
            self.report_plot(f"Hypothesis of rule {self.selected + 1}", self.view.figure)

    def onDeleteWidget(self) -> None:
        self._is_removed = True
        super().onDeleteWidget()


def _ranked(model: HypothesisForestModel) -> list[str]:
    importances = model.importances
    return sorted(importances, key=lambda name: -importances[name])


def _feature_columns(model: HypothesisForestModel) -> list[Column]:
    names, importances = _ranked(model), model.importances
    return [
        Column("#", np.arange(1, len(names) + 1)),
        Column("Importance", np.array([importances[name] for name in names]), "{:.1%}"),
        Column("Feature", names, stretch=True),
    ]


def _rule_columns(model: Any) -> list[Column]:
    rules = model.rules
    strongest = [next(iter(rule.weights.items())) for rule in rules]
    more = [" …" * (len(rule.weights) > 1) for rule in rules]
    return [
        Column("#", np.arange(1, len(rules) + 1)),
        Column("If", [" and ".join(rule.conditions) for rule in rules], stretch=True),
        Column("Then", [name + dots for (name, _), dots in zip(strongest, more, strict=True)]),
        Column("Weight", np.array([weight for _, weight in strongest]), "{:+.2f}"),
        Column("Support", np.array([rule.support for rule in rules]), "{:,.7g}"),
        Column("Classes", model.class_counts, class_var=model.domain.class_var),
    ]


if __name__ == "__main__":
    WidgetPreview(OWHypothesisForest).run(Table("heart_disease"))
