"""Reshape one box over the bins of a `Grid`, so that it holds the most profit for its tests."""

from typing import NamedTuple

import numpy as np

from ..jit import kernel
from .box_search import EPSILON, best_run
from .grid import Layout

GAP_SIZE = 0.5  # what "or is missing" counts for, in comparisons
_MAX_MOVES = 30  # most searches take under ten


class Shape(NamedTuple):
    """Bin b of feature f is inside if `allowed[layout.first[f] + b]`.

    `sizes[f]` counts the comparisons on f, and is zero where the box is open.
    """

    allowed: np.ndarray
    sizes: np.ndarray


@kernel
def _best_categories(gains: np.ndarray, price: float, mask: np.ndarray) -> tuple[float, float]:
    """As `best_run`. A test names what it takes or what it leaves; the last bin has no name."""
    last = len(gains) - 1
    share = max(np.log2(last) / 4, 0.25)  # of a comparison: a name says more among many
    each = share * price
    taking, leaving = 0.0, gains[last]
    for index in range(1, last):
        taking += max(gains[index] - each, 0.0)
        leaving += max(gains[index], -each)
    mask[last], size = leaving > taking, 0.6
    for index in range(1, last):
        mask[index] = gains[index] >= -each if mask[last] else gains[index] > each
        size += share * (mask[index] != mask[last])
    return max(taking, leaving) - 0.6 * price, size


@kernel
def _count_failures(
    column: np.ndarray, allowed: np.ndarray, change: int, failures: np.ndarray
) -> None:
    for row in range(len(column)):
        failures[row] += change * (1 - np.int32(allowed[column[row]]))


@kernel
def reshape(
    bins: np.ndarray, layout: Layout, profit: np.ndarray, price: float, shape: Shape
) -> np.ndarray:
    """Make the best change to one feature's test while any pays; return each row's failed tests.

    `bins` is features by rows. A row outside the box matters only if it fails a single test, so
    one histogram of the profit, over few rows, gives a feature's best test.
    """
    n_features, n_rows = bins.shape
    failures = np.zeros(n_rows, np.int32)
    inside, near = np.empty(n_rows, np.uint32), np.empty(n_rows, np.uint32)
    histogram, trials = np.empty(256), np.empty(len(shape.allowed), np.uint8)
    for feature in range(n_features):
        if shape.sizes[feature]:
            _count_failures(bins[feature], shape.allowed[layout.first[feature] :], 1, failures)
    for _ in range(_MAX_MOVES):
        n_inside = n_near = 0
        for row in range(n_rows):  # without branches, which would be mispredicted
            inside[n_inside] = near[n_near] = row
            n_inside += failures[row] == 0
            n_near += failures[row] == 1
        best, best_rise, best_size = -1, EPSILON, 0.0
        for feature in range(n_features):
            column, gains = bins[feature], histogram[: layout.n_bins[feature]]
            allowed, trial = shape.allowed[layout.first[feature] :], trials[layout.first[feature] :]
            for index in range(len(gains)):
                gains[index] = 0.0
            for row in inside[:n_inside]:
                gains[column[row]] += profit[row]
            for row in near[: n_near if shape.sizes[feature] else 0]:
                gains[column[row]] += profit[row] * (1.0 - allowed[column[row]])
            present, untested = -price * shape.sizes[feature], 0.0
            for index in range(len(gains)):
                present += gains[index] * allowed[index]
                untested += gains[index]
            if layout.categorical[feature]:
                value, size = _best_categories(gains, price, trial)
            else:
                value, size = best_run(gains, price, trial)
            trial[0] = gains[0] > GAP_SIZE * price
            if trial[0]:
                value, size = value + gains[0] - GAP_SIZE * price, size + GAP_SIZE
            if untested >= value - EPSILON:
                value, size = untested, 0.0
                for index in range(len(gains)):
                    trial[index] = 1
            if value - present > best_rise:
                best, best_rise, best_size = feature, value - present, size
        if best < 0:
            break
        first = layout.first[best]
        _count_failures(bins[best], shape.allowed[first:], -1, failures)
        for index in range(first, first + layout.n_bins[best]):
            shape.allowed[index] = trials[index]
        _count_failures(bins[best], shape.allowed[first:], 1, failures)
        shape.sizes[best] = best_size
    return failures
