"""Between Orange's tables and what a context file holds: two lists of names and the crosses."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from Orange.data import DiscreteVariable, Domain, StringVariable, Table
from Orange.data.util import get_unique_names, get_unique_names_duplicates

from ..core.limits import Refusal
from ..tables.columns import Kind, column_kinds, name_column, object_names, stored_cells, true_codes
from ..tables.tidy import tidied

MAX_DENSE_CELLS = 10**7  # a larger context that lists only its crosses is read as sparse


class NotWritable(OSError, Refusal):
    """The table does not fit the format. Save Data shows the message of an OSError only."""


def context_table(
    filename: str, objects: Sequence[str], attributes: Sequence[str], crosses: Any
) -> Table:
    given = [name or str(number) for number, name in enumerate(attributes, 1)]
    names = get_unique_names_duplicates(given)
    if names != given:
        repeated = next(old for old, new in zip(given, names, strict=True) if old != new)
        warnings.warn(f"Attributes that share a name, as '{repeated}', are numbered.", stacklevel=2)
    domain = Domain(
        [DiscreteVariable(name, ("0", "1"), sparse=sp.issparse(crosses)) for name in names],
        metas=[StringVariable(get_unique_names(names, "Object"))],
    )
    metas = np.array(objects, object).reshape(-1, 1)
    table = Table.from_numpy(domain, crosses.astype(float), metas=metas)
    table.name = Path(filename).stem
    return table


def crosses_of(intents: Sequence[Sequence[int]], n_attributes: int) -> Any:
    """The matrix whose rows have the listed columns."""
    starts = np.cumsum([0, *map(len, intents)])
    columns = np.fromiter((column for intent in intents for column in intent), int, starts[-1])
    shape = len(intents), n_attributes
    matrix = sp.csr_matrix((np.ones(len(columns), bool), columns, starts), shape)
    matrix.sum_duplicates()
    return matrix if shape[0] * shape[1] > MAX_DENSE_CELLS else matrix.toarray()


def context_of(data: Table) -> tuple[list[str], list[str], list[np.ndarray]]:
    """The names of the objects and of the attributes, and each object's attributes."""
    data = tidied(data)
    features, extents = data.domain.attributes, [np.empty(0, int)]
    for variable, kind, (rows, values) in zip(
        features, column_kinds(data), stored_cells(data.X), strict=True
    ):
        if kind not in (Kind.BOOLEAN, Kind.MARK):
            raise _needs_scaling(f"Column '{variable.name}' is not Boolean")
        if kind is Kind.BOOLEAN and np.isnan(values).any():
            raise _needs_scaling(f"Column '{variable.name}' has missing cells")
        if rows is not None:
            values = np.bincount(rows, values, len(data))
        true = true_codes(variable) if variable.is_discrete else [1]
        extents.append(np.flatnonzero(np.isin(values, true)))
    others = [*data.domain.class_vars, *data.domain.metas]
    if left_out := [other.name for other in others if other is not name_column(data)]:
        warnings.warn(
            f"A context file holds only features and object names. Not written: {left_out}.",
            stacklevel=2,
        )
    objects = np.concatenate(extents)
    starts = np.cumsum([len(extent) for extent in extents])
    shape = len(data), len(features)
    matrix = sp.csc_matrix((np.ones(len(objects), bool), objects, starts), shape).tocsr()
    intents = np.split(matrix.indices, matrix.indptr[1:])[:-1]
    return object_names(data), [variable.name for variable in features], intents


def _needs_scaling(cause: str) -> NotWritable:
    return NotWritable(
        f"{cause}, and a context file holds only yes and no. "
        "Pass the table through Conceptual Scaling first."
    )
