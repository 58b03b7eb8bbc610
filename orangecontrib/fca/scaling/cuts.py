"""Cut points of a numeric column, placed and written so that a name states its rows exactly."""

from collections.abc import Iterator
from decimal import Decimal
from math import ceil, floor

import numpy as np
from Orange.data import ContinuousVariable, Domain, Table, Variable
from Orange.preprocess.discretize import Discretization, EntropyMDL, EqualFreq

from ..core.limits import Refusal
from ..tables.text import number_text

_RANK = ContinuousVariable("rank", number_of_decimals=1)
_SECONDS_IN = (86_400, 3_600, 60, 1)


def equal_width(distinct: np.ndarray, n_intervals: int) -> np.ndarray:
    low, high = distinct[0], distinct[-1]
    with np.errstate(over="ignore"):
        cuts = low + np.arange(1, n_intervals) * ((high - low) / n_intervals)
    if np.isfinite(cuts).all():
        return cuts
    return 4 * equal_width(distinct / 4, n_intervals)


def equal_frequency(distinct: np.ndarray, counts: np.ndarray, n_intervals: int) -> np.ndarray:
    ranks = np.arange(len(distinct), dtype=float)[:, None]
    column = Table.from_numpy(Domain([_RANK]), ranks, W=counts.astype(float))
    return _between(distinct, EqualFreq(n_intervals), column)


def by_entropy(values: np.ndarray, data: Table) -> np.ndarray:
    """`values` holds a cell for each row of `data`, whose class decides."""
    if not data.domain.has_discrete_class:
        raise Refusal("Cut points by entropy need one categorical class.")
    class_var = data.domain.class_var
    classes = data.get_column(class_var)
    rows = np.isfinite(values) & ~np.isnan(classes)
    if not rows.any():
        return np.empty(0)
    distinct, ranks = np.unique(values[rows], return_inverse=True)
    column = Table.from_numpy(Domain([_RANK], class_var), ranks[:, None] * 1.0, classes[rows])
    return _between(distinct, EntropyMDL(), column)


def _between(distinct: np.ndarray, discretizer: Discretization, ranks: Table) -> np.ndarray:
    """Discretize the ranks, because Orange rounds the cuts between close values."""
    points = np.array(discretizer(ranks, _RANK).compute_value.points, float)
    low, high = distinct[np.floor(points).astype(int)], distinct[np.ceil(points).astype(int)]
    middle = low / 2 + high / 2
    return np.where(middle > low, middle, high)


def readable(cut: float, distinct: np.ndarray, variable: Variable, kind: str) -> float:
    """Round a cut as far as the training values allow, so that its name is short."""
    sides: tuple[str, ...] = ("left",)
    if variable.is_time:  # a whole day is often a value too, which "≤" would take in
        sides = {"ordinal-descending": ("right",), "interordinal": ("left", "right")}.get(
            kind, sides
        )
    for rounded in _roundings(float(cut), variable):
        if all(
            distinct.searchsorted(rounded, side) == distinct.searchsorted(cut, side)  # type: ignore[call-overload]
            for side in sides
        ):
            return rounded
    return cut


def _roundings(cut: float, variable: Variable) -> Iterator[float]:
    if variable.is_time:
        offset = variable.timezone.utcoffset(None)
        shift = offset.total_seconds() if offset else 0
        for unit in _SECONDS_IN:
            units = (cut + shift) / unit
            yield from (whole(units) * float(unit) - shift for whole in (round, ceil, floor))
    yield from (float(f"{cut:.{digits}g}") for digits in range(4, 17))


def cut_text(variable: Variable, cut: float) -> str:
    """As `number_text`, but a moment keeps the digits that are finer than a microsecond."""
    if variable.is_time and round(cut, 6) != cut:
        second = floor(cut)
        if (text := number_text(variable, second + 0.5)).endswith(".500000"):
            return text.removesuffix(".500000") + f"{Decimal(repr(cut)) - second:f}"[1:]
    return number_text(variable, cut)
