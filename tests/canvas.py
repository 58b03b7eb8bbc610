"""Orange's real canvas, without a screen and without the network."""

import sys
import time
from contextlib import contextmanager
from functools import cache
from unittest.mock import patch

from AnyQt.QtCore import QEvent, QEventLoop, QSettings, QTimer
from AnyQt.QtWidgets import QApplication, QDialog, QMessageBox
from Orange.canvas.config import Config
from Orange.canvas.mainwindow import MainWindow
from orangecanvas import config
from orangecanvas.registry import WidgetRegistry, set_global_registry

_OFFLINE = (
    "startup/check-updates",
    "notifications/check-notifications",
    "reporting/send-statistics",
)


@cache
def application():
    return QApplication.instance() or QApplication(["fca"])


@cache
def registry():
    application()
    orange = Config()
    config.set_default(orange)
    config.init()
    for key in (*_OFFLINE, "schemeedit/enable-node-animations"):
        QSettings().setValue(key, False)
    widgets = WidgetRegistry()
    orange.widget_discovery(widgets).run(orange.widgets_entry_points())
    set_global_registry(widgets)
    return widgets


def run_events(milliseconds):
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


class Canvas:
    def __init__(self, window):
        self.window = window
        self.scheme = window.current_document().scheme()
        self.widgets = {node.title: self.scheme.widget_for_node(node) for node in self.scheme.nodes}

    def settle(self, seconds=300):
        """Wait until no signal is under way and no widget works."""
        deadline, calm = time.monotonic() + seconds, 0
        while calm < 10:
            run_events(10)
            calm = 0 if self._busy() else calm + 1
            assert time.monotonic() < deadline, [n.title for n in self._busy()]

    def _busy(self):
        signals = self.scheme.signal_manager
        waiting = {*signals.pending_nodes(), *signals.invalidated_nodes()}
        return waiting | {*signals.active_nodes(), *signals.blocking_nodes()}

    def errors(self):
        return [
            (node.title, message.contents)
            for node in self.scheme.nodes
            for message in node.state_messages()
            if message.contents and message.severity == message.Error
        ]


@contextmanager
def open_workflow(path, trusted=False):
    """Open a workflow as Help > Example Workflows does. A dialog or an exception fails.

    If `trusted`, agree to load pickled settings, as the File widget's are.
    """
    widgets, troubles = registry(), []

    def refuse(dialog):
        if trusted and "security" in f"{dialog.windowTitle()} {dialog.text()}".lower():
            return QMessageBox.Yes
        troubles.append(f"dialog: {dialog.windowTitle()} {getattr(dialog, 'text', str)()}")
        return QMessageBox.Abort

    with (
        patch.object(sys, "excepthook", lambda _, error, __: troubles.append(repr(error))),
        patch.object(QDialog, "exec", refuse),
        patch.object(QMessageBox, "exec", refuse),
    ):
        window = MainWindow()
        try:
            window.set_widget_registry(widgets)
            window.open_example_scheme(str(path))
            assert not troubles
            canvas = Canvas(window)
            canvas.settle()
            yield canvas
        finally:
            window.ask_save_changes = lambda: QDialog.Accepted
            window.close()
            run_events(50)
            QApplication.sendPostedEvents(None, QEvent.DeferredDelete)
    assert not troubles
