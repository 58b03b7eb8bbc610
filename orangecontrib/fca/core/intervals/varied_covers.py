"""Many varied covers by hypotheses, each of a random bag of the rows, grown on all cores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .. import bitset
from ..parallel import map_in_threads
from ..progress import Callback, stage
from .grid import Grid
from .rules import Examples
from .seeded_cover import MAX_TESTS, Growth, Sample, extend_cover

N_STYLES = 3  # cover i has style i % N_STYLES

# doc/methods.md names the tables that chose these.
_BAG_SHARE = 0.8
_TOLERANT_PRICE = 2.5
_MOST_TRIALS = 200
_PARTS = 1_000  # a hypothesis keeps at least one part in so many of its class
_MOST_HYPOTHESES = 4_000  # of one cover
_WORDS_PER_CALL = 500_000  # hypotheses times words, between two chances to cancel
_COPIED_CELLS = 200_000  # that weights may add as copies of rows, beyond doubling the table


class Hypotheses(NamedTuple):
    """Hypothesis i has the tests `tests[starts[i]:starts[i + 1]]`, and votes for `labels[i]`."""

    tests: np.ndarray
    starts: np.ndarray
    labels: np.ndarray
    votes: np.ndarray

    def tests_of(self, index: int) -> np.ndarray:
        return self.tests[self.starts[index] : self.starts[index + 1]]


@dataclass(frozen=True)
class Covers:
    """The covers of `sample`, which holds the examples' `rows`: shuffled, and copied by weight."""

    grid: Grid
    sample: Sample
    rows: np.ndarray
    bags: list[np.ndarray]
    covers: list[Hypotheses]


def usual_count(n_rows: int) -> int:
    """300 covers for up to 2,000 rows, down to 120: those of a large table are steadier."""
    return N_STYLES * min(max(200_000 // n_rows, 40), 100)


def varied_covers(
    examples: Examples, n_covers: int, seed: int, callback: Callback | None = None
) -> Covers:
    """Each cover has its own random stream, so the number of threads changes nothing."""
    grid = Grid(examples, stage(callback, 0, 0.05))
    rows = np.random.default_rng(seed).permutation(_copies(examples))
    bins = grid.bins(examples.patterns.values, stage(callback, 0.05, 0.1))[rows]
    labels = examples.labels[rows].astype(np.int64)
    classes = np.array([bitset.pack(labels == label) for label in range(examples.n_classes)])
    sample = Sample(grid.layout, bins, grid.context(bins), labels, classes)
    styles = _styles(bins.shape[1], bitset.sizes(classes) / _PARTS)

    def grow(index: int, checkpoint: Callable[[], None]) -> tuple[np.ndarray, Hypotheses]:
        random = np.random.default_rng([seed, index])
        bag = bitset.pack((random.random(len(examples.labels)) < _BAG_SHARE)[rows])
        state = random.integers(2**63, size=1, dtype=np.uint64)
        return bag, _cover(sample, styles[index % N_STYLES], bag, state, checkpoint)

    grown = map_in_threads(grow, range(n_covers), stage(callback, 0.1))
    return Covers(grid, sample, rows, [bag for bag, _ in grown], [cover for _, cover in grown])


def concatenate(covers: Sequence[Hypotheses]) -> Hypotheses:
    lengths = np.concatenate([np.diff(cover.starts) for cover in covers])
    return Hypotheses(
        np.concatenate([cover.tests for cover in covers]),
        _starts(lengths),
        np.concatenate([cover.labels for cover in covers]),
        np.concatenate([cover.votes for cover in covers]),
    )


def _copies(examples: Examples) -> np.ndarray:
    """Each row as often as it weighs, or as near to that as the room allows."""
    weights, (n_rows, n_features) = examples.weights, examples.patterns.values.shape
    room = max(2 * n_rows, min(_COPIED_CELLS // n_features, 20 * n_rows))
    unit = max(weights.min(), weights.sum() / room)
    return np.repeat(np.arange(n_rows), np.maximum(np.rint(weights / unit), 1).astype(np.int64))


def _styles(n_features: int, min_rows: np.ndarray) -> list[Growth]:
    """Tolerant of noise, pure and greedy, pure and nearly random."""
    return [
        Growth(min(6 + n_features // 3, _MOST_TRIALS), _TOLERANT_PRICE, True, min_rows),
        Growth(min(3 + n_features // 4, _MOST_TRIALS), -np.inf, True, min_rows),
        Growth(min(2 + n_features // 12, _MOST_TRIALS), -np.inf, False, min_rows),
    ]


def _cover(
    sample: Sample,
    growth: Growth,
    bag: np.ndarray,
    state: np.ndarray,
    checkpoint: Callable[[], None],
) -> Hypotheses:
    room, step = min(len(sample.labels), _MOST_HYPOTHESES), max(_WORDS_PER_CALL // len(bag), 1)
    tests, facts = np.empty((room, MAX_TESTS), np.int32), np.empty((room, 5), np.int64)
    fresh, count = bag.copy(), 0
    while count < room and fresh.any():
        checkpoint()
        part = slice(count, count + step)
        count += extend_cover(sample, growth, bag, fresh, state, tests[part], facts[part])
    labels, lengths, own, foes, new = facts[:count].T
    # Pure and large hypotheses say more; one that mostly repeats earlier ones says less.
    votes = (own / (own + foes)) ** 2 * own / (own + 2) * np.sqrt(new / np.maximum(own, 1))
    used = tests[:count][np.arange(MAX_TESTS) < lengths[:, None]]
    return Hypotheses(used, _starts(lengths), labels.astype(np.int32), votes.astype(np.float32))


def _starts(lengths: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
