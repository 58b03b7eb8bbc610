from dataclasses import dataclass
from functools import partial

import numpy as np
from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QSplitter
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Msg, Output

from ..core.completion.errors import Assessment
from ..core.limits import Refusal
from ..core.progress import Callback, stage
from ..impute.model import MFModel
from ..impute.settings import MFImputer
from .common.base import NO_DATA, PreprocessorWidget
from .common.controls import add_choice
from .common.records import Column, RecordsView
from .common.report import report_items, report_records
from .common.text import plain_label
from .impute.learning_curve import LearningCurve
from .impute.settings import LABELS, SettingsEditor

METHODS = {"posterior": "Posterior means (recommended)", "paper": "SGD on raw values (the paper's)"}


@dataclass(frozen=True)
class Outcome:
    model: MFModel
    completed: Table
    row_factors: Table
    column_factors: Table


def impute(imputer: MFImputer, mark: bool, data: Table, callback: Callback) -> Outcome:
    if not len(data) or not data.domain.attributes:
        raise Refusal(f"The data has no {'features' if len(data) else 'rows'}.")
    model = imputer.fit(data, stage(callback, 0, 0.9), assessed=True)
    return Outcome(
        model,
        model(data, stage(callback, 0.9, 0.95), mark_imputed=mark),
        model.row_factors(data, stage(callback, 0.95)),
        model.column_factors(),
    )


def columns_of(model: MFModel, completed: Table, assessment: Assessment) -> list[Column]:
    features = completed.domain.attributes
    with np.errstate(invalid="ignore", divide="ignore"):
        ratios = assessment.errors / assessment.baseline_errors
    return [
        Column("Column", [feature.name for feature in features], stretch=True),
        Column("Measure", ["share wrong" if f.is_discrete else "RMSE" for f in features]),
        Column("Gaps", model.gaps, "{:,}"),
        Column("Held out", assessment.held_out, "{:,}"),
        Column("Error", assessment.errors, "{:.3g}"),
        Column("Mean or mode", assessment.baseline_errors, "{:.3g}"),
        Column("Ratio", ratios, lambda ratio: "∞" if np.isinf(ratio) else f"{ratio:.2f}"),
    ]


class OWMFImputer(PreprocessorWidget):
    name = "MF Imputer"
    description = "Fill in missing values by matrix factorization."
    icon = "icons/MFImputer.svg"
    priority = 30
    keywords = "mf imputer, fca, impute, missing values, matrix factorization, completion"

    class Outputs(PreprocessorWidget.Outputs):
        row_factors = Output("Row Factors", Table)
        column_factors = Output("Column Factors", Table)

    class Warning(PreprocessorWidget.Warning):
        of_model = Msg("{}")
        no_better = Msg("On held-out cells, this is no better than the mean or mode.")

    class Information(PreprocessorWidget.Information):
        marks = Msg('Columns of marks are left alone, as an empty cell there means "no": {:,}.')

    settings_version = 1
    method = Setting("posterior")
    search = Setting(True)
    by_hand: dict[str, dict[str, float]] = Setting({})  # for each method
    mark_imputed = Setting(False)

    graph_name = "curve.sceneObj"  # the SVG exporter of pyqtgraph fails on its own items

    def __init__(self) -> None:
        super().__init__()
        self._chosen: dict[str, float] = {}
        box = gui.vBox(self.controlArea, "Method")
        self.method_combo = add_choice(box, self, "method", METHODS, self._on_method_changed)
        box = gui.vBox(self.controlArea, "Settings")
        gui.checkBox(
            box, self, "search", "Search for the unchecked values", callback=self.commit.deferred,
            tooltip="Choose them by 3-fold cross-validation over the known cells.\n"
            "Without the search they take fixed values, which is quicker.",
        )  # fmt: skip
        gui.separator(box)
        self.editor = SettingsEditor(box)
        box.layout().addWidget(self.editor)
        self.editor.show_method(self.method, self.by_hand.get(self.method, {}))
        self.editor.edited.connect(self._on_edited)
        gui.checkBox(
            gui.vBox(self.controlArea, "Output"), self, "mark_imputed", "Mark the imputed cells",
            callback=self.commit.deferred,
            tooltip="Add a meta for each column with gaps, to say which cells were filled.",
        )  # fmt: skip
        self.summary = plain_label(gui.vBox(self.controlArea, "Result"))
        gui.rubber(self.controlArea)
        gui.auto_apply(self.buttonsArea, self, "auto_commit")
        splitter = QSplitter(Qt.Vertical, self.mainArea, childrenCollapsible=False)
        self.curve, self.columns = LearningCurve(splitter), RecordsView(splitter)
        self.columns.setSelectionMode(RecordsView.NoSelection)
        self.mainArea.layout().addWidget(splitter)
        self.commit.now()

    def _on_method_changed(self) -> None:
        self.editor.show_method(self.method, self.by_hand.get(self.method, {}))
        self.commit.deferred()

    def _on_edited(self) -> None:
        self.by_hand = {**self.by_hand, self.method: self.editor.by_hand()}
        self.commit.deferred()

    @gui.deferred
    def commit(self) -> None:
        self._imputer = MFImputer(self.method, search=self.search, **self.editor.by_hand())
        self._clear("Factorizing…")
        self.send_and_apply(self._imputer, partial(impute, self._imputer, self.mark_imputed))

    def on_done(self, outcome: Outcome) -> None:
        model, assessment = outcome.model, outcome.model.assessment
        assert assessment is not None
        self._chosen = model.settings
        if self.method == self._imputer.method:  # it may have changed while Apply is off
            self.editor.show_chosen(model.settings)
        self.curve.show_assessment(assessment)
        self.columns.set_columns(columns_of(model, outcome.completed, assessment))
        error = assessment.relative_error
        self.summary.setText(
            f"Gaps filled: {model.n_filled:,} of {model.gaps.sum():,}.\n"
            + (
                "There are too few known cells, or too little variation, to measure the error."
                if np.isnan(error)
                else f"On {assessment.held_out.sum():,} held-out cells, the error is "
                f"{error:.0%} of that of the mean or mode."
            )
        )
        self.Warning.of_model(" ".join(model.warnings), shown=bool(model.warnings))
        self.Warning.no_better(shown=error >= 1)
        self.Information.marks(len(model.mark_columns), shown=bool(model.mark_columns))
        self._send(outcome)

    def on_failed(self) -> None:
        self._clear(NO_DATA if self.data is None else "Nothing was imputed.")
        self._send(None)

    def _clear(self, summary: str) -> None:
        self._chosen = {}
        self.Warning.clear()
        self.Information.clear()
        self.summary.setText(summary)
        self.editor.show_chosen({})
        self.curve.show_assessment(None)
        self.columns.set_columns()

    def _send(self, outcome: Outcome | None) -> None:
        has_factors = outcome is not None and len(outcome.column_factors) > 0
        self.Outputs.data.send(outcome and outcome.completed)
        self.Outputs.row_factors.send(outcome.row_factors if outcome and has_factors else None)
        self.Outputs.column_factors.send(
            outcome.column_factors if outcome and has_factors else None
        )

    def send_report(self) -> None:
        imputer = self._imputer
        items = [("Method", METHODS[imputer.method]), ("Search", "on" if imputer.search else "off")]
        for name, label in LABELS.items():
            given = getattr(imputer, name)
            if (value := self._chosen.get(name, given)) is not None:
                items.append((label, f"{value:g}" + (" (set by hand)" if value == given else "")))
        report_items(self, "Settings", [*items, ("Result", self.summary.text())])
        if self._chosen:
            self.report_plot("Learning curve", self.curve.figure)
            report_records(self, "Columns", self.columns)
