"""Boolean matrix factorization by formal concepts: I = A ∘ B."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np

from .. import bitset
from ..concepts.close_by_one import CapExceeded, close_by_one
from ..concepts.finding import concept_cap
from ..context import Context, as_context
from ..limits import LimitError, Refusal
from ..progress import Callback, stage
from .fewest import fewest
from .grecon import grecon
from .grecond import grecond
from .score import Cover

ALGORITHMS = ("grecond", "grecon", "fewest")
MAX_FACTORS = 20_000
MAX_EXTENT_BYTES = 2**29  # lowers that limit beyond 214,000 rows


@dataclass(frozen=True, eq=False)
class Factorization:
    """Factors in the order in which they were chosen."""

    new_coverage: np.ndarray  # the ones that each factor is the first to cover
    decision_ability: np.ndarray  # NaN without classes
    n_ones: int
    lower_bound: int | None  # no exact cover has fewer factors; known for "fewest"
    _extents: np.ndarray
    _intents: np.ndarray
    _shape: tuple[int, int]

    def __len__(self) -> int:
        return len(self.new_coverage)

    @property
    def object_factors(self) -> np.ndarray:
        """A: objects by factors. Its columns are the extents."""
        return bitset.unpack(self._extents, self._shape[0]).T

    @property
    def factor_attributes(self) -> np.ndarray:
        """B: factors by attributes. Its rows are the intents."""
        return bitset.unpack(self._intents, self._shape[1])

    @property
    def coverage(self) -> float:
        """The share of the ones that the factors cover."""
        return float(self.new_coverage.sum() / self.n_ones) if self.n_ones else 1.0

    def transform(self, matrix: Any) -> np.ndarray:
        """The map g: a row has a factor when it has every attribute of its intent."""
        context = _with_columns(matrix, self._shape[1], "attributes")
        return bitset.unpack(context.extents_of(self._intents), context.n_objects).T

    def inverse_transform(self, factors: Any) -> np.ndarray:
        """The map h: a row has the attributes of all its factors."""
        rows = _with_columns(factors, len(self), "factors").rows
        everything = bitset.full_set(self._shape[1])
        lacking = bitset.intersections(rows, ~self._intents & everything, everything)
        return ~bitset.unpack(lacking, self._shape[1])

    def cut(self, coverage: float = 1.0, max_factors: int | None = None) -> "Factorization":
        """The first factors, as `factorize` would have found them with these options."""
        check_options(coverage=coverage, max_factors=max_factors)
        needed = np.searchsorted(np.cumsum(self.new_coverage), _target(coverage, self.n_ones)) + 1
        first = slice(min(needed, max_factors or needed))
        return replace(
            self,
            new_coverage=self.new_coverage[first],
            decision_ability=self.decision_ability[first],
            _extents=self._extents[first],
            _intents=self._intents[first],
        )


def factorize(
    matrix: Any,
    algorithm: str = "grecond",
    *,
    classes: Any = None,
    cover_weight: float = 1.0,
    coverage: float = 1.0,
    max_factors: int | None = None,
    callback: Callback | None = None,
) -> Factorization:
    """Choose concepts until they cover a share `coverage` of the ones, or number `max_factors`.

    A concept scores `cover_weight` for the share of the uncovered ones that it covers, and the
    rest for how well it tells the `classes` apart (a number for each row, NaN if unknown).
    "grecond" grows a good concept each round, and "grecon" takes the best of all. "fewest" looks
    for the smallest exact cover, and uses the score only to order it.

    >>> factorize([[1, 1, 0], [1, 1, 1], [0, 0, 1]]).factor_attributes.astype(int).tolist()
    [[1, 1, 0], [0, 0, 1]]
    """
    check_options(algorithm, cover_weight, coverage, max_factors)
    context = as_context(matrix)
    cover = Cover(context, _checked_classes(classes, context, cover_weight), cover_weight)
    n_ones, lower_bound = cover.n_left, None
    target = max(_target(coverage, n_ones), 1)
    report = stage(callback, 0 if algorithm == "grecond" else 0.5)
    extents: list[np.ndarray] = []
    intents: list[np.ndarray] = []
    gains: list[int] = []

    def checkpoint() -> None:
        by_count = len(gains) / (max_factors or np.inf)
        report(min(max((n_ones - cover.n_left) / target, by_count), 1))

    if algorithm == "grecond":
        search = grecond(cover)
    elif algorithm == "grecon":
        search = grecon(cover, *_all_concepts(context, stage(callback, 0, 0.5)), checkpoint)
    else:
        chosen, lower_bound = fewest(context, stage(callback, 0, 0.5))
        search = grecon(cover, chosen, bitset.sizes(context.extents_of(chosen)), checkpoint)
    limit = min(MAX_FACTORS, MAX_EXTENT_BYTES // (8 * context.columns.shape[1]))
    for extent, intent in search:
        if len(gains) == limit:
            raise LimitError(
                f"More than {limit:,} factors are needed; that many cover "
                f"{1 - cover.n_left / n_ones:.1%} of the ones. Stop at a smaller share or number."
            )
        extents.append(extent)
        intents.append(intent)
        gains.append(cover.take(extent, intent))
        checkpoint()
        if n_ones - cover.n_left >= target or len(gains) == max_factors:
            break
    packed_extents = np.array(extents, np.uint64).reshape(-1, context.columns.shape[1])
    return Factorization(
        np.array(gains, np.int64),
        cover.decision_abilities(packed_extents),
        n_ones,
        lower_bound,
        packed_extents,
        np.array(intents, np.uint64).reshape(-1, bitset.word_count(context.n_attributes)),
        (context.n_objects, context.n_attributes),
    )


def check_options(
    algorithm: str = "grecond",
    cover_weight: float = 1.0,
    coverage: float = 1.0,
    max_factors: int | None = None,
) -> None:
    if algorithm not in ALGORITHMS:
        raise Refusal(f"Unknown algorithm {algorithm!r}. Choose from {', '.join(ALGORITHMS)}.")
    if not 0 <= cover_weight <= 1:
        raise Refusal(f"cover_weight must be from 0 to 1, not {cover_weight}.")
    if not 0 < coverage <= 1:
        raise Refusal(f"coverage is a share above 0 and at most 1, not {coverage}.")
    if max_factors is not None and not (isinstance(max_factors, Integral) and max_factors >= 1):
        raise Refusal(f"max_factors must be None or a whole number from 1, not {max_factors}.")


def _target(coverage: float, n_ones: int) -> int:
    return int(np.ceil(round(coverage * n_ones, 6)))  # 0.07 * 100 is a little over 7


def _checked_classes(classes: Any, context: Context, cover_weight: float) -> np.ndarray | None:
    if classes is not None:
        classes = np.asarray(classes)
        if classes.shape != (context.n_objects,):
            raise Refusal(f"classes must hold one label for each of {context.n_objects} rows.")
        if classes.dtype.kind in "US":
            classes = np.unique(classes, return_inverse=True)[1]
        classes = classes.astype(float)
    if cover_weight < 1 and (classes is None or np.isnan(classes).all()):
        raise Refusal(
            "A cover weight below 1 needs one categorical class with known values. "
            "Choose a target variable, or set the weight to 1."
        )
    return classes


def _all_concepts(context: Context, callback: Callback) -> tuple[np.ndarray, np.ndarray]:
    cap = concept_cap(context)
    try:
        return close_by_one(context, 1, cap, callback)
    except CapExceeded:
        raise LimitError(
            f"GreCon needs all concepts, and there are more than {cap:,}. Use GreConD."
        ) from None


def _with_columns(matrix: Any, n_columns: int, what: str) -> Context:
    context = as_context(matrix)
    if context.n_attributes != n_columns:
        raise Refusal(f"Expected a column for each of {n_columns} {what}.")
    return context
