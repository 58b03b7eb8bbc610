"""Conceptual scales: how one column becomes Boolean attributes (Ganter and Wille, 1999)."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from math import isfinite

import numpy as np
from Orange.data import ContinuousVariable, Domain, Table, Variable
from Orange.preprocess.discretize import EntropyMDL, EqualFreq, EqualWidth

from ..core.limits import LimitError, Refusal
from ..tables.columns import TRUE_WORDS, Kind, spelling
from ..tables.text import number_text

KINDS = (
    "boolean", "nominal", "ordinal", "ordinal-descending", "interordinal", "dichotomic",
    "intervals", "omit",
)  # fmt: skip
DISCRETIZERS = ("equal-frequency", "equal-width", "entropy", "values")
MAX_VALUES = 1_000  # of one column; its scale is a dense table of values by attributes

Attributes = list[tuple[str, np.ndarray]]  # each one's name, and the bins in which it holds


@dataclass(frozen=True)
class Scale:
    """How to scale a column.

    kind
        "boolean": one attribute, for a Boolean column. "nominal": `= v` for each value.
        "ordinal": `≥ v`. "ordinal-descending": `≤ v`. "interordinal": both. "dichotomic": each
        value and its negation, or both sides of each cut. "intervals": the ranges between the
        cuts of a numeric column. "omit": no attribute.
    cuts
        Cut points of a numeric column. If None, `discretizer` finds them in the training rows.
    discretizer
        Orange's "equal-frequency", "equal-width" or "entropy" (which reads the class), or
        "values" for a cut at each value that occurs.
    n_intervals
        For equal frequency and equal width.
    """

    kind: str
    cuts: Sequence[float] | None = None
    _: KW_ONLY
    discretizer: str = "equal-frequency"
    n_intervals: int = 3

    def __post_init__(self) -> None:
        for name, value, choices in (
            ("scale", self.kind, KINDS),
            ("discretizer", self.discretizer, DISCRETIZERS),
        ):
            if value not in choices:
                raise Refusal(f"Unknown {name} {value!r}. Choose from {', '.join(choices)}.")
        if not 2 <= self.n_intervals <= MAX_VALUES:
            raise Refusal(f"n_intervals must be from 2 to {MAX_VALUES:,}.")
        if self.cuts is not None:
            cuts = tuple(sorted({float(cut) for cut in self.cuts}))
            if not cuts or not all(map(isfinite, cuts)):
                raise Refusal("Cut points must be one or more finite numbers.")
            object.__setattr__(self, "cuts", cuts)


@dataclass(frozen=True, eq=False)
class ColumnScale:
    """A scale fitted to a column: a cell falls in a bin, and `table` gives the bin's attributes.

    A categorical column has a bin for each value. A numeric one has a bin for each cut (the odd
    ones) and for each open range around them. The last bin is for missing cells.
    """

    names: tuple[str, ...]
    cuts: np.ndarray | None
    table: np.ndarray  # attributes by bins
    has_gaps: bool = True  # whether an empty cell is unknown, as opposed to "no"
    reads_class: bool = False

    def attributes_of(self, values: np.ndarray) -> np.ndarray:
        """A Boolean array of attributes by cells."""
        missing = self.table.shape[1] - 1
        if self.cuts is None:
            bins = np.where((values >= 0) & (values < missing), values, missing).astype(int)
        else:
            bins = np.searchsorted(self.cuts, values) + np.searchsorted(self.cuts, values, "right")
            bins[np.isnan(values)] = missing
        return self.table.take(bins, axis=1)


def fit_scale(
    scale: Scale, variable: Variable, kind: Kind, values: np.ndarray, data: Table, negations: bool
) -> ColumnScale:
    """Fit `scale` to a column of `data`. A Boolean scale does not look at `values`."""
    if scale.kind == "omit":
        return ColumnScale((), None, np.zeros((0, 1), bool), has_gaps=False)
    is_boolean = kind in (Kind.BOOLEAN, Kind.MARK)
    if scale.kind == "boolean" and not is_boolean:
        raise Refusal(f"Column '{variable.name}' is not Boolean. Give it another scale.")
    if scale.kind == "boolean" or (is_boolean and scale.kind == "dichotomic"):
        return _boolean_scale(variable, kind, negations or scale.kind == "dichotomic")
    if variable.is_discrete:
        if scale.kind == "intervals" or scale.cuts is not None:
            raise Refusal(
                f"Column '{variable.name}' is categorical, so it has no cut points. "
                "Give it another scale, or make it numeric."
            )
        codes = np.unique(values[~np.isnan(values)]).astype(int)
        _check_count(variable, len(codes))
        bins = np.arange(len(variable.values))
        labels = [variable.values[code] for code in codes]
        attributes = _by_value(scale.kind, _name(variable), labels, codes, bins)
        return replace(_column_scale(attributes, None, bins), has_gaps=kind is not Kind.MARK)
    return _numeric_scale(scale, variable, values, data)


def _boolean_scale(variable: Variable, kind: Kind, negations: bool) -> ColumnScale:
    if variable.is_discrete:
        cuts = None
        yes = np.array([spelling(value) in TRUE_WORDS for value in variable.values] + [False])
        no = np.append(~yes[:-1], kind is Kind.MARK)
    else:
        cuts = np.array([0.0, 1.0])
        yes, no = np.arange(6) == 3, np.arange(6) == 1
        no[-1] = kind is Kind.MARK
    attributes = {f"not {_name(variable)}": no} if negations else {}
    attributes[_name(variable)] = yes
    table = np.array(list(attributes.values()))
    return ColumnScale(tuple(attributes), cuts, table, has_gaps=kind is not Kind.MARK)


def _numeric_scale(
    scale: Scale, variable: Variable, values: np.ndarray, data: Table
) -> ColumnScale:
    distinct = np.unique(values[np.isfinite(values)])
    kind, reads_class = scale.kind, False
    if scale.cuts is not None:
        cuts = np.array(scale.cuts)
    elif kind == "nominal" or scale.discretizer == "values":
        cuts = distinct
    elif len(distinct) < 2:
        kind, cuts = "nominal", distinct
    else:
        cuts = _discretize(scale, variable, values, distinct, data)
        reads_class = scale.discretizer == "entropy"
    _check_count(variable, len(cuts))
    bins = np.arange(2 * len(cuts) + 1)
    at_cut = bins[1::2]
    name, labels = _name(variable), [number_text(variable, cut) for cut in cuts]
    below = [(f"{name} < {label}", bins < at) for label, at in zip(labels, at_cut, strict=True)]
    above = _by_value("ordinal", name, labels, at_cut, bins)
    if not len(cuts):
        attributes = [(f"{name} is known", bins >= 0)]
    elif kind == "intervals":
        between = [
            (f"{labels[index]} ≤ {below[index + 1][0]}", above[index][1] & below[index + 1][1])
            for index in range(len(cuts) - 1)
        ]
        attributes = [below[0], *between, above[-1]]
    elif kind == "dichotomic":
        attributes = [side for sides in zip(below, above, strict=True) for side in sides]
    else:
        attributes = _by_value(kind, name, labels, at_cut, bins)
    return _column_scale(attributes, cuts, bins, reads_class)


def _by_value(
    kind: str, name: str, labels: Sequence[str], value_bins: np.ndarray, bins: np.ndarray
) -> Attributes:
    equal, unequal = ("=", np.equal), ("≠", np.not_equal)
    at_least, at_most = (" ≥ ", np.greater_equal), (" ≤ ", np.less_equal)
    relations = {
        "nominal": [equal],
        "dichotomic": [equal] if len(labels) == 2 else [equal, unequal],
        "ordinal": [at_least],
        "ordinal-descending": [at_most],
        "interordinal": [at_most, at_least],
    }[kind]
    return [
        (f"{name}{sign}{label}", holds(bins, value_bin))
        for sign, holds in relations
        for label, value_bin in zip(labels, value_bins, strict=True)
    ]


def _column_scale(
    attributes: Attributes, cuts: np.ndarray | None, bins: np.ndarray, reads_class: bool = False
) -> ColumnScale:
    table = np.zeros((len(attributes), len(bins) + 1), bool)
    for row, (_, holds) in zip(table, attributes, strict=True):
        row[:-1] = holds
    return ColumnScale(tuple(name for name, _ in attributes), cuts, table, reads_class=reads_class)


def _discretize(
    scale: Scale, variable: Variable, values: np.ndarray, distinct: np.ndarray, data: Table
) -> np.ndarray:
    rows = np.isfinite(values)
    if scale.discretizer == "entropy":
        if not data.domain.has_discrete_class:
            raise Refusal("Cut points by entropy need one categorical class.")
        class_var = data.domain.class_var
        rows &= ~np.isnan(data.get_column(class_var))
        if not rows.any():
            return np.empty(0)
        classes, discretizer = data.get_column(class_var)[rows], EntropyMDL()
    else:
        class_var = classes = None
        by_frequency = scale.discretizer == "equal-frequency"
        discretizer = (EqualFreq if by_frequency else EqualWidth)(scale.n_intervals)
    plain = ContinuousVariable(variable.name)
    column = Table.from_numpy(Domain([plain], class_var), values[rows, None], classes)
    points = discretizer(column, plain).compute_value.points
    return np.unique([_readable(point, distinct, variable.is_time) for point in points])


def _readable(cut: float, distinct: np.ndarray, is_time: bool) -> float:
    """Round a cut as far as the training values allow, so that its name states it exactly."""
    roundings = [round(cut)] if is_time else []
    for rounded in roundings + [float(f"{cut:.{digits}g}") for digits in range(4, 17)]:
        if np.searchsorted(distinct, rounded) == np.searchsorted(distinct, cut):
            return rounded
    return cut


def _name(variable: Variable) -> str:
    return variable.name.strip() or variable.name  # Orange keeps the spaces of a CSV header


def _check_count(variable: Variable, count: int) -> None:
    if count > MAX_VALUES:
        raise LimitError(
            f"Column '{variable.name}' has {count:,} values or cut points, and a scale takes at "
            f"most {MAX_VALUES:,}. Leave it out, make it a meta, or group its values."
        )
