from dataclasses import dataclass
from functools import partial

import numpy as np
from AnyQt.QtCore import QSize, Qt
from AnyQt.QtWidgets import QSplitter
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.annotated_data import ANNOTATED_DATA_SIGNAL_NAME
from Orange.widgets.widget import Msg, Output

from ..core.factorization.search import MAX_FACTORS
from ..core.progress import Callback, stage
from ..factors.curve import search_past_cut
from ..factors.model import FactorModel
from ..factors.picture import MatrixPicture, matrix_picture
from ..factors.settings import SUGGESTED_COUNT, BooleanFactors
from ..factors.text import ALGORITHM_NAMES, describe_result, describe_settings
from .common.base import ContextWidget, Job
from .common.controls import add_choice, add_modes
from .common.records import Column, RecordsView
from .common.report import report_items, report_records
from .common.text import plain_label
from .factors.plots import FactorPlots

EXACT, SHARE, NUMBER = "exact", "share", "number"


@dataclass(frozen=True)
class Found:
    uncut: FactorModel
    model: FactorModel
    factors: Table
    transformed: Table
    picture: MatrixPicture
    n_gaps: int


def find(
    data: Table, factorizer: BooleanFactors, uncut: FactorModel | None, callback: Callback
) -> Found:
    uncut = search_past_cut(data, factorizer, uncut, stage(callback, 0, 0.9))
    model = uncut.cut(factorizer.coverage, factorizer.max_factors)
    factors = model.describe(data)
    callback(0.93)
    transformed = model(data)
    callback(0.96)
    picture = matrix_picture(model, data)
    return Found(uncut, model, factors, transformed, picture, model.count_gaps(data))


class OWBooleanFactors(ContextWidget):
    name = "Boolean Factors"
    description = "Find a few formal concepts that cover the data, and use them as features."
    icon = "icons/BooleanFactors.svg"
    priority = 10
    keywords = "boolean factors, fca, bmf, matrix factorization, grecon, grecond"

    class Outputs:
        factorizer = Output("Factorizer", BooleanFactors, dynamic=False)
        factors = Output("Factors", Table, dynamic=False)
        transformed_data = Output("Transformed Data", Table, default=True)
        selected_data = Output("Selected Data", Table)
        annotated_data = Output(ANNOTATED_DATA_SIGNAL_NAME, Table)

    class Warning(ContextWidget.Warning):
        seen_class = Msg(
            "Transformed Data has seen the class: do not cross-validate it.\n"
            "Send the Factorizer to Factor Extend/Replace, and use its Preprocessor."
        )
        no_ones = Msg("No row has any attribute, so there are no factors.")

    class Information(ContextWidget.Information):
        many_factors = Msg(
            "There are more factors ({:,}) than attributes ({:,}).\n"
            "That is usual at a low cover weight. For fewer, cut the curve or use Fewest factors."
        )

    settings_version = 1
    algorithm = Setting("grecond")
    cover_weight = Setting(1.0)
    stop = Setting(EXACT)
    coverage_percent = Setting(90)
    max_factors = Setting(SUGGESTED_COUNT)
    selected_intents: list[list[str]] = Setting([], schema_only=True)

    graph_name = "plots.sceneObj"  # the SVG exporter of pyqtgraph fails on its own items

    found: Found | None

    def __init__(self) -> None:
        super().__init__()
        self._uncut: FactorModel | None = None
        self._add_controls()
        splitter = QSplitter(Qt.Vertical, childrenCollapsible=False)
        self.plots = FactorPlots(splitter)
        self.plots.cut_moved.connect(self._on_cut_moved)
        self.list = RecordsView(splitter)
        self.list.selection_changed.connect(self._on_selection_changed)
        splitter.setSizes([380, 240])
        self.mainArea.layout().addWidget(splitter)
        self.recompute()

    def sizeHint(self) -> QSize:
        return QSize(1080, 680)

    def _add_controls(self) -> None:
        box = gui.vBox(self.controlArea, "Search")
        self.algorithm_combo = add_choice(box, self, "algorithm", ALGORITHM_NAMES, self.recompute)
        gui.doubleSpin(
            box, self, "cover_weight", 0, 1, 0.1, decimals=2, label="Cover weight (w):",
            callback=self.recompute, keyboardTracking=False, alignment=Qt.AlignRight,
            tooltip="At 1, factors are chosen to cover the data.\n"
            "At 0, they are chosen to tell the classes apart.",
        )  # fmt: skip
        self.add_negations_switch(box)

        self.stop_buttons = add_modes(
            gui.vBox(self.controlArea, "Stop at"), self, "stop", self.restart_job,
            {EXACT: "Exact cover", SHARE: "Share of the ones:", NUMBER: "Number of factors:"},
            {SHARE: ("coverage_percent", 100), NUMBER: ("max_factors", MAX_FACTORS)},
        )  # fmt: skip
        self.controls.coverage_percent.setSuffix(" %")

        self.summary = plain_label(gui.vBox(self.controlArea, "Result"))
        gui.rubber(self.controlArea)
        gui.auto_send(self.buttonsArea, self, "auto_commit")

    @property
    def factorizer(self) -> BooleanFactors:
        return BooleanFactors(
            self.algorithm,
            self.cover_weight,
            self.coverage_percent / 100 if self.stop == SHARE else 1.0,
            self.max_factors if self.stop == NUMBER else None,
            self.scaling,
        )

    def recompute(self) -> None:
        self._uncut = None
        super().recompute()

    def _on_cut_moved(self, n_factors: int) -> None:
        if (self.stop, self.max_factors) != (NUMBER, n_factors):
            self.max_factors = n_factors
            self.stop_buttons[NUMBER].click()

    def job(self, data: Table) -> Job:
        return partial(find, data, self.factorizer, self._uncut)

    def show_found(self, found: Found | None) -> None:
        self.Warning.clear()
        self.Information.clear()
        if found is None:
            self.summary.setText("No factors.")
            self.list.set_columns()
            self.plots.clear()
            return
        self._uncut = found.uncut
        model, n_attributes = found.model, len(found.model.attribute_names)
        self.summary.setText(describe_result(model))
        self.Warning.seen_class(shown=model.reads_class)
        self.Warning.no_ones(shown=not len(model))
        self.Information.many_factors(len(model), n_attributes, shown=len(model) > n_attributes)
        self.show_gaps(found.n_gaps)
        self.list.set_columns(self._columns(found.factors))
        wanted = set(map(tuple, self.selected_intents))
        self.list.select(row for row, intent in enumerate(model.intents) if tuple(intent) in wanted)
        self.plots.show_curve(found.uncut.cumulative_coverage, len(model))
        self.plots.show_matrix(found.picture, self.list.selected())

    def _columns(self, factors: Table) -> list[Column]:
        columns = [
            Column("Factor", np.arange(1, len(factors) + 1), "F{}"),
            Column("Intent", factors.get_column("Intent"), stretch=True),
            Column("Rows", factors.get_column("Rows"), "{:,.0f}"),
            Column("New coverage", factors.get_column("New coverage"), "{:,.0f}"),
        ]
        if self.data is not None and self.data.domain.has_discrete_class:
            class_var = self.data.domain.class_var
            columns.append(Column("Decision", factors.get_column("Decision ability"), "{:.3f}"))
            if class_var.values:
                counts = factors.X[:, -len(class_var.values) :]
                columns.append(Column("Class distribution", counts, class_var=class_var))
        return columns

    def _on_selection_changed(self) -> None:
        if self.found is not None:
            selected, intents = self.list.selected(), self.found.model.intents
            self.selected_intents = [intents[row] for row in selected]
            self.plots.show_matrix(self.found.picture, selected)
            self.commit.deferred()

    def send_outputs(self) -> None:
        found = self.found
        self.Outputs.factorizer.send(self.factorizer)
        self.Outputs.factors.send(found and found.factors)
        self.Outputs.transformed_data.send(found and found.transformed)
        rows = found.model.rows_of(self.list.selected()) if found else np.empty(0, int)
        self.send_selection(rows)

    def send_report(self) -> None:
        report_items(self, "Settings", describe_settings(self.factorizer))
        if self.found is not None:
            report_items(self, "", [("Result", self.summary.text())])
            self.report_plot()
            report_records(self, "Factors", self.list)
