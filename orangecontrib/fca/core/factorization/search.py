"""Boolean matrix factorization by formal concepts, I = A ∘ B, or with few wrong cells."""

from typing import Any

import numpy as np

from .. import bitset
from ..concepts.close_by_one import CapExceeded, close_by_one
from ..concepts.finding import concept_cap
from ..context import Context, as_context
from ..limits import LimitError, Refusal
from ..progress import Callback, stage
from .cells import Cells, as_cells, count_inside, product
from .fewest import fewest
from .grecon import grecon
from .grecond import grecond
from .options import check_options, ones_to_cover
from .result import Factorization, TolerantFactorization
from .score import Cover
from .tolerant import Found, tolerant

MAX_FACTORS = 20_000
MAX_EXTENT_BYTES = 2**29  # lowers that limit beyond 214,000 rows


def factorize(
    matrix: Any,
    algorithm: str = "grecond",
    *,
    classes: Any = None,
    cover_weight: float = 1.0,
    coverage: float = 1.0,
    max_factors: int | None = None,
    callback: Callback | None = None,
    n_factors: int | None = None,
    known: Any = None,
    seed: int = 0,
) -> Factorization:
    """Choose concepts until they cover a share `coverage` of the ones, or number `max_factors`.

    A concept scores `cover_weight` for the share of the uncovered ones that it covers, and the
    rest for how well it tells the `classes` apart (a number for each row, NaN if unknown).
    "grecond" grows a good concept each round, and "grecon" takes the best of all. "fewest" looks
    for the smallest exact cover, and uses the score only to order it.

    "tolerant" looks for `n_factors` rectangles that get the fewest cells wrong, be they ones or
    zeros. Without `n_factors` it chooses the number, up to `max_factors`. Only it uses `seed`.
    `known` is False at the gaps: "tolerant" does not count them, and the others do not cover them.

    >>> factorize([[1, 1, 0], [1, 1, 1], [0, 0, 1]]).factor_attributes.astype(int).tolist()
    [[1, 1, 0], [0, 0, 1]]
    >>> one = factorize([[1, 1, 1], [1, 0, 1], [1, 1, 1], [0, 0, 0]], "tolerant", n_factors=1)
    >>> one.factor_attributes.astype(int).tolist(), one.n_wrong
    ([[1, 1, 1]], 1)
    """
    check_options(algorithm, cover_weight, coverage, max_factors, n_factors, seed)
    context = as_context(matrix) if known is None else (cells := as_cells(matrix, known)).ones
    cover = Cover(context, _checked_classes(classes, context, cover_weight), cover_weight)
    if algorithm != "tolerant":
        return _cover_from_below(cover, algorithm, coverage, max_factors, callback)
    cells = as_cells(context) if known is None else cells
    found = tolerant(cells, n_factors, max_factors, seed, stage(callback))
    return _describe_tolerant(cells, cover, found)


def _cover_from_below(
    cover: Cover,
    algorithm: str,
    coverage: float,
    max_factors: int | None,
    callback: Callback | None,
) -> Factorization:
    context = cover.context
    n_ones, lower_bound = cover.n_left, None
    target = max(ones_to_cover(coverage, n_ones), 1)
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
                f"{1 - cover.n_left / n_ones:.1%} of the crosses. "
                "Stop at a smaller share or number."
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


def _describe_tolerant(cells: Cells, cover: Cover, found: Found) -> TolerantFactorization:
    ones, known = cells
    extents, intents, shape = found.extents, found.intents, (ones.n_objects, ones.n_attributes)
    n_ones, n_known = count_inside(cells, extents, intents)
    gains = np.array(
        [cover.take(*factor) for factor in zip(extents, intents, strict=True)], np.int64
    )
    n_covered = bitset.sizes(product(extents, intents, shape).columns & known.columns).sum()
    return TolerantFactorization(
        gains,
        cover.decision_abilities(extents),
        int(ones.supports.sum()),
        None,
        extents,
        intents,
        shape,
        int(known.supports.sum()),
        found.error_curve,
        found.at_limit,
        n_ones / n_known,
        int(n_covered - gains.sum()),
    )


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
