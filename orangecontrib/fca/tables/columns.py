"""What a table's columns hold, as scaling, imputation and the file writers all see it."""

from collections.abc import Iterator
from enum import Enum
from typing import Any

import numpy as np
import scipy.sparse as sp
from Orange.data import Table, Variable

MARKS = ("x", "×", "✓")
TRUE_WORDS = frozenset({"1", "true", *MARKS})
_BOOLEAN_VOCABULARIES = ({"0", "1"}, {"false", "true"})


class Kind(Enum):
    BOOLEAN = "Boolean"
    MARK = "mark"  # Boolean too, but an empty cell is "no" and not a gap
    CATEGORICAL = "categorical"
    NUMERIC = "numeric"


def spelling(value: str) -> str:
    """One spelling for " True" and "true", and for "1.00" and "1"."""
    try:
        return {0.0: "0", 1.0: "1"}[float(value)]
    except (ValueError, KeyError):
        return value.strip().casefold()


def true_codes(variable: Variable) -> list[int]:
    """The codes of the values that mean "yes" in a categorical Boolean or mark column."""
    return [code for code, value in enumerate(variable.values) if spelling(value) in TRUE_WORDS]


def stored_cells(matrix: Any) -> Iterator[tuple[np.ndarray | None, np.ndarray]]:
    """For each column, its rows and their values. Other rows hold zero; None stands for all."""
    if sp.issparse(matrix):
        matrix = matrix.tocsr().tocsc()
        for start, end in zip(matrix.indptr[:-1], matrix.indptr[1:], strict=True):
            yield matrix.indices[start:end], matrix.data[start:end].astype(float, copy=False)
    else:
        for column in matrix.T:
            yield None, np.ascontiguousarray(column, float)


def column_kinds(data: Table) -> list[Kind]:
    """The kind of each feature."""
    kinds = [
        _kind(variable, values, has_zeros=len(values) < len(data))
        for variable, (_, values) in zip(data.domain.attributes, stored_cells(data.X), strict=True)
    ]
    # An empty column is an attribute that nobody has in a cross table, and unknown elsewhere.
    empty = Kind.MARK if Kind.MARK in kinds else Kind.BOOLEAN
    return [kind or empty for kind in kinds]


def _kind(variable: Variable, values: np.ndarray, has_zeros: bool) -> Kind | None:
    if variable.is_discrete:
        words = {spelling(value) for value in variable.values}
        if not words:
            return None
        if words <= {*MARKS, ""}:
            return Kind.MARK
        is_boolean = any(words <= vocabulary for vocabulary in _BOOLEAN_VOCABULARIES)
        return Kind.BOOLEAN if is_boolean else Kind.CATEGORICAL
    known = values[~np.isnan(values)]
    if not len(known) and not has_zeros:
        return None
    is_boolean = not variable.is_time and bool(np.all((known == 0) | (known == 1)))
    return Kind.BOOLEAN if is_boolean else Kind.NUMERIC


def name_column(data: Table) -> Variable | None:
    """The meta that names the objects: the first string one."""
    return next((meta for meta in data.domain.metas if meta.is_string), None)


def object_names(data: Table) -> list[str]:
    """Each row's name, or its number from 1 where it has none."""
    meta = name_column(data)
    names = [""] * len(data) if meta is None else data.get_column(meta)
    return [
        name if isinstance(name, str) and name else str(row) for row, name in enumerate(names, 1)
    ]
