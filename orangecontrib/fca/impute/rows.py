"""Rows to complete, in the training columns: what they lack, and what training never saw."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from Orange.data import Table, Variable

from ..tables import marks
from ..tables.columns import texts_of
from ..tables.conversion import text_source
from ..tables.text import joined, listing, value_text
from .columns import Columns


class Strangers(NamedTuple):
    """Known cells that their training column has no value for."""

    rows: np.ndarray
    codes: np.ndarray  # into `texts`
    texts: list[str]
    can_keep: bool  # as further categories


@dataclass(frozen=True, eq=False)
class Rows:
    columns: Columns
    values: np.ndarray  # of the features, with NaN for a stranger
    cells: np.ndarray  # for the factorization, with NaN for all that it does not know
    gaps: np.ndarray  # of the features
    strangers: dict[int, Strangers]
    absent: list[str]

    def notes(self, are_kept: bool) -> list[str]:
        """`are_kept` is false where the result's columns cannot gain categories."""
        kept: list[str] = []
        lost: list[str] = []
        for index, own in self.strangers.items():
            named = f"{self.columns.variables[index].name} ({listing(own.texts, 3)})"
            (kept if are_kept and own.can_keep else lost).append(named)
        notes = {
            "Categories that training lacked are kept, but say nothing of their rows": kept,
            "Values that the training columns cannot hold stay missing": lost,
            "The table lacks columns that the imputer reads, so all their cells count as gaps": (
                self.absent
            ),
        }
        return [f"{text}: {joined(names)}." for text, names in notes.items() if names]


def read_rows(data: Table, columns: Columns, values: np.ndarray, with_class: bool) -> Rows:
    """`values` is `data` converted to the `columns`."""
    cells, n_features = columns.encode(values), columns.n_features
    first_class = len(columns.variables) - columns.n_classes
    strangers, absent = {}, []
    unread: list[tuple[Any, Any]] = []
    for index in np.flatnonzero(np.isnan(values).any(0)).tolist():
        variable, missing = columns.variables[index], np.isnan(values[:, index])
        if variable.name in data.domain:
            own = _strangers(data, variable, np.flatnonzero(missing), columns.is_mark(index))
            if own is not None:
                unread.append((own.rows, index))
                if index < n_features:
                    strangers[index] = own
        elif missing.all() and not any(s.name in data.domain for s in lineage(variable)):
            unread.append((slice(None), index))
            absent += [variable.name] * (index < first_class)
    if columns.n_classes and not with_class:
        unread.append((slice(None), slice(first_class, None)))
    cells = cells.copy() if unread else cells  # they may be the table's own
    for part in unread:
        cells[part] = np.nan
    gaps = np.isnan(cells[:, :n_features])
    for index, own in strangers.items():
        gaps[own.rows, index] = False
    return Rows(columns, values[:, :n_features], cells, gaps, strangers, absent)


def lineage(variable: Variable | None) -> Iterator[Variable]:
    """A variable, the one that it is computed from, and so on."""
    while isinstance(variable, Variable):
        yield variable
        variable = getattr(variable.compute_value, "variable", None)


def _strangers(data: Table, own: Variable, rows: np.ndarray, is_mark: bool) -> Strangers | None:
    given = data.domain[own.name]
    is_same = given is own or given == own
    if is_same and getattr(given, "values", None) == getattr(own, "values", None):
        return None
    if given.is_string:
        codes, texts = pd.factorize(np.array(texts_of(data, given), object)[rows])
    else:
        codes, distinct = pd.factorize(data.get_column(given)[rows].astype(float))
        texts = [value_text(given, value) for value in distinct]
    is_known = np.array([*(not _is_gap(text, own, is_mark) for text in texts), False])
    if not is_known.any():
        return None
    known, renumbered = is_known[codes], np.cumsum(is_known) - 1
    is_raw = is_same or own.compute_value is None or text_source(own) is not None
    kept = [text for text, keeps in zip(texts, is_known, strict=False) if keeps]
    return Strangers(rows[known], renumbered[codes[known]], kept, own.is_discrete and is_raw)


def _is_gap(text: str, variable: Variable, is_mark: bool) -> bool:
    """Whether the text means what a missing cell does. Among categories, "n/a" is one more."""
    if is_mark:
        return marks.spelling(text) in marks.BLANKS
    if variable.is_discrete and marks.answer_words(variable.values) is None:
        return text.strip() in ("", "?")
    return marks.spelling(text) in marks.BLANKS | marks.GAPS
