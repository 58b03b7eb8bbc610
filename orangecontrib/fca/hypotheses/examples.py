"""A table as the examples that the searches for hypotheses take."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp
from Orange.data import Table, Variable

from ..core.intervals.identifiers import identifiers, without
from ..core.intervals.patterns import IntervalPatterns
from ..core.intervals.rules import Examples
from ..core.limits import LimitError, Refusal
from .row_numbers import is_numeric_id

_MAX_CELLS = 20_000_000


def examples_of(data: Table) -> Examples:
    features = data.domain.attributes
    if not len(data):
        raise Refusal("The data has no rows with a known class.")
    if not features:
        raise Refusal("The data has no features to learn from.")
    if len(data) * len(features) > _MAX_CELLS:
        raise LimitError(f"The data has more than {_MAX_CELLS:,} cells. Use fewer rows or columns.")
    return Examples(
        IntervalPatterns(_dense_columns(data.X), [feature.is_discrete for feature in features]),
        row_labels(data).astype(np.int64),
        row_weights(data),
        len(data.domain.class_var.values),
        np.array([feature.is_time for feature in features]),
    )


def without_identifiers(
    examples: Examples, features: Sequence[Variable]
) -> tuple[Examples, tuple[str, ...]]:
    """The examples with the columns that only name the rows blanked, and those columns' names."""
    numeric = np.flatnonzero(list(map(is_numeric_id, features, examples.patterns.values.T)))
    left_out = sorted(identifiers(examples) + numeric.tolist())
    return without(examples, left_out), tuple(features[index].name for index in left_out)


def _dense_columns(matrix: Any) -> np.ndarray:
    return np.asfortranarray(matrix.toarray() if sp.issparse(matrix) else matrix, float)


def row_labels(data: Table) -> np.ndarray:
    return _dense_columns(data.Y).ravel()


def row_weights(data: Table) -> np.ndarray:
    if not data.has_weights():
        return np.ones(len(data))
    weights = np.array(data.W, float).ravel()
    return weights / min(weights.mean(), 1)
