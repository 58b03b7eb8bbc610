"""A context as a table, with what the table that it came from says about each object."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp
from Orange.data import DiscreteVariable, Domain, StringVariable, Table, Variable
from Orange.data.util import get_unique_names

from ..core.context import Context
from ..scaling.fitted import table_matrix
from ..tables.columns import marks_in_text, name_column
from ..tables.results import unique_names


def other_columns(data: Table) -> list[Variable]:
    """The classes and metas, but for the names of the objects and for columns of marks."""
    used = [name_column(data), *marks_in_text(data)]
    return [other for other in (*data.domain.class_vars, *data.domain.metas) if other not in used]


def context_table(
    objects: Sequence[str],
    attributes: Sequence[str],
    context: Context,
    source: Table | None,
    rows: np.ndarray,
) -> Table:
    """`rows` holds each object's row in `source`; a negative one has no class and no metas."""
    sparse = source is not None and sp.issparse(source.X)
    others = [] if source is None else other_columns(source)
    class_vars = () if source is None else source.domain.class_vars
    metas, taken = others[len(class_vars) :], [other.name for other in others]
    names = unique_names(attributes, taken)
    named_by = None if source is None else name_column(source)
    title = get_unique_names([*names, *taken], "Object" if named_by is None else named_by.name)
    domain = Domain(
        [DiscreteVariable(name, ("0", "1"), sparse=sparse) for name in names],
        class_vars,
        [StringVariable(title), *metas],
    )
    cells = np.empty((len(objects), 1 + len(others)), object)
    cells[:, 0], known = objects, rows >= 0
    for column, other in enumerate(others, 1):
        assert source is not None
        cells[:, column] = other.Unknown
        cells[known, column] = source.get_column(other)[rows[known]]
    classes = np.s_[1 : 1 + len(class_vars)]
    matrix = table_matrix(context, sparse).astype(float)
    table = Table.from_numpy(
        domain, matrix, cells[:, classes].astype(float), np.delete(cells, classes, axis=1)
    )
    table.name = "Context" if source is None else source.name
    if source is not None:
        with table.unlocked():
            table.ids[known] = source.ids[rows[known]]
            if source.has_weights():
                table.set_weights(np.append(source.W, 1)[rows])
    return table
