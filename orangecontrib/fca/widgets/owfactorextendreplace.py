from functools import partial

from Orange.data import Table
from Orange.preprocess import Preprocess, PreprocessorList
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import Input, Msg, Output

from ..core.progress import Callback
from ..factors import BooleanFactors, FactorExtend, FactorReplace, Preprocessed
from ._base import GAPS, BackgroundWidget
from ._factor_text import describe_result, describe_settings
from .views.report import report_items
from .views.text import plain_label

EXTEND, REPLACE = range(2)


def preprocess(
    data: Table, first: Preprocess | None, own: FactorExtend | FactorReplace, callback: Callback
) -> tuple[Preprocessed, int]:
    data = data if first is None else first(data)
    result = own._preprocess(data, callback)
    return result, result.model._scaling.count_gaps(data)


class OWFactorExtendReplace(BackgroundWidget):
    name = "Factor Extend/Replace"
    description = "Add Boolean factors to the features, or put them in their place."
    icon = "icons/FactorExtendReplace.svg"
    priority = 20
    keywords = "factor extend/replace, fca, preprocess, feature construction"

    class Inputs:
        data = Input("Data", Table, default=True)
        factorizer = Input("Factorizer", BooleanFactors)
        preprocessor = Input("Preprocessor", Preprocess)

    class Outputs:
        data = Output("Data", Table)
        preprocessor = Output("Preprocessor", Preprocess, dynamic=False)

    class Warning(BackgroundWidget.Warning):
        seen_class = Msg(
            "The Data output has seen the class: do not cross-validate it. Labels changed: {:,}.\n"
            "Use the Preprocessor output, which refits in every fold."
        )
        no_ones = Msg("No row has any attribute, so there are no factors.")

    class Information(BackgroundWidget.Information):
        gaps = GAPS

    settings_version = 1
    mode = Setting(EXTEND)
    relabel = Setting(True)
    auto_commit = Setting(True)

    want_main_area = False
    resizing_enabled = False

    def __init__(self) -> None:
        super().__init__()
        self.data: Table | None = None
        self.factorizer: BooleanFactors | None = None
        self.preprocessor: Preprocess | None = None
        box = gui.radioButtons(
            self.controlArea, self, "mode", box="Features", callback=self._on_changed,
            btnLabels=["Extend: add the factors to the features", "Replace: keep only the factors"],
        )  # fmt: skip
        gui.checkBox(
            gui.indentedBox(box), self, "relabel", "Give equal training rows their majority class",
            callback=self._on_changed,
            tooltip="Rows are equal when they have the same factors.\nTest rows keep their labels.",
        )  # fmt: skip
        self.controls.relabel.setEnabled(self.mode == REPLACE)
        self.summary = plain_label(gui.vBox(self.controlArea, "Result"))
        gui.auto_apply(self.buttonsArea, self, "auto_commit")
        self.commit.now()

    @Inputs.data
    @check_sql_input
    def set_data(self, data: Table | None) -> None:
        self.data = data

    @Inputs.factorizer
    def set_factorizer(self, factorizer: BooleanFactors | None) -> None:
        self.factorizer = factorizer

    @Inputs.preprocessor
    def set_preprocessor(self, preprocessor: Preprocess | None) -> None:
        self.preprocessor = preprocessor

    def handleNewSignals(self) -> None:
        self.commit.now()

    def _on_changed(self) -> None:
        self.controls.relabel.setEnabled(self.mode == REPLACE)
        self.commit.deferred()

    @gui.deferred
    def commit(self) -> None:
        own: FactorExtend | FactorReplace = FactorExtend(self.factorizer)
        if self.mode == REPLACE:
            own = FactorReplace(self.factorizer, self.relabel)
        first = self.preprocessor
        self.Outputs.preprocessor.send(own if first is None else PreprocessorList([first, own]))
        self.Warning.clear()
        self.Information.clear()
        if self.data is None:
            self.cancel_job()
            self.summary.setText("No data. The Preprocessor output works without it.")
            self.Outputs.data.send(None)
        else:
            self.run_job(partial(preprocess, self.data, first, own))

    def on_done(self, outcome: tuple[Preprocessed, int]) -> None:
        result, n_gaps = outcome
        leaks = result.model._reads_class or result.n_relabelled > 0
        self.Warning.seen_class(result.n_relabelled, shown=leaks)
        lines = [describe_result(result.model)]
        if leaks:  # the status bar of so small a window would cut the warning short
            lines.append(self.Warning.seen_class.formatted.replace("\n", " "))
        self.summary.setText("\n\n".join(lines))
        self.Warning.no_ones(shown=not len(result.model))
        self.Information.gaps(n_gaps, shown=n_gaps > 0)
        self.Outputs.data.send(result.table)

    def on_failed(self) -> None:
        self.summary.setText("No factors.")
        self.Outputs.data.send(None)

    def send_report(self) -> None:
        replace = "Replace, with majority relabelling" if self.relabel else "Replace"
        items = [("Mode", replace if self.mode == REPLACE else "Extend")]
        items += describe_settings(self.factorizer or BooleanFactors())
        report_items(self, "Settings", [*items, ("Result", self.summary.text())])
