"""What a few hypotheses learn from: the rows, blurred copies of them, and the covers' own boxes.

The vote of the covers labels the copies. A box that is fitted to them takes on the forest's smooth
boundaries, where a small table alone would give it those of chance.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .. import bitset
from ..progress import Callback, stage
from .blurring import classmates
from .cover_vote import cover_vote
from .patterns import Interval
from .reshaping import GAP_SIZE, Shape, reshape
from .rules import Examples
from .varied_covers import Covers, extent_into, varied_covers

MOST_ROWS = 20_000  # of a larger table, a random sample teaches

# doc/methods.md names the tables that chose these.
_COPIES = 3_000  # a table with so many rows gets none
_SWAPPED = 0.2  # of a copy's cells come from another row of its class
_BLUR = 0.25  # standard deviations
_LEAST_POWER = 1.0  # the copies' labels are never softened
_MOST_CELLS = 1_000_000
_TEACHING_COVERS, _STARTING_COVERS, _STARTS = 150, 21, 300


class Box(NamedTuple):
    """A shape, and the set of the lesson's rows inside it."""

    shape: Shape
    rows: np.ndarray


class Lesson:
    """Weighted rows with a target share for each class, and `extents` of boxes to start from."""

    def __init__(
        self, examples: Examples, copies_share: float, seed: int, callback: Callback | None = None
    ) -> None:
        random, (n_rows, n_features) = np.random.default_rng(seed), examples.patterns.values.shape
        if n_rows > MOST_ROWS:
            examples = examples.subset(examples.weights * (random.permutation(n_rows) < MOST_ROWS))
        affordable = max(_MOST_CELLS // max(n_features, examples.n_classes), 500)
        n_copies = min(_COPIES, affordable)
        n_covers = _TEACHING_COVERS if n_rows < n_copies else _STARTING_COVERS
        covers = varied_covers(examples, n_covers, seed, stage(callback, 0, 0.8))
        self.grid = covers.grid
        bins = covers.sample.bins[: min(MOST_ROWS, 4 * affordable)]  # they are shuffled
        labels = covers.sample.labels[: len(bins)]
        self.targets = (labels[:, None] == np.arange(examples.n_classes)).astype(float)
        self.weights = np.ones(len(bins))
        if len(bins) < n_copies:
            copies = self._blurred(bins, labels, n_copies, random)
            each = copies_share * len(bins) / n_copies
            self.weights = np.repeat([1 - copies_share, each], [len(bins), n_copies])
            vote = cover_vote(covers, stage(callback, 0.8, 0.9))[0]
            vote = replace(vote, power=max(vote.power, _LEAST_POWER))
            self.targets = np.vstack(
                [self.targets, vote.probabilities(copies, stage(callback, 0.9))]
            )
            bins = np.vstack([bins, copies])
        is_real = np.arange(len(bins)) < len(labels)
        self.classes = bitset.pack((self.targets.T == 1) & is_real)  # of the real rows
        self.everyone = bitset.full_set(len(bins))
        self._bins = np.ascontiguousarray(bins.T)
        self._starts = _some_hypotheses(covers, _STARTS, random)
        self.extents = np.empty((len(self._starts), len(self.everyone)), np.uint64)
        columns = self.grid.context(bins)
        for tests, extent in zip(self._starts, self.extents, strict=True):
            extent_into(tests, columns, self.everyone, extent)
        self._n_columns = len(columns)

    def start(self, index: int) -> Box:
        """The box of `extents[index]`."""
        layout, tests = self.grid.layout, self._starts[index]
        shape = Shape(np.ones(self._n_columns, np.uint8), np.zeros(len(layout.first)))
        for feature, mask in self.grid.masks(tests).items():
            shape.allowed[layout.first[feature] :][: len(mask)] = mask
            shape.sizes[feature] = GAP_SIZE * bool(mask[0] and layout.twin[feature])
        np.add.at(shape.sizes, self.grid.features_of(tests), 1)
        return Box(shape, self.extents[index])

    def reshaped(self, box: Box, profit: np.ndarray, price: float) -> Box:
        """A box near this one whose rows have more `profit`, less `price` for each comparison."""
        shape = Shape(box.shape.allowed.copy(), box.shape.sizes.copy())
        failures = reshape(self._bins, self.grid.layout, profit, float(price), shape)
        return Box(shape, bitset.pack(failures == 0))

    def share(self, box: Box) -> float:
        """The share of the real rows that the box holds."""
        inside = bitset.overlaps(box.rows[None], self.classes).sum()
        return float(inside / bitset.sizes(self.classes).sum())

    def tests(self, box: Box, n_categories: Sequence[int]) -> tuple[Interval, ...]:
        """The box's tests; those that fewest rows pass come first."""
        layout, tests = self.grid.layout, []
        for feature in np.flatnonzero(box.shape.sizes).tolist():
            mask = box.shape.allowed[layout.first[feature] :][: layout.n_bins[feature]]
            n_passing = np.count_nonzero(mask[self._bins[feature]])
            tests.append((n_passing, self.grid.interval(feature, mask, n_categories[feature])))
        return tuple(test for _, test in sorted(tests, key=lambda pair: pair[0]))

    def _blurred(
        self, bins: np.ndarray, labels: np.ndarray, count: int, random: np.random.Generator
    ) -> np.ndarray:
        layout, source = self.grid.layout, np.arange(count) % len(bins)
        mates = classmates(labels, source, random)
        is_swapped = random.random((count, bins.shape[1])) < _SWAPPED
        copies = np.where(is_swapped, bins[mates], bins[source])
        moved = np.rint(copies + _BLUR * bins.std(axis=0) * random.normal(size=copies.shape))
        moved = np.clip(moved, 1, layout.n_bins - 1)
        return np.where(layout.categorical | (copies == 0), copies, moved).astype(np.uint8)


def _some_hypotheses(covers: Covers, count: int, random: np.random.Generator) -> list[np.ndarray]:
    """The tests of up to `count` hypotheses, weighty ones mostly. Over half are cut short."""
    found = {}
    for cover in covers.covers:
        chances = cover.votes**2 * random.random(len(cover.votes))
        for index in np.argsort(-chances, kind="stable")[: count // 15]:
            if len(tests := cover.tests_of(index)):
                tests = tests[: 1 + random.integers(len(tests))] if random.random() < 0.6 else tests
                found[frozenset(tests.tolist())] = tests
        if len(found) >= count:
            break
    return list(found.values())[:count]
