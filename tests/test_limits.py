"""Hard cases, each in a process of its own, since a failure would take the process down."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from Orange.data import Table

from orangecontrib import fca
from orangecontrib.fca import core
from tests.brief import searching_briefly
from tests.small_tables import numeric_table


def in_new_process(function, **environment):
    script = f"import tests.conftest, {__name__} as cases; cases.{function.__name__}()"
    root = Path(__file__).parents[1]
    command = [sys.executable, "-c", script]
    return subprocess.run(command, cwd=root, env=os.environ | environment, timeout=900).returncode


def exponential_cases():
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (4 * 2**30, 4 * 2**30))
    matrix = ~np.eye(40, dtype=bool)
    contranominal = numeric_table(matrix * 1.0)
    random = np.random.default_rng(0)
    overlapping = numeric_table(random.random((208, 60)), np.arange(208) % 2)
    for job in (
        lambda: fca.ConceptLattice(contranominal),
        lambda: fca.Implications(contranominal),
        lambda: fca.concept_precision_recall(contranominal, contranominal),
        lambda: fca.BooleanFactors("grecon")(contranominal),
        lambda: fca.IntervalHypothesisTreeLearner(search="all")(overlapping),
    ):
        with pytest.raises(core.LimitError):
            job()
    assert len(fca.ConceptLattice(contranominal, top=100)) == 41
    assert len(core.factorize(matrix, "fewest")) < len(core.factorize(matrix)) < 40


@searching_briefly()
def all_widgets_at_once():
    from tests.overhead import cut_overhead
    from tests.widgets.driving import WIDGETS, Driver

    cut_overhead()
    Driver.setUpClass()
    driver = Driver()
    widgets = [driver.create_widget(widget_class) for widget_class in 2 * WIDGETS]
    for widget in widgets:
        driver.send_data(widget, Table("zoo"))
    assert all(driver.results(widget) for widget in widgets)
    Driver.tearDownClass()


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
def test_exponential_cases_end_under_a_4_gb_cap():
    assert in_new_process(exponential_cases) == 0


def test_widgets_compute_together_under_the_workqueue_layer():
    assert in_new_process(all_widgets_at_once, NUMBA_THREADING_LAYER="workqueue") == 0
