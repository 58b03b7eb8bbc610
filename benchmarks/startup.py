"""What a user waits for: the canvas's start, and each widget's first result."""

import json
import os
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path
from time import perf_counter, sleep
from typing import Any

from benchmarks.measure import print_table

WIDGETS = {
    "OWBooleanFactors": "zoo",
    "OWFactorExtendReplace": "zoo",
    "OWMFImputer": "heart_disease",
    "OWConceptPrecisionRecall": "zoo",
    "OWIntervalTree": "heart_disease",
    "OWConceptualScaling": "heart_disease",
    "OWConceptLattice": "zoo",
    "OWImplications": "zoo",
}


def run(_folder: Path | None) -> None:
    with tempfile.TemporaryDirectory() as home:
        runs = [in_new_process(home, "discovery") for _ in range(4)]
    print_table(
        "Finding the widgets at a warm start of the canvas",
        ["Orange's own (s)", "ours (s)", "numba imported"],
        [min(runs[1:], key=lambda figures: figures[1])],
    )
    print_table(
        "A widget's first result in a new process (seconds)",
        ["widget", "fresh install", "longest freeze", "says it compiles", "later"],
        map(cold_and_warm, WIDGETS),
    )


def cold_and_warm(widget: str) -> list[Any]:
    with tempfile.TemporaryDirectory() as home:
        cold, warm = in_new_process(home, widget), in_new_process(home, widget)
    return [*cold, warm[1]]


def in_new_process(home: str, task: str) -> list[Any]:
    """`home` stands for the user's settings and numba's cache."""
    places = ("NUMBA_CACHE_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")
    environment = os.environ | dict.fromkeys(places, home) | {"QT_QPA_PLATFORM": "offscreen"}
    command = [sys.executable, "-m", __name__, task]
    printed = subprocess.run(command, env=environment, capture_output=True, check=True).stdout
    return json.loads(printed.splitlines()[-1])


def discovery() -> list[Any]:
    """Discover widgets from the cached descriptions, as the canvas does, but open no window."""
    from Orange.canvas.config import Config
    from orangecanvas import config
    from orangecanvas.registry import WidgetRegistry, cache

    orange = Config()
    config.set_default(orange)
    config.init()
    finder = orange.widget_discovery(WidgetRegistry(), cached_descriptions=cache.registry_cache())
    entries, seconds = list(orange.widgets_entry_points()), []
    for ours in (False, True):
        start = perf_counter()
        finder.run([entry for entry in entries if (entry.name == "FCA") == ours])
        seconds.append(perf_counter() - start)
    cache.save_registry_cache(finder.cached_descriptions)
    return [*seconds, "yes" if "numba" in sys.modules else "no"]


def first_result(name: str) -> list[Any]:
    """From placing the widget, its imports included, until it has finished with a table."""
    import Orange.widgets.visualize.owscatterplot  # noqa: F401  (Orange's own imports are not ours)
    from AnyQt.QtWidgets import QApplication
    from Orange.data import Table

    data, statuses = Table(WIDGETS[name]), set()
    start = tick = perf_counter()
    widget = getattr(import_module(f"orangecontrib.fca.widgets.{name.lower()}"), name)()
    signal = next(
        signal
        for signal in widget.get_signals("inputs")
        if "Data" in signal.name and signal.name != "Estimated Data"
    )
    getattr(widget, signal.handler)(data)
    widget.handleNewSignals()
    freeze = 0.0
    while widget.task is not None:
        QApplication.processEvents()
        statuses.add(widget.statusMessage())
        freeze, tick = max(freeze, perf_counter() - tick), perf_counter()
        sleep(0.005)
    says = any("Compiling" in status for status in statuses)
    return [widget.name, perf_counter() - start, freeze, "yes" if says else "no"]


if __name__ == "__main__":
    import AnyQt.QtWebEngineWidgets  # noqa: F401  (must precede the QApplication)
    from AnyQt.QtWidgets import QApplication

    application = QApplication([])
    print(json.dumps(discovery() if sys.argv[1] == "discovery" else first_result(sys.argv[1])))
