"""Rows as a formal context whose attributes are tests: the interordinal scale of binned features.

Bin 0 of a feature holds its gaps. Each bin has a column of the context: the rows in bins 1 to it
for a number, and the rows in just that bin for a category. A feature with gaps has a twin of each
column, which holds the gaps too. Test 2c is column c, and test 2c + 1 is its complement.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..bitset import bit, word_count
from ..jit import kernel
from ..progress import Callback, no_progress
from .patterns import Interval
from .rules import Examples, round_between

_ROWS_PER_BIN = 8
_FEWEST_BINS, _MOST_BINS = 48, 160
_MOST_CATEGORIES = 250  # a bin is a byte
_BIT_BUDGET = 1_000_000_000  # of a context's columns


class Layout(NamedTuple):
    """For each feature: its first column, its bins, the offset of its twins or 0, and its kind."""

    first: np.ndarray
    n_bins: np.ndarray
    twin: np.ndarray
    categorical: np.ndarray


class Grid:
    """The bins of each feature. They never read the class, so out-of-bag rows stay unseen.

    A categorical feature's last bin pools the values that are too rare to name, and new ones.
    Where a feature had no gaps, a gap counts as its entry in `substitutes`.
    """

    def __init__(self, examples: Examples, report: Callback = no_progress) -> None:
        values, categorical = examples.patterns.values, examples.patterns.categorical
        affordable = max(_BIT_BUDGET // values.size, 16)
        n_cuts = min(max(len(values) // _ROWS_PER_BIN, _FEWEST_BINS), _MOST_BINS, affordable)
        self._is_time = examples.is_time
        self._levels: list[np.ndarray] = []  # named categories, or the values around each cut
        self.substitutes = np.full(len(categorical), np.nan)
        for feature, column in enumerate(values.T):
            report(feature / len(categorical))
            distinct, counts = np.unique(column[~np.isnan(column)], return_counts=True)
            if categorical[feature]:
                self._levels.append(distinct[_named(counts, min(affordable, _MOST_CATEGORIES))])
                typical = counts.argmax() if len(counts) else 0
            else:
                last = _last_of_bins(distinct, counts, n_cuts)
                self._levels.append(np.column_stack([distinct[last], distinct[last + 1]]))
                typical = np.searchsorted(counts.cumsum(), counts.sum() / 2)
            if counts.sum() == len(column):
                self.substitutes[feature] = distinct[typical]
        n_bins = np.array([len(levels) + 2 for levels in self._levels], np.int64)
        twin = n_bins * np.isnan(self.substitutes)
        self.layout = Layout(np.cumsum(n_bins + twin) - n_bins - twin, n_bins, twin, categorical)

    def bins(self, values: np.ndarray, report: Callback = no_progress) -> np.ndarray:
        """The bins of a (rows, features) matrix, in the same shape."""
        bins = np.empty(values.shape, np.uint8)
        for feature, (column, levels) in enumerate(zip(values.T, self._levels, strict=True)):
            report(feature / len(self._levels))
            column = np.where(np.isnan(column), self.substitutes[feature], column)
            if self.layout.categorical[feature]:
                place = np.searchsorted(levels, column)
                place[np.append(levels, np.nan)[place] != column] = len(levels)
            else:
                place = np.searchsorted(_middles(levels), column)
            bins[:, feature] = np.where(np.isnan(column), 0, place + 1)
        return bins

    def context(self, bins: np.ndarray) -> np.ndarray:
        """The columns of the context, as sets of the rows of `bins`."""
        n_columns = int((self.layout.n_bins + self.layout.twin).sum())
        columns = np.zeros((n_columns, word_count(len(bins))), np.uint64)
        _fill_columns(np.ascontiguousarray(bins), self.layout, columns)
        return columns

    def features_of(self, tests: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.layout.first, tests >> 1, "right") - 1

    def masks(self, tests: Sequence[int] | np.ndarray) -> dict[int, np.ndarray]:
        """For each tested feature, the bins that pass all of its tests."""
        masks: dict[int, np.ndarray] = {}
        for test, feature in zip(tests, self.features_of(np.asarray(tests)).tolist(), strict=True):
            bins = np.arange(self.layout.n_bins[feature])
            is_twin, own = divmod((test >> 1) - self.layout.first[feature], len(bins))
            mask = bins == own if self.layout.categorical[feature] else bins <= own
            mask[0] = is_twin
            masks[feature] = masks.get(feature, True) & (mask ^ bool(test & 1))
        return masks

    def interval(self, feature: int, mask: np.ndarray, n_categories: int) -> Interval:
        """The values in the masked bins, which for a number must be a run."""
        levels, taken = self._levels[feature], np.flatnonzero(mask[1:])
        missing = bool(mask[0] and self.layout.twin[feature])
        if self.layout.categorical[feature]:
            is_taken = np.full(n_categories, bool(mask[-1]))
            is_taken[levels.astype(int)] = mask[1:-1]
            categories = frozenset(np.flatnonzero(is_taken).tolist())
            return Interval(feature, categories=categories, missing=missing)
        if not len(taken):
            return Interval(feature, np.inf, -np.inf, missing=missing)
        low, high, is_time = -np.inf, np.inf, bool(self._is_time[feature])
        if has_low := bool(taken[0]):
            below, above = levels[taken[0] - 1].tolist()
            low = round_between(below, above, is_time)
        if taken[-1] < len(levels):
            below, above = levels[taken[-1]].tolist()
            high = round_between(below, above, is_time)
        return Interval(feature, low, high, missing=missing, low_strict=has_low)


def _named(counts: np.ndarray, most: int) -> np.ndarray:
    """The categories that tests may name: the more there are, the more rows each one needs."""
    fewest_rows = np.log2(max(len(counts), 1)) - 1.5
    commonest = np.argsort(-counts, kind="stable")[:most]
    return np.sort(commonest[counts[commonest] >= fewest_rows])


def _last_of_bins(distinct: np.ndarray, counts: np.ndarray, n_cuts: int) -> np.ndarray:
    """The index of the value that ends each bin but the last."""
    if len(distinct) <= n_cuts + 1:
        return np.arange(max(len(distinct) - 1, 0))
    # Rare classes hide in the tails and behind wide gaps, so those get cuts of their own.
    shares = np.sin(np.linspace(0, np.pi / 2, n_cuts - n_cuts // 8 + 2)[1:-1]) ** 2
    quantiles = np.searchsorted(counts.cumsum(), shares * counts.sum())
    widest = np.argsort(-np.diff(distinct / 2), kind="stable")[: n_cuts // 8]
    return np.unique(np.minimum(np.concatenate([quantiles, widest]), len(distinct) - 2))


def _middles(pairs: np.ndarray) -> np.ndarray:
    below, above = pairs.T
    with np.errstate(invalid="ignore"):
        middles = below / 2 + above / 2
    return np.where(middles < above, np.maximum(middles, below), below)


@kernel
def _fill_columns(bins: np.ndarray, layout: Layout, columns: np.ndarray) -> None:
    for row in range(len(bins)):
        for feature in range(bins.shape[1]):
            own = bins[row, feature]
            column = layout.first[feature] + (own if own else layout.twin[feature])
            columns[column, row >> 6] |= bit(row)
    for feature in range(bins.shape[1]):
        first, twin = layout.first[feature], layout.twin[feature]
        for column in range(first + 1, first + layout.n_bins[feature]):
            for word in range(columns.shape[1]):
                if column > first + 1 and not layout.categorical[feature]:
                    columns[column, word] |= columns[column - 1, word]
                if twin:
                    columns[column + twin, word] = (
                        columns[column, word] | columns[first + twin, word]
                    )
