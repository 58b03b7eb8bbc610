"""Rows to fit a decision list of boxes to, and what growing and refining it have in common."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..jit import kernel
from .binning import Binning, Box
from .box_search import improve_box
from .shape import Shape


class BoxList(NamedTuple):
    """The boxes' costs are in tests, whatever a test's price was."""

    boxes: list[Box]
    default: int

    @property
    def labels(self) -> np.ndarray:
        return np.array([box.label for box in self.boxes] + [self.default], np.int64)

    @property
    def n_tests(self) -> float:
        return float(sum(box.costs.sum() for box in self.boxes))


@dataclass(frozen=True)
class ListSearch:
    """Binned rows, and the limits on a rule. Some rows may be copies of real ones.

    Attributes:
        weights: what an error on each row costs, shared between a real row and its copies.
        support: each row's real weight, and zero for a copy.
        worth: for each class, what an error on one unit of support costs.
    """

    binning: Binning
    bins: np.ndarray
    labels: np.ndarray
    weights: np.ndarray
    support: np.ndarray
    worth: np.ndarray
    noise: float
    min_support: float
    shape: Shape

    @cached_property
    def everyone(self) -> np.ndarray:
        return np.arange(len(self.labels), dtype=np.uint32)

    def subset(self, support: np.ndarray) -> "ListSearch":
        """The real rows with new real weights, without those that get none."""
        rows = np.flatnonzero(support)
        labels, support = self.labels[rows], support[rows]
        bins, weights = self.bins.take(rows, axis=1), support * self.worth[labels]
        return replace(self, bins=bins, labels=labels, weights=weights, support=support)

    def improve(
        self, box: Box, rows: np.ndarray, profit: np.ndarray, weights: np.ndarray, *terms: float
    ) -> tuple[float, np.ndarray]:
        """`improve_box` with its two priors and its price as `terms`; also the rows inside."""
        failures = np.empty(len(rows), np.int32)
        score = improve_box(
            self.bins, self.binning.starts, self.binning.categorical, rows, profit, weights,
            *map(float, terms), box.allowed, box.costs, failures, self.shape.max_tests,
        )  # fmt: skip
        return score, rows.compress(failures == 0)

    def inside(self, box: Box, rows: np.ndarray) -> np.ndarray:
        return _passing(self.bins, rows, box.allowed, box.costs)

    def counts(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.bincount(self.labels.take(rows), weights.take(rows), len(self.worth))

    def is_pure_enough(self, label: int, support: np.ndarray) -> bool:
        """Whether rows with this support in each class may be given to `label`."""
        total = support @ self.worth
        return total - support[label] * self.worth[label] <= self.noise * total

    def first_match(self, found: BoxList) -> np.ndarray:
        first = np.full(len(self.labels), len(found.boxes), np.int64)
        for place in reversed(range(len(found.boxes))):
            first[self.inside(found.boxes[place], self.everyone)] = place
        return first

    def table(self, found: BoxList, first: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The weight of each class under each rule, and lastly under the default."""
        n_rules, n_classes = len(found.boxes) + 1, len(self.worth)
        cells = np.bincount(first * n_classes + self.labels, weights, n_rules * n_classes)
        return cells.reshape(n_rules, n_classes)

    def errors(self, found: BoxList) -> float:
        """What the list's errors on the real rows cost."""
        is_wrong = found.labels[self.first_match(found)] != self.labels
        return float(self.support[is_wrong] @ self.worth[self.labels[is_wrong]])


@kernel
def _passing(
    bins: np.ndarray, rows: np.ndarray, allowed: np.ndarray, costs: np.ndarray
) -> np.ndarray:
    """Those of `rows` that pass all tests of a box. Each test reads only what the last one left."""
    left, count = np.empty(len(rows), np.uint32), len(rows)
    for index in range(count):
        left[index] = rows[index]
    for feature in range(len(costs)):
        if costs[feature]:
            column, kept = bins[feature], 0
            for index in range(count):
                left[kept] = row = left[index]
                kept += allowed[column[row]]
            count = kept
    return left[:count]
