"""Part of `startup`: delete each widget, and close its workflow, while it works on so many rows."""

import tests.environment  # noqa: F401  (no screen, and the user's settings stay as they are)

# isort: split
import json
import os
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np
from AnyQt.QtCore import QTimer
from Orange.data import Table

from benchmarks.startup import WIDGETS, send_data
from tests.canvas import open_workflow, registry, run_events
from tests.small_tables import numeric_table

EMPTY = '<scheme version="2.0"><nodes/><links/><annotations/></scheme>'
WORKING_MS, WATCHED_MS = 500, 400


def longest_freeze(name: str, data: Table, workflow: Path, closing: bool) -> float:
    """The longest pause of the event loop, from the user's click until a while after it."""
    ticks: list[float] = []
    with open_workflow(workflow) as canvas:
        description = registry().widget(f"orangecontrib.fca.widgets.{name.lower()}.{name}")
        node = canvas.scheme.new_node(description)
        send_data(canvas.scheme.widget_for_node(node), data)
        run_events(WORKING_MS)
        timer = QTimer(interval=10, timeout=lambda: ticks.append(perf_counter()))
        timer.start()
        ticks.append(perf_counter())
        if not closing:
            canvas.scheme.remove_node(node)
            run_events(WATCHED_MS)
            return float(np.diff([*ticks, perf_counter()]).max())
    run_events(WATCHED_MS)
    return float(np.diff([*ticks, perf_counter()]).max())


def main(n_rows: int) -> None:
    random = np.random.default_rng(0)
    cells = random.integers(0, 4, (n_rows, 10)).astype(float)
    cells[::17, 0] = np.nan
    data = numeric_table(cells, (cells[:, 1] + random.integers(0, 3, n_rows) > 2) * 1)
    with tempfile.TemporaryDirectory() as folder:
        workflow = Path(folder, "empty.ows")
        workflow.write_text(EMPTY)
        freezes = np.array(
            [
                [longest_freeze(name, data, workflow, closing) for closing in (False, True)]
                for name in WIDGETS
            ]
        )
    slowest = list(WIDGETS)[freezes.max(axis=1).argmax()]
    print(json.dumps([*freezes.max(axis=0), slowest.removeprefix("OW")]), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]))
    os._exit(0)  # abandoned jobs may still be compiling
