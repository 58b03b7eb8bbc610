"""What the widgets share: work off the GUI thread, and scaled input."""

from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any

from AnyQt.QtWidgets import QCheckBox, QWidget
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.concurrent import ConcurrentWidgetMixin, TaskState
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import Input, Msg, OWWidget

from ..core.jit import watch_compiling
from ..core.progress import Callback
from ..scaling import Scaling
from . import _summaries  # noqa: F401  (must precede the signals of our own types)

Job = Callable[[Callback], Any]

GAPS = Msg("Missing cells: {:,}. Each has none of its column's attributes.")


class BackgroundMixin(ConcurrentWidgetMixin):
    """Runs one job at a time off the GUI thread. The widget declares `Error.failed`.

    The job's result goes to `on_done`. If it fails, its message is shown, then `on_failed` runs.
    """

    def run_job(self, job: Job) -> None:
        """Cancel the running job and start `job(callback)`, which must not touch the widget."""
        self.Error.failed.clear()
        self.start(_run, job)

    def cancel_job(self) -> None:
        """Cancel the running job, and take back the last one's error."""
        self.Error.failed.clear()
        self.cancel()

    def on_failed(self) -> None:
        """Take back the outputs that the job would have replaced."""
        raise NotImplementedError

    def on_exception(self, ex: Exception) -> None:
        if isinstance(ex, MemoryError):
            self.Error.failed("There is not enough memory. Use fewer rows or columns.")
        else:  # a ValueError is a refusal, worded for the user
            is_refusal = isinstance(ex, ValueError)
            self.Error.failed(str(ex), exc_info=None if is_refusal else ex)
        self.on_failed()

    def on_partial_result(self, result: Any) -> None:
        """Jobs send none."""

    def onDeleteWidget(self) -> None:
        self.shutdown()
        super().onDeleteWidget()


def _run(job: Job, state: TaskState) -> Any:
    def callback(fraction: float, *_: Any) -> None:
        if state.is_interruption_requested():
            raise CancelledError
        state.set_progress_value(100 * fraction)

    def show_compiling(compiling: bool) -> None:
        state.set_status("Compiling (first use only)…" if compiling else "")

    with watch_compiling(show_compiling):
        return job(callback)


class BackgroundWidget(BackgroundMixin, OWWidget, openclass=True):
    class Error(OWWidget.Error):
        failed = Msg("{}")

    def __init__(self) -> None:
        OWWidget.__init__(self)
        BackgroundMixin.__init__(self)


class ScalingWidget(BackgroundWidget, openclass=True):
    """A widget that scales its data: by a connected Scaling, or else by the default one."""

    class Inputs:
        scaling = Input("Scaling", Scaling)

    class Information(BackgroundWidget.Information):
        gaps = GAPS

    negations = Setting(False)

    def __init__(self) -> None:
        super().__init__()
        self._given_scaling: Scaling | None = None

    def recompute(self) -> None:
        """Called when an input or the scaling has changed."""
        raise NotImplementedError

    @property
    def scaling(self) -> Scaling:
        return self._given_scaling or Scaling(negations=self.negations)

    def add_negations_switch(self, box: QWidget) -> QCheckBox:
        return gui.checkBox(
            box, self, "negations", "Add negations of Boolean columns", callback=self.recompute,
            tooltip="Give a Boolean column a second attribute, for its absence.\n"
            "A connected Scaling decides this itself.",
        )  # fmt: skip

    def show_gaps(self, count: int) -> None:
        self.Information.gaps(count, shown=count > 0)

    @Inputs.scaling
    def set_scaling(self, scaling: Scaling | None) -> None:
        self._given_scaling = scaling
        self.controls.negations.setEnabled(scaling is None)

    def handleNewSignals(self) -> None:
        self.recompute()


class ContextWidget(ScalingWidget, openclass=True):
    """A widget that works on the formal context of one table."""

    class Inputs(ScalingWidget.Inputs):
        data = Input("Data", Table, default=True)

    def __init__(self) -> None:
        super().__init__()
        self.data: Table | None = None

    @Inputs.data
    @check_sql_input
    def set_data(self, data: Table | None) -> None:
        self.data = data
