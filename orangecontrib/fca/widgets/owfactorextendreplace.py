from functools import partial

from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg

from ..core.progress import Callback
from ..factors.preprocess import FactorExtend, FactorReplace, Preprocessed
from ..factors.settings import SUGGESTED_COUNT, BooleanFactors, ClassGuidedFactors
from ..factors.text import describe_result, describe_settings
from .common.base import GAPS, NO_DATA, PreprocessorWidget
from .common.report import report_items
from .common.text import plain_label

EXTEND, REPLACE = range(2)


def preprocess(
    own: FactorExtend | FactorReplace, data: Table, callback: Callback
) -> tuple[Preprocessed, int]:
    result = own.preprocess(data, callback)
    return result, result.model.count_gaps(data)


class OWFactorExtendReplace(PreprocessorWidget):
    name = "Factor Extend/Replace"
    description = "Add Boolean factors to the features, or put them in their place."
    icon = "icons/FactorExtendReplace.svg"
    priority = 20
    keywords = "factor extend/replace, fca, preprocess, feature construction"

    class Inputs(PreprocessorWidget.Inputs):
        factorizer = Input("Factorizer", BooleanFactors)

    class Warning(PreprocessorWidget.Warning):
        seen_class = Msg(
            "The Data output has seen the class: do not cross-validate it. Labels changed: {:,}.\n"
            "Use the Preprocessor output, which refits in every fold."
        )
        no_ones = Msg("No row has any attribute, so there are no factors.")

    class Information(PreprocessorWidget.Information):
        gaps = GAPS

    settings_version = 1
    mode = Setting(EXTEND)
    relabel = Setting(True)
    by_class = Setting(True)

    want_main_area = False
    resizing_enabled = False

    def __init__(self) -> None:
        super().__init__()
        self.factorizer: BooleanFactors | None = None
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
        gui.checkBox(
            gui.vBox(self.controlArea, "Factors"), self, "by_class",
            "Choose them by the class, if it is categorical", callback=self._on_changed,
            tooltip=f"Cover weight 0, and for Extend at most {SUGGESTED_COUNT} factors.\n"
            "Otherwise they are chosen to cover the data.\nA connected Factorizer decides itself.",
        )  # fmt: skip
        self.summary = plain_label(gui.vBox(self.controlArea, "Result"))
        gui.auto_apply(self.buttonsArea, self, "auto_commit")
        self.commit.now()

    @Inputs.factorizer
    def set_factorizer(self, factorizer: BooleanFactors | None) -> None:
        self.factorizer = factorizer
        self.controls.by_class.setEnabled(factorizer is None)

    def _on_changed(self) -> None:
        self.controls.relabel.setEnabled(self.mode == REPLACE)
        self.commit.deferred()

    def _factorizer_in_use(self) -> BooleanFactors:
        if self.factorizer is not None or not self.by_class:
            return self.factorizer or BooleanFactors()
        return ClassGuidedFactors(SUGGESTED_COUNT if self.mode == EXTEND else None)

    @gui.deferred
    def commit(self) -> None:
        factorizer = self._factorizer_in_use()
        is_replace = self.mode == REPLACE
        own = FactorReplace(factorizer, self.relabel) if is_replace else FactorExtend(factorizer)
        self.Warning.clear()
        self.Information.clear()
        self.send_and_apply(own, partial(preprocess, own))

    def on_done(self, outcome: tuple[Preprocessed, int]) -> None:
        result, n_gaps = outcome
        leaks = result.model.reads_class or result.n_relabelled > 0
        self.Warning.seen_class(result.n_relabelled, shown=leaks)
        lines = [describe_result(result.model)]
        if leaks:  # the status bar of so small a window would cut the warning short
            lines.append(self.Warning.seen_class.formatted.replace("\n", " "))
        self.summary.setText("\n\n".join(lines))
        self.Warning.no_ones(shown=not len(result.model))
        self.Information.gaps(n_gaps, shown=n_gaps > 0)
        self.Outputs.data.send(result.table)

    def on_failed(self) -> None:
        self.summary.setText(NO_DATA if self.data is None else "No factors.")
        self.Outputs.data.send(None)

    def send_report(self) -> None:
        replace = "Replace, with majority relabelling" if self.relabel else "Replace"
        items = [("Mode", replace if self.mode == REPLACE else "Extend")]
        items += describe_settings(self._factorizer_in_use())
        report_items(self, "Settings", [*items, ("Result", self.summary.text())])
