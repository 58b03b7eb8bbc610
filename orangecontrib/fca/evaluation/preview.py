"""Scores and experiments in a notebook."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from ..tables.display import html_table
from ..tables.text import counted, listing
from .scores import ConceptScores, named_scores

if TYPE_CHECKING:
    from .experiment import Experiment

_SCORES = {
    "Precision": "precision",
    "Recall": "recall",
    "F1": "f1",
    "In reference": "n_reference",
    "In estimated": "n_estimated",
    "In both": "n_shared",
}


def scores_html(scores: ConceptScores) -> str:
    named = named_scores(scores, None)
    columns: list[tuple[str, Iterable[Any]]] = [("Compared", named)]
    columns += [
        (title, [getattr(s, key) for s in named.values()]) for title, key in _SCORES.items()
    ]
    notes = [f"Rows were matched by {scores.rows_matched_by}."]
    if scores.left_out:
        notes.append(str(scores.left_out))
    if scores.extra_columns:
        notes.append(f"Not compared, as the reference lacks them: {listing(scores.extra_columns)}.")
    if scores.reference_gaps or scores.estimated_gaps:
        notes.append(
            f"Missing cells: {scores.reference_gaps:,} in the reference, "
            f"{scores.estimated_gaps:,} in the estimated table."
        )
    return html_table("Concept precision and recall", columns, len(named), "score", notes)


def experiment_html(experiment: "Experiment") -> str:
    """A row for each rate and imputer, so that those to compare are neighbours."""
    first, rates, imputers = experiment.trials[0], experiment.rates, experiment.imputers
    names = named_scores(first, first.similarity)
    measures = {f"F1 of {name}": experiment.scores(name) for name in names}
    measures |= {f"Cell {name}": experiment.cell_scores(name) for name in ("accuracy", "error")}
    columns: list[tuple[str, Iterable[Any]]] = [
        ("Hidden", [f"{100 * rate:g} %" for rate in rates for _ in imputers]),
        ("Imputer", imputers * len(rates)),
    ]
    for title, values in measures.items():
        if not np.isnan(values).all():
            columns.append((title, np.ma.masked_invalid(values).mean(2).filled(np.nan).T.ravel()))
    notes = [f"'{name}' is left out: {cause}" for name, cause in experiment.failures]
    similarities = [vars(trial.similarity) for trial in experiment.trials if trial.similarity]
    if any(part and not part.exact for parts in similarities for part in parts.values()):
        notes.append("Some similarities are estimated from a sample.")
    n_rows = len(rates) * len(imputers)
    headline = f"Means of {counted(len(experiment.trials) // n_rows, 'repeat')}"
    return html_table(headline, columns, n_rows, "row", notes)
