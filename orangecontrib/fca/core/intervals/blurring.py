"""Blurred copies of few rows, among which boxes are not pure by luck."""

from dataclasses import replace

import numpy as np

from ..progress import Callback
from .list_search import ListSearch
from .rules import Examples

_MOST_COPIED_CELLS = 2_000_000
_COPY_SHARE = 0.8  # of a row's weight
_BLUR = 0.4  # of a feature's spread within classes
_SWAP_CHANCE = 0.2


def with_blurred_copies(
    search: ListSearch,
    examples: Examples,
    n_copies: int,
    random: np.random.Generator,
    report: Callback,
) -> ListSearch:
    """Share each row's weight with copies, about `n_copies` in all, a little to its side."""
    values, labels = examples.patterns.values, examples.labels
    n_rows = len(labels)
    each = int(np.clip(min(n_copies // n_rows, _MOST_COPIED_CELLS // values.size), 3, 30))
    source = np.tile(np.arange(n_rows), each)
    mates = classmates(labels, source, random)
    copies = np.empty((len(source), values.shape[1]), order="F")
    for feature, column in enumerate(values.T):
        report(0)
        if examples.patterns.categorical[feature]:
            swaps = random.random(len(source)) < _SWAP_CHANCE
            copies[:, feature] = column[np.where(swaps, mates, source)]
        else:
            spread = _spread(column, labels)[source]
            copies[:, feature] = column[source] + _BLUR * spread * random.normal(size=len(source))
    weights = search.weights
    return replace(
        search,
        bins=np.hstack([search.bins, search.binning.bins(copies, report)]),
        labels=np.concatenate([labels, labels[source]]),
        weights=np.concatenate([weights * (1 - _COPY_SHARE), weights[source] * _COPY_SHARE / each]),
        support=np.concatenate([search.support, np.zeros(len(source))]),
    )


def classmates(labels: np.ndarray, rows: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """For each of `rows`, a random row of the same class."""
    by_class, sizes, own = np.argsort(labels, kind="stable"), np.bincount(labels), labels[rows]
    return by_class[(np.cumsum(sizes) - sizes)[own] + random.integers(sizes[own])]


def _spread(column: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each row, a robust deviation within classes: half its own class's, half the pooled."""
    spread, finite = np.zeros(len(column)), np.abs(column) < 1e300
    column, labels = column[finite], labels[finite]
    if not len(column):
        return spread
    sizes = np.bincount(labels)
    middles = np.minimum(np.cumsum(sizes) - sizes + sizes // 2, len(column) - 1)
    deviations = np.abs(column - column[np.lexsort((column, labels))[middles]][labels])
    own = np.bincount(labels, deviations) / np.maximum(sizes, 1)
    # In the dense end of a skewed feature, stay among the nearest two fifths of the rows.
    ordered, reach = np.sort(column), len(column) // 5
    low = ordered[np.maximum(np.searchsorted(ordered, column) - reach, 0)]
    high = ordered[np.minimum(np.searchsorted(ordered, column, "right") + reach, len(column) - 1)]
    spread[finite] = np.minimum(1.25 * (own[labels] + deviations.mean()) / 2, high - low)
    return spread
