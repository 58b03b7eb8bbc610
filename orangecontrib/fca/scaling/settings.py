"""Conceptual scaling: from a table with any features to a formal context."""

import warnings
from collections.abc import Mapping

import numpy as np
from Orange.data import Table
from Orange.preprocess import Preprocess

from ..core.progress import Callback, stage
from ..tables.columns import Kind, column_kinds, stored_cells
from .fitted import FittedScaling
from .scales import Scale, fit_scale


class Scaling(Preprocess):
    """Turn a table's features into Boolean attributes. Classes and metas are carried along.

    negations
        Give each Boolean column an attribute for its absence too.
    scales
        A `Scale`, or just its kind, for each named column.
    categorical, numeric
        The scale of the other columns of that type, unless they are Boolean.

    A missing cell, or a category that the training rows lack, has no attribute `column=value`.

    >>> len(Scaling()(Table("zoo")).domain.attributes)
    21
    """

    def __init__(
        self,
        negations: bool = False,
        *,
        scales: Mapping[str, Scale | str] | None = None,
        categorical: Scale | str = "nominal",
        numeric: Scale | str = "intervals",
    ) -> None:
        self.negations = negations
        self.scales = {name: _as_scale(scale) for name, scale in (scales or {}).items()} or None
        self.categorical = categorical
        self.numeric = numeric
        _as_scale(categorical), _as_scale(numeric)  # refuse a misspelt kind now, not in a fold

    def __call__(self, data: Table) -> Table:
        return self._fit(data).table(data)

    def _fit(self, data: Table, callback: Callback | None = None) -> "FittedScaling":
        features, named = data.domain.attributes, self.scales or {}
        if strays := [name for name in named if name not in data.domain]:
            warnings.warn(f"The data has no column to scale named {strays}.", stacklevel=3)
        defaults = {
            Kind.CATEGORICAL: _as_scale(self.categorical),
            Kind.NUMERIC: _as_scale(self.numeric),
        }
        report, fitted = stage(callback), []
        for variable, kind, (rows, values) in zip(
            features, column_kinds(data), stored_cells(data.X), strict=True
        ):
            scale = named.get(variable.name) or defaults.get(kind) or Scale("boolean")
            if rows is not None and scale.kind not in ("boolean", "omit"):
                values = np.bincount(rows, values, len(data))
            fitted.append(fit_scale(scale, variable, kind, values, data, self.negations))
            report(len(fitted) / len(features))
        return FittedScaling(data, fitted)


def _as_scale(scale: Scale | str) -> Scale:
    return scale if isinstance(scale, Scale) else Scale(scale)


def fit_scaling(
    scaling: Scaling | None, data: Table, callback: Callback | None = None
) -> FittedScaling:
    """Fit `scaling`, or the default one, to `data`."""
    if scaling is not None and not isinstance(scaling, Scaling):
        raise TypeError(f"scaling must be a Scaling or None, not {type(scaling).__name__}.")
    return (scaling or Scaling())._fit(data, callback)
