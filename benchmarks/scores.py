"""Exact concept scores against a mode-imputed copy with a tenth of the cells hidden.

The yardstick only lists the intents of the two tables; it compares nothing.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from Orange.preprocess import Impute

from orangecontrib.fca import Scaling, concept_precision_recall, hide_cells

from .measure import measure, print_table, require, yardstick
from .tables import available

TABLES = ("zoo", "vote", "mushroom")
HEADER = (
    "table", "rows", "concepts", "estimated", "intent F1", "seconds", "MB",
    "pyfim, listing only (s)", "similarity (s)", "similarity is",
)  # fmt: skip


def run(folder: Path | None) -> None:
    print_table("Concept precision and recall, 10 % hidden", HEADER, _rows(folder))


def _rows(folder: Path | None) -> Iterator[list[Any]]:
    for name, data in available(TABLES, folder):
        estimated = Impute()(hide_cells(data, 0.1))
        ours = measure(partial(concept_precision_recall, data, estimated))
        scores = ours.result
        near = measure(scores.similarity, repeats=1)
        scaled = Scaling()(data)
        recoded = data.copy()
        with recoded.unlocked(recoded.X):
            recoded.X[:] = estimated.X
        peer_seconds, intents = 0.0, []
        for matrix in (scaled.X, recoded.transform(scaled.domain).X):
            peer = yardstick(matrix)
            peer_seconds += peer.seconds
            # pyfim leaves out the bottom concept if it is empty, and may leave out the top one.
            listed = {_mask(items) for items, _ in peer.result}
            top = _mask(matrix.all(axis=0).nonzero()[0].tolist())
            intents.append(listed | {top, _mask(range(matrix.shape[1]))})
            del peer
        theirs = len(intents[0]), len(intents[1]), len(intents[0] & intents[1])
        own = scores.intents.n_reference, scores.intents.n_estimated, scores.intents.n_shared
        require(own == theirs, f"intents of {name}: {own} and {theirs}")
        exact = all(part.exact for part in vars(near.result).values())
        yield [
            name, len(data), *own[:2], scores.intents.f1, ours.seconds, ours.megabytes,
            peer_seconds, near.seconds, "exact" if exact else "sampled",
        ]  # fmt: skip


def _mask(items: Any) -> int:
    return sum(1 << item for item in items)
