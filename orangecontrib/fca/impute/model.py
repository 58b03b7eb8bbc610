"""A fitted imputer: its completed tables, its marks and its factors."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
    Variable,
)

from ..core.completion.errors import Assessment
from ..core.completion.fitting import Completion, Settings
from ..core.limits import LimitError
from ..core.progress import Callback
from ..tables.derived import SharedColumn, SharedTransform, with_features
from ..tables.results import unique_names
from ..tables.text import joined

MAX_CELLS = 10**8  # a few dense copies of the features are held, each of 8 bytes a cell
METHOD_SETTINGS = {
    "posterior": ("n_factors", "groups", "regularization", "passes"),
    "paper": ("n_factors", "learning_rate", "regularization", "passes"),
}


class MFModel:
    """A fitted `MFImputer`. Call it to complete a table.

    settings
        The values that were used, by the names of `MFImputer`'s options.
    gaps, n_filled
        The number of gaps in each feature of the training table, and how many of all are filled.
    mark_columns
        The names of the columns in which an empty cell means "no". They are left alone.
    warnings
        Messages on columns that stay empty, and on a learning rate that was lowered.
    assessment
        An `Assessment`, if `fit` was asked for one.
    """

    def __init__(
        self,
        features: Sequence[Variable],
        is_mark: np.ndarray,
        gaps: np.ndarray,
        completion: Completion,
        settings: Settings,
    ) -> None:
        self._transform = _Completing(features, completion)
        self._is_filled = np.array(
            [
                column.width > 0 or not np.isnan(column.fallback)
                for column in completion.coding.columns
            ],
            bool,
        )
        names = np.array([feature.name for feature in features], object)
        self.settings = {name: getattr(settings, name) for name in METHOD_SETTINGS[settings.method]}
        self.gaps, self.n_filled = gaps, int(gaps[self._is_filled].sum())
        self.mark_columns: list[str] = names[is_mark].tolist()
        self.warnings: list[str] = []
        self.assessment: Assessment | None = None
        if empty := names[~self._is_filled & ~is_mark].tolist():
            self.warnings.append(f"Columns with no known value stay empty: {joined(empty)}.")

    def __call__(
        self, data: Table, callback: Callback | None = None, *, mark_imputed: bool = False
    ) -> Table:
        """`mark_imputed` adds a meta for each column that had gaps, to say which were filled."""
        features = self._transform.checked_features_of(data)
        matrix = _dense(features)
        completed = self._transform.completion.complete(matrix, callback)
        stored = sp.csr_matrix(completed) if sp.issparse(features) else completed
        table = with_features(data, self._variables, stored)
        return _with_marks(table, np.isnan(matrix) & self._is_filled) if mark_imputed else table

    def row_factors(self, data: Table, callback: Callback | None = None) -> Table:
        """W: the factors of each row, with its classes and metas."""
        factors = self._transform.completion.row_factors(
            _dense(self._transform.checked_features_of(data)), callback
        )
        taken = [variable.name for variable in (*data.domain.class_vars, *data.domain.metas)]
        table = with_features(data, _factor_variables(factors.shape[1], taken), factors)
        table.name = "Row Factors"
        return table

    def column_factors(self) -> Table:
        """H: the factors and the bias of each numeric feature, and of each indicator."""
        coding, model = self._transform.completion.coding, self._transform.completion.model
        names = []
        for feature, column in zip(self._transform.source.attributes, coding.columns, strict=True):
            if column.width > 1 and column.codes is not None:
                names += [
                    (f"{feature.name}={feature.values[c]}", feature.name) for c in column.codes
                ]
            elif column.width:
                names.append((feature.name, feature.name))
        factors, bias = (
            (model.column_factors, model.bias) if model else (np.empty((0, 0)), np.empty(0))
        )
        metas = [StringVariable("Column"), StringVariable("Feature"), ContinuousVariable("Bias")]
        rows = [(*name, value) for name, value in zip(names, bias, strict=True)]
        domain = Domain(_factor_variables(factors.shape[1], []), None, metas)
        table = Table.from_numpy(
            domain, factors.copy(), metas=np.array(rows, object).reshape(-1, 3)
        )
        table.name = "Column Factors"
        return table

    @cached_property
    def _variables(self) -> list[Variable]:
        return [
            feature.copy(SharedColumn(self._transform, index, feature)) if is_filled else feature
            for index, (feature, is_filled) in enumerate(
                zip(self._transform.source.attributes, self._is_filled, strict=True)
            )
        ]


class _Completing(SharedTransform):
    def __init__(self, features: Sequence[Variable], completion: Completion) -> None:
        parts = (*completion.coding.columns, *([completion.model] if completion.model else []))
        super().__init__(features, *(field for part in parts for field in vars(part).values()))
        self.completion = completion

    def compute(self, features: Any) -> np.ndarray:
        return self.completion.complete(_dense(features))


def _dense(features: Any) -> np.ndarray:
    n_rows, n_features = features.shape
    if n_rows * n_features > MAX_CELLS:
        raise LimitError(
            f"{n_rows:,} rows by {n_features:,} features is more than {MAX_CELLS:,} cells. "
            "Sample the rows or leave columns out."
        )
    return np.asarray(features.toarray() if sp.issparse(features) else features, float)


def _factor_variables(count: int, taken: Sequence[str]) -> list[Variable]:
    names = [f"Factor {number}" for number in range(1, count + 1)]
    return [ContinuousVariable(name) for name in unique_names(names, taken)]


def _with_marks(table: Table, imputed: np.ndarray) -> Table:
    domain, columns = table.domain, np.flatnonzero(imputed.any(0))
    names = [f"{domain.attributes[column].name} imputed" for column in columns]
    taken = [variable.name for variable in (*domain.variables, *domain.metas)]
    marks = [DiscreteVariable(name, ("No", "Yes")) for name in unique_names(names, taken)]
    flags = imputed[:, columns].astype(float)
    with table.unlocked_reference():
        table.domain = Domain(domain.attributes, domain.class_vars, (*domain.metas, *marks))
        if sp.issparse(table.metas):
            table.metas = sp.hstack([table.metas, sp.csr_matrix(flags)], "csr")
        else:
            table.metas = np.hstack([table.metas, flags])
    return table
