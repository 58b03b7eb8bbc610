"""The lists that Concept Precision/Recall shows."""

from collections.abc import Mapping

import numpy as np
from Orange.data import Table

from ...core.comparison.similarity import Similarity
from ...evaluation.experiment import CELL_SCORES, Experiment
from ...evaluation.scores import Score, named_scores
from ..common.records import Column

MEASURES = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
_COUNTS = {"n_reference": "In reference", "n_estimated": "In estimated", "n_shared": "In both"}


def score_columns(scores: Mapping[str, Score | Similarity]) -> list[Column]:
    def each(field: str) -> np.ndarray:
        return np.array([getattr(score, field, np.nan) for score in scores.values()], float)

    names = [
        name.capitalize() + ("" if getattr(score, "exact", True) else " (estimate)")
        for name, score in scores.items()
    ]
    return [
        Column("Compared", names, stretch=True),
        *(Column(title, each(field), "{:.3f}") for field, title in MEASURES.items()),
        *(Column(title, each(field), "{:,.0f}") for field, title in _COUNTS.items()),
    ]


def experiment_panels(experiment: Experiment, measure: str) -> dict[str, np.ndarray]:
    trial = experiment.trials[0]
    names = named_scores(trial, trial.similarity)
    return {name: experiment.scores(name, measure) for name in names}


def cell_panels(experiment: Experiment) -> dict[str, np.ndarray]:
    """Accuracy if categories were hidden, and the error if numbers were."""
    panels = {title: experiment.cell_scores(measure) for measure, title in CELL_SCORES.items()}
    return {title: scores for title, scores in panels.items() if not np.isnan(scores).all()}


def experiment_columns(experiment: Experiment, measure: str) -> list[Column]:
    """A record for each rate and imputer, with the means over the repeats."""
    imputers, rates = experiment.imputers, experiment.rates
    panels = cell_panels(experiment) | experiment_panels(experiment, measure)
    return [
        Column("Hidden", np.repeat(rates, len(imputers)), lambda rate: f"{100 * rate:.3g} %"),
        Column("Imputer", imputers * len(rates)),
        *(
            Column(two_lines(name), scores.mean(axis=2).T.ravel(), "{:.3f}")
            for name, scores in panels.items()
        ),
    ]


def two_lines(title: str) -> str:
    return title.capitalize().replace(" ", "\n")


def difference_columns(cells: Table) -> list[Column]:
    names = np.array(cells.domain["Column"].values, object)
    return [
        Column("Object", cells.get_column("Object"), stretch=True),
        Column("Column", names[cells.get_column("Column").astype(int)], stretch=True),
        *(
            Column(name, cells.get_column(name), stretch=True)
            for name in ("Reference", "Estimated")
        ),
    ]


def concept_columns(concepts: Table) -> list[Column]:
    fates = np.array(concepts.domain["Status"].values, object)
    return [
        Column("Status", fates[concepts.get_column("Status").astype(int)]),
        *(
            Column(name, concepts.get_column(name), "{:,.0f}")
            for name in ("Support in reference", "Support in estimated")
        ),
        Column("Intent", concepts.get_column("Intent"), stretch=True),
    ]
