"""What the two learners' widgets share: a fit in the background, and messages about it."""

from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QSplitter, QWidget
from Orange.widgets import gui
from Orange.widgets.utils.owlearnerwidget import OWBaseLearner
from Orange.widgets.widget import Msg

from ...tables.text import listing
from ..common.background import BackgroundMixin, Job
from ..common.text import plain_label


class HypothesesWidget(BackgroundMixin, OWBaseLearner, openclass=True):
    """Its job returns a fit, which has a `model` and `n_unused`, a number of rows."""

    class Error(OWBaseLearner.Error):
        failed = Msg("{}")

    class Warning(OWBaseLearner.Warning):
        row_numbers = Msg("The model uses what looks like row numbers: {}. If so, make it a meta.")

    class Information(OWBaseLearner.Information):
        unused_rows = Msg("Rows left out for an unknown class or no weight: {:,}.")
        identifiers = Msg("Left out, as they only name the rows: {}.")

    want_main_area = True
    resizing_enabled = True
    graph_name = "view.figure"
    learner: Any  # the base class's
    model: Any

    def __init__(self) -> None:
        OWBaseLearner.__init__(self)
        BackgroundMixin.__init__(self)
        self.fitted: Any = None
        self._is_removed = False

    def job(self) -> Job:
        """Fit `learner` to `data`."""
        raise NotImplementedError

    def model_facts(self) -> list[tuple[str, Any]]:
        """The lines of the box Model."""
        raise NotImplementedError

    def show_model(self) -> None:
        """List and draw `model`, which may be None."""
        raise NotImplementedError

    def add_results(self, rules: QWidget, picture: QWidget, heights: list[int]) -> None:
        self.summary = plain_label(gui.vBox(self.controlArea, "Model"))
        self.summary.setText("No model.")
        gui.rubber(self.controlArea)
        splitter = QSplitter(Qt.Vertical, childrenCollapsible=False)
        splitter.addWidget(rules)
        splitter.addWidget(picture)
        splitter.setSizes(heights)
        self.mainArea.layout().addWidget(splitter)

    def update_model(self) -> None:
        if self._is_removed:  # the base class applies once from a timer
            return
        self.cancel_job()
        self._set_fitted(None)
        if self.check_data():
            self.run_job(self.job())
        else:
            self._send_model()

    def on_done(self, fitted: Any) -> None:
        fitted.model.name = self.effective_learner_name()
        self._set_fitted(fitted)
        self._send_model()

    def on_failed(self) -> None:
        self._set_fitted(None)
        self._send_model()

    def _set_fitted(self, fitted: Any) -> None:
        model, n_unused = (fitted.model, fitted.n_unused) if fitted else (None, 0)
        self.fitted, self.model = fitted, model
        self.Information.unused_rows(n_unused, shown=n_unused > 0)
        for message, names in (
            (self.Warning.row_numbers, model.row_numbers if model else ()),
            (self.Information.identifiers, model.identifiers if model else ()),
        ):
            message(listing(names), shown=bool(names))
        lines = [f"{name}: {value}" for name, value in self.model_facts()] if model else []
        self.summary.setText("\n".join(lines) or "No model.")
        self.show_model()

    def onDeleteWidget(self) -> None:
        self._is_removed = True
        super().onDeleteWidget()
