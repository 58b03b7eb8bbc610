"""The bins that the box search works on."""

from dataclasses import dataclass

import numpy as np

from ..progress import Callback, no_progress
from .patterns import Interval
from .rules import Examples

_ROWS_PER_BIN = 8
_FEWEST_BINS, _MOST_BINS = 64, 1024


@dataclass
class Box:
    """A rule under search, laid out as `box_search` describes."""

    label: int
    allowed: np.ndarray
    costs: np.ndarray


class Binning:
    """A bin for each category that occurs, bins of about equal size for numbers, and one for gaps.

    A numeric bin holds the values up to and including its cut.
    """

    def __init__(self, examples: Examples, report: Callback = no_progress) -> None:
        self.categorical = examples.patterns.categorical
        values = examples.patterns.values
        n_bins = int(np.clip(len(values) // _ROWS_PER_BIN, _FEWEST_BINS, _MOST_BINS))
        self._categories: list[np.ndarray] = []
        self._cuts: list[np.ndarray] = []
        for column, is_categorical in zip(values.T, self.categorical, strict=True):
            report(0)
            known = ~np.isnan(column)
            distinct, ranks = np.unique(column[known], return_inverse=True)
            last = np.arange(len(distinct) - 1)
            if not is_categorical and len(distinct) > n_bins:
                last = _last_ranks(ranks, examples.labels[known], n_bins, examples.n_classes)
            below, above = distinct[last], distinct[last + 1]
            with np.errstate(invalid="ignore"):
                middle = below / 2 + above / 2
            self._cuts.append(np.where((below <= middle) & (middle < above), middle, below))
            self._categories.append(distinct if is_categorical else np.empty(0))
        self.starts = np.cumsum([0] + [len(cuts) + 2 for cuts in self._cuts], dtype=np.int64)

    def bins(self, values: np.ndarray, report: Callback = no_progress) -> np.ndarray:
        """The (features, rows) bins of a (rows, features) matrix."""
        bins = np.empty(values.shape[::-1], np.uint32)
        for feature, (column, cuts) in enumerate(zip(values.T, self._cuts, strict=True)):
            report(0)
            own = np.where(np.isnan(column), 0, np.searchsorted(cuts, column) + 1)
            bins[feature] = own + self.starts[feature]
        return bins

    def whole_space(self, label: int) -> Box:
        return Box(label, np.ones(self.starts[-1], np.uint8), np.zeros(len(self._cuts)))

    def tests(self, box: Box) -> list[Interval]:
        tests = []
        for feature in np.flatnonzero(box.costs).tolist():
            mask = box.allowed[self.starts[feature] : self.starts[feature + 1]]
            taken, cuts, missing = np.flatnonzero(mask[1:]), self._cuts[feature], bool(mask[0])
            if self.categorical[feature]:
                levels = self._categories[feature]
                categories = frozenset(levels[taken[taken < len(levels)]].astype(int).tolist())
                tests.append(Interval(feature, categories=categories, missing=missing))
            elif not len(taken):
                tests.append(Interval(feature, np.inf, -np.inf, missing=missing))
            else:
                has_low = bool(taken[0] > 0)
                low = float(cuts[taken[0] - 1]) if has_low else -np.inf
                high = float(cuts[taken[-1]]) if taken[-1] < len(cuts) else np.inf
                tests.append(Interval(feature, low, high, missing=missing, low_strict=has_low))
        return tests


def _even_ranks(n_rows: int, n_bins: int) -> np.ndarray:
    # The product passes 2**31, where NumPy 1's default integer ends on Windows.
    return np.arange(1, n_bins, dtype=np.int64) * n_rows / n_bins


def _last_ranks(ranks: np.ndarray, labels: np.ndarray, n_bins: int, n_classes: int) -> np.ndarray:
    """The rank that ends each bin but the last."""
    rows_so_far = np.cumsum(np.bincount(ranks))
    quantiles = np.searchsorted(rows_so_far, _even_ranks(len(ranks), n_bins))
    # The ends of each class are cuts too, or a rare class could vanish inside a bin.
    lowest, highest = np.full(n_classes, len(rows_so_far)), np.full(n_classes, -1)
    np.minimum.at(lowest, labels, ranks)
    np.maximum.at(highest, labels, ranks)
    last = np.unique(np.concatenate([quantiles, lowest - 1, highest]))
    return last[(last >= 0) & (last < len(rows_so_far) - 1)]
