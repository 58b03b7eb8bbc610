"""Hard cases, in a process of their own, since a failure would take the process down."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from orangecontrib import fca
from orangecontrib.fca import core
from tests.small_tables import numeric_table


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


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
def test_exponential_cases_end_under_a_4_gb_cap():
    script = f"import tests.environment, {__name__} as cases; cases.exponential_cases()"
    run = subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[1], timeout=900)
    assert run.returncode == 0
