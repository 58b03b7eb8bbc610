"""What a greedy search for factors keeps: the ones left to cover, and how concepts score.

J. Outrata, "Preprocessing input data for machine learning by FCA", CLA 2010.
"""

from math import log

import numpy as np

from .. import bitset
from ..bitset import ONE
from ..context import Context
from ..jit import kernel, lowest_bit, popcount

TIE = 1e-12  # scores this close are equal: sums of logarithms differ in their last bits


class Cover:
    """The uncovered ones of a context, and the classes that its factors should tell apart."""

    def __init__(self, context: Context, classes: np.ndarray | None, cover_weight: float) -> None:
        """`classes` holds a label for each object, NaN where it is unknown."""
        self.context = context
        self.weight = float(cover_weight)
        self.uncovered = context.columns.copy()
        self.left = context.supports.copy()  # the number of uncovered ones in each column
        self.n_left = int(self.left.sum())
        classes = np.empty(0) if classes is None else classes
        labels = np.unique(classes[~np.isnan(classes)])
        self.class_extents = np.empty((len(labels), context.columns.shape[1]), np.uint64)
        for extent, label in zip(self.class_extents, labels, strict=True):
            extent[:] = bitset.pack(classes == label)
        self.class_sizes = bitset.sizes(self.class_extents)

    def take(self, extent: np.ndarray, intent: np.ndarray) -> int:
        """Cover a rectangle, and return how many of its ones are new."""
        gain = _clear_rectangle(self.uncovered, self.left, extent, intent)
        self.n_left -= gain
        return gain

    def decision_abilities(self, extents: np.ndarray) -> np.ndarray:
        if not len(self.class_sizes):
            return np.full(len(extents), np.nan)
        inside = bitset.overlaps(extents, self.class_extents)
        return np.array([decision_ability(counts, self.class_sizes) for counts in inside])


@kernel
def _clear_rectangle(
    uncovered: np.ndarray, left: np.ndarray, extent: np.ndarray, intent: np.ndarray
) -> int:
    gain = 0
    for part in range(len(intent)):
        rest = intent[part]
        while rest:
            attribute = 64 * part + lowest_bit(rest)
            rest &= rest - ONE
            cleared = 0
            for word in range(len(extent)):
                cleared += popcount(uncovered[attribute, word] & extent[word])
                uncovered[attribute, word] &= ~extent[word]
            left[attribute] -= cleared
            gain += cleared
    return gain


@kernel
def decision_ability(inside: np.ndarray, class_sizes: np.ndarray) -> float:
    """One less the mean normalised class entropy inside and outside an extent."""
    impurity, total = 0.0, 0
    for outside in range(2):
        size, present, information = 0, 0, 0.0
        for label in range(len(inside)):
            count = class_sizes[label] - inside[label] if outside else inside[label]
            if count:
                size += count
                present += 1
                information += count * log(count)
        if present > 1:
            impurity += (size * log(size) - information) / log(present)
        total += size
    return 1 - impurity / total


@kernel
def gain_bound(intent: np.ndarray, support: int, left: np.ndarray) -> int:
    """At most how many new ones a concept covers: no column gives more than it has left."""
    bound = 0
    for part in range(len(intent)):
        rest = intent[part]
        while rest:
            bound += min(support, left[64 * part + lowest_bit(rest)])
            rest &= rest - ONE
    return bound
