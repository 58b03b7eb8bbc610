"""Impute missing values by matrix factorization."""

import warnings
from collections.abc import Sequence
from functools import cached_property
from numbers import Integral, Real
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
from Orange.preprocess import Preprocess

from ._blas import one_blas_thread
from ._columns import Kind, column_kinds
from ._derived import SharedColumn, SharedTransform, with_features
from .core.cell_coding import Feature
from .core.completion import Completion, Settings, fit_completion
from .core.completion_errors import Assessment, assess, held_out_cells
from .core.completion_search import choose_settings, rows_to_search
from .core.limits import LimitError
from .core.progress import Callback, stage
from .scaling import unique_names

__all__ = ["MFImputer"]

MAX_CELLS = 10**8  # a few dense copies of the features are held, each of 8 bytes a cell
RANGES: dict[str, tuple[float, float]] = {
    "n_factors": (1, 100),
    "groups": (1, 64),
    "learning_rate": (1e-30, 100.0),
    "regularization": (0.0, 100_000.0),
    "passes": (1, 10_000),
    "seed": (0, 2**32 - 1),
}
METHOD_SETTINGS = {
    "posterior": ("n_factors", "groups", "regularization", "passes"),
    "paper": ("n_factors", "learning_rate", "regularization", "passes"),
}
_DAY = 86_400.0


class MFImputer(Preprocess):
    """Fill the gaps in a table's features from a factorization of its known cells.

    method
        "posterior" factorizes indicators of categories and standardised numbers, and estimates a
        row by its posterior mean. "paper" runs stochastic gradient descent on the raw values, as
        in Pisková, Pero, Horváth and Krajči, CLA 2012.
    n_factors, regularization, passes
        The regularization is the paper's λ, or for "posterior" a number of made-up rows in which
        the columns are unrelated.
    groups
        For "posterior": groups of similar rows, each with its own prior on the row factors.
    learning_rate
        For "paper". One that diverges is lowered, with a warning.
    search
        Choose the settings that are None by 3-fold cross-validation over the known cells.
        If false, they take fixed values, and "posterior" stops early on hidden cells.

    Known cells are kept, and classes, metas and weights are never read. New rows are completed
    from the fitted column factors, each on its own.

    >>> MFImputer()(Table("heart_disease")).has_missing_attribute()
    False
    """

    def __init__(
        self,
        method: str = "posterior",
        *,
        n_factors: int | None = None,
        groups: int | None = None,
        learning_rate: float | None = None,
        regularization: float | None = None,
        passes: int | None = None,
        search: bool = True,
        seed: int = 0,
    ) -> None:
        self.method = method
        self.n_factors = n_factors
        self.groups = groups
        self.learning_rate = learning_rate
        self.regularization = regularization
        self.passes = passes
        self.search = search
        self.seed = seed
        self._given()  # refuse a bad setting now, not in a fold

    def __call__(self, data: Table, callback: Callback | None = None) -> Table:
        model = self.fit(data, stage(callback, 0, 0.9))
        for message in model.warnings:
            warnings.warn(message, stacklevel=2)
        return model(data, stage(callback, 0.9))

    @one_blas_thread()
    def fit(
        self, data: Table, callback: Callback | None = None, *, assessed: bool = False
    ) -> "MFModel":
        """If `assessed`, fit a second time without a tenth of the cells, to measure the errors."""
        given = self._given()
        matrix = _dense(data.X)
        is_mark = np.array([kind is Kind.MARK for kind in column_kinds(data)], bool)
        if is_mark.any():
            matrix = np.where(is_mark, np.nan, matrix)
        features = [
            Feature(np.empty(0)) if mark else _feature(variable)
            for variable, mark in zip(data.domain.attributes, is_mark, strict=True)
        ]
        known = np.isfinite(matrix)
        held_out = held_out_cells(known, self.seed)
        rows = rows_to_search(known, self.seed)
        sample = np.where(held_out[rows], np.nan, matrix[rows])
        searched = 0.6 * len(rows) / max(len(data), 1) + 0.1 if self.search else 0.1
        fitted = (searched + 1) / 2 if assessed else 1.0
        chosen = choose_settings(sample, features, given, self.search, stage(callback, 0, searched))
        completion, used = fit_completion(
            matrix, features, chosen, stage(callback, searched, fitted)
        )
        gaps = np.isnan(matrix).sum(0) * ~is_mark
        model = MFModel(data.domain.attributes, is_mark, gaps, completion, used)
        if self.learning_rate not in (None, used.learning_rate):
            model.warnings.append(
                f"A learning rate of {self.learning_rate:g} diverges. "
                f"It was lowered to {used.learning_rate:.3g}."
            )
        if assessed:
            model.assessment = assess(matrix, features, held_out, used, stage(callback, fitted))
        return model

    def _given(self) -> dict[str, Any]:
        if self.method not in METHOD_SETTINGS:
            raise ValueError(f'method must be "posterior" or "paper", not {self.method!r}.')
        given: dict[str, Any] = {"method": self.method}
        for name, (low, high) in RANGES.items():
            value, is_whole = getattr(self, name), isinstance(low, int)
            if value is None and name != "seed":
                continue
            if name not in (*METHOD_SETTINGS[self.method], "seed"):
                raise ValueError(f'{name} is not a setting of method="{self.method}".')
            is_number = isinstance(value, Integral if is_whole else Real)
            if not (is_number and low <= value <= high):
                kind = "a whole number" if is_whole else "a number"
                raise ValueError(f"{name} must be {kind} from {low:,} to {high:,}, not {value!r}.")
            given[name] = type(low)(value)
        return given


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
            listed = ", ".join(empty[:5]) + (f" and {len(empty) - 5:,} more" if empty[5:] else "")
            self.warnings.append(f"Columns with no known value stay empty: {listed}.")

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


def _feature(variable: Variable) -> Feature:
    if not variable.is_discrete:
        return Feature(steps=(_DAY, 1.0) if variable.is_time else (1.0,))
    if all(value.isdecimal() for value in variable.values):  # marks of 1, 2 and 3, say
        return Feature(np.array([float(value) for value in variable.values]))
    return Feature(np.arange(len(variable.values), dtype=float))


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
