"""A scale fitted to each column: from rows to a packed context, or to a Boolean table."""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import scipy.sparse as sp
from Orange.data import Table, Variable

from ..core import bitset
from ..core.context import Context
from ..core.limits import LimitError
from ..core.progress import Callback, stage
from ..tables.columns import stored_cells
from ..tables.derived import SharedTransform, boolean_variables, with_features
from ..tables.results import unique_names
from .scales import ColumnScale

MAX_CELLS = 4 * 10**9  # of a packed context: 1 GB, held by rows and by columns
MAX_DENSE_CELLS = 125 * 10**6  # 1 GB of floats; a larger Boolean table is made sparse


class FittedScaling(SharedTransform):
    """A scale for each feature of the training table."""

    def __init__(self, data: Table, scales: Sequence[ColumnScale]) -> None:
        content = [part for scale in scales for part in (scale.names, scale.cuts, scale.table)]
        super().__init__(data.domain.attributes, *content)
        self.scales = tuple(scales)
        self.sparse = sp.issparse(data.X)
        carried = [variable.name for variable in (*data.domain.class_vars, *data.domain.metas)]
        names = [name for scale in scales for name in scale.names]
        self.attribute_names = unique_names(names, carried)

    @property
    def reads_class(self) -> bool:
        return any(scale.reads_class for scale in self.scales)

    @cached_property
    def variables(self) -> list[Variable]:
        return boolean_variables(self, self.attribute_names, self.sparse)

    def context(self, data: Table, callback: Callback | None = None) -> Context:
        return self.context_of_features(self.features_of(data), callback)

    def context_of_features(self, features: Any, callback: Callback | None = None) -> Context:
        """Scale and pack a column at a time, so that a sparse matrix is never dense."""
        n_objects, n_attributes = features.shape[0], len(self.attribute_names)
        if n_objects * n_attributes > MAX_CELLS:
            raise LimitError(
                f"{n_objects:,} rows by {n_attributes:,} attributes is more than {MAX_CELLS:,} "
                "cells. Sample the rows or leave columns out."
            )
        columns = np.empty((n_attributes, bitset.word_count(n_objects)), np.uint64)
        report, start = stage(callback), 0
        for scale, (rows, values) in zip(self.scales, stored_cells(features), strict=True):
            block = stored = scale.attributes_of(values)
            if rows is not None:
                block = np.empty((len(stored), n_objects), bool)
                block[:] = scale.attributes_of(np.zeros(1))
                block[:, rows] = stored
            columns[start : start + len(block)] = bitset.pack(block)
            start += len(block)
            report(start / max(n_attributes, 1))
        return Context(columns, n_objects)

    def compute(self, features: Any) -> np.ndarray:
        return self.context_of_features(features).to_array()

    def table(self, data: Table, context: Context | None = None) -> Table:
        """The table of Boolean attributes. Pass the `context` of `data` if it is at hand."""
        matrix = table_matrix(context or self.context(data), self.sparse)
        return with_features(data, self.variables, matrix)

    def count_gaps(self, data: Table) -> int:
        """The number of missing cells, which have none of their column's attributes."""
        return self.count_gaps_of_features(self.features_of(data))

    def count_gaps_of_features(self, features: Any) -> int:
        columns = zip(self.scales, stored_cells(features), strict=True)
        return sum(int(np.isnan(values).sum()) for scale, (_, values) in columns if scale.has_gaps)

    def describe(self, intent: np.ndarray) -> list[str]:
        """The names of the attributes in a Boolean row."""
        return list(compress(self.attribute_names, intent.tolist()))


def table_matrix(context: Context, sparse: bool) -> Any:
    """A context as the X of a table."""
    too_large = context.n_objects * context.n_attributes > MAX_DENSE_CELLS
    return context.to_sparse() if sparse or too_large else context.to_array()
