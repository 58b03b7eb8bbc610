"""Fewer concepts through W and H: a table's low-rank estimate, beside the table itself."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from orangecontrib.fca import MFImputer, concept_precision_recall

from .measure import print_table
from .tables import available, complete_rows

TABLES, RANKS = ("zoo", "vote", "breast-cancer"), (1, 2, 3, 5, 8, 12, None)
HEADER = ("table", "rank", "cells kept", "concepts", "intent precision", "concept similarity")


def run(folder: Path | None) -> None:
    print_table("Smoothing complete rows (similarity as precision / recall)", HEADER, _rows(folder))


def _rows(folder: Path | None) -> Iterator[list[Any]]:
    for name, data in list(available(TABLES, folder)):
        data = complete_rows(data)
        model = MFImputer().fit(data)
        for rank in RANKS:
            scores = concept_precision_recall(data, model.smooth(data, rank))
            near = scores.similarity().concepts
            yield [
                name, rank or f"all {model.settings['n_factors']}",
                f"{1 - scores.n_different / data.X.size:.1%}", scores.concepts.n_estimated,
                f"{scores.intents.precision:.3f}", f"{near.precision:.3f} / {near.recall:.3f}",
            ]  # fmt: skip
        yield [name, "the table", "", scores.concepts.n_reference, "", ""]
