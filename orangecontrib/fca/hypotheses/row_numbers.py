"""Numeric columns that number the rows. In a table sorted by class, they give the class away."""

import re

import numpy as np
from Orange.data import Variable

_FEWEST_ROWS = 10
_NAME = re.compile(r"(?i:(^|[\W_])id($|[\W_])|^(index|row|no\.?|nr\.?|#|unnamed: 0)$)|[a-z]I[dD]$")


def is_numeric_id(variable: Variable, column: np.ndarray) -> bool:
    """Distinct whole numbers under a name such as "id". Without it, they might be years."""
    return bool(_NAME.search(variable.name)) and _are_distinct_and_whole(variable, column)


def looks_like_row_numbers(variable: Variable, column: np.ndarray) -> bool:
    """Distinct whole numbers, with few left out between them."""
    return _are_distinct_and_whole(variable, column) and bool(np.ptp(column) < 1.5 * len(column))


def _are_distinct_and_whole(variable: Variable, column: np.ndarray) -> bool:
    if variable.is_discrete or variable.is_time or len(column) < _FEWEST_ROWS:
        return False
    return bool(np.all(column == np.floor(column))) and len(np.unique(column)) == len(column)
