"""Many varied covers by hypotheses, each of a random bag of the rows, grown on all cores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from .. import bitset
from ..bitset import ONE
from ..jit import kernel, lowest_bit
from ..parallel import map_in_threads
from ..progress import Callback, stage
from .grid import Grid
from .rules import Examples
from .seeded_cover import MAX_TESTS, Growth, Sample, extend_cover, passing

N_STYLES = 3  # cover i has style i % N_STYLES

# doc/methods.md names the tables that chose these.
_BAG_SHARE = 0.8
_TOLERANT_PRICE = 2.5
_MOST_TRIALS = 200
_PARTS = 1_000  # a hypothesis keeps at least one part in so many of its class
_MOST_HYPOTHESES = 4_000  # of one cover
_TRIAL_COVERS = 2 * N_STYLES  # they tell noise from an intricate boundary
_PURE_LEAD, _LEAST_RIGHT = 1.05, 0.4  # what the pure ones' share of right votes must pass
_NOISY_LENGTHS, _ROWS_PER_NOISY, _TIMES_TOLERANT = (400, 2_500), 16, 3
_MOST_LEFT = 0.3  # a cover that leaves less of its bag at that length is finished all the same
_WORDS_PER_CALL = 500_000  # hypotheses times words, between two chances to cancel
_JUDGED_CELLS = 1_000_000  # rows times classes, on which the trial covers vote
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
    rows = np.random.default_rng(seed).permutation(_copies(examples, seed))
    bins = grid.bins(examples.patterns.values, stage(callback, 0.05, 0.1))[rows]
    labels = examples.labels[rows].astype(np.int64)
    classes = np.array([bitset.pack(labels == label) for label in range(examples.n_classes)])
    sample = Sample(grid.layout, bins, grid.context(bins), labels, classes)
    styles = _styles(bins.shape[1], bitset.sizes(classes) / _PARTS)

    def grow(
        enough: int, index: int, checkpoint: Callable[[], None]
    ) -> tuple[np.ndarray, Hypotheses]:
        random = np.random.default_rng([seed, index])
        bag = bitset.pack((random.random(len(examples.labels)) < _BAG_SHARE)[rows])
        state = random.integers(2**63, size=1, dtype=np.uint64)
        return bag, _cover(sample, styles[index % N_STYLES], bag, state, enough, checkpoint)

    trial, rest = range(n_covers)[:_TRIAL_COVERS], range(n_covers)[_TRIAL_COVERS:]
    grown = map_in_threads(partial(grow, _MOST_HYPOTHESES), trial, stage(callback, 0.1, 0.15))
    if rest:
        grown += map_in_threads(partial(grow, _enough(sample, grown)), rest, stage(callback, 0.15))
    return Covers(grid, sample, rows, [bag for bag, _ in grown], [cover for _, cover in grown])


def concatenate(covers: Sequence[Hypotheses]) -> Hypotheses:
    lengths = np.concatenate([np.diff(cover.starts) for cover in covers])
    return Hypotheses(
        np.concatenate([cover.tests for cover in covers]),
        _starts(lengths),
        np.concatenate([cover.labels for cover in covers]),
        np.concatenate([cover.votes for cover in covers]),
    )


def _copies(examples: Examples, seed: int) -> np.ndarray:
    """Each row as often as it weighs, or as near to that as the room allows.

    Fractions are carried on to other rows of the class, so that 1.4 counts for more than 1.
    """
    weights, (n_rows, n_features) = examples.weights, examples.patterns.values.shape
    room = max(2 * n_rows, min(_COPIED_CELLS // n_features, 20 * n_rows))
    unit = max(weights.min(), weights.sum() / room)
    ties = np.random.default_rng(seed).random(len(weights))
    order = np.lexsort((ties, weights, examples.labels))
    ends = np.floor(np.cumsum(np.maximum(weights[order] / unit, 1)) + 0.5).astype(np.int64)
    return np.sort(np.repeat(order, np.diff(ends, prepend=0)))


def _styles(n_features: int, min_rows: np.ndarray) -> list[Growth]:
    """Tolerant of noise, pure and greedy, pure and nearly random."""
    return [
        Growth(min(6 + n_features // 3, _MOST_TRIALS), _TOLERANT_PRICE, True, min_rows),
        Growth(min(3 + n_features // 4, _MOST_TRIALS), -np.inf, True, min_rows),
        Growth(min(2 + n_features // 12, _MOST_TRIALS), -np.inf, False, min_rows),
    ]


def _enough(sample: Sample, trial: Sequence[tuple[np.ndarray, Hypotheses]]) -> int:
    """How many hypotheses a cover is worth.

    On noise, a pure cover needs one for every few rows, and about the rows outside its bag it
    is mostly wrong, or no more often right than a tolerant one.
    """
    n_rows, lengths = len(sample.labels), [len(cover.labels) for _, cover in trial]
    by_rows = int(np.clip(n_rows // _ROWS_PER_NOISY, *_NOISY_LENGTHS))
    enough = max(by_rows, _TIMES_TOLERANT * max(lengths[::N_STYLES]))
    if max(lengths) <= enough:
        return _MOST_HYPOTHESES
    judged = min(n_rows, _JUDGED_CELLS // len(sample.classes))
    votes = np.zeros((N_STYLES, judged, len(sample.classes)))
    for index, (bag, cover) in enumerate(trial):
        rows = bitset.full_set(judged)
        add_votes(cover, sample.columns, rows & ~bag[: len(rows)], votes[index % N_STYLES])
    right = votes[:, np.arange(judged), sample.labels[:judged]].sum(axis=1)
    tolerant, *pure = right / np.maximum(votes.sum(axis=(1, 2)), 1e-12)
    is_noise = np.mean(pure) <= max(_PURE_LEAD * tolerant, _LEAST_RIGHT)
    return enough if is_noise else _MOST_HYPOTHESES


def _cover(
    sample: Sample,
    growth: Growth,
    bag: np.ndarray,
    state: np.ndarray,
    enough: int,
    checkpoint: Callable[[], None],
) -> Hypotheses:
    room, step = min(len(sample.labels), _MOST_HYPOTHESES), max(_WORDS_PER_CALL // len(bag), 1)
    tests, facts = np.empty((room, MAX_TESTS), np.int32), np.empty((room, 5), np.int64)
    fresh, count = bag.copy(), 0
    for end in min(enough, room), room:
        while count < end and fresh.any():
            checkpoint()
            part = slice(count, min(count + step, end))
            count += extend_cover(sample, growth, bag, fresh, state, tests[part], facts[part])
        if bitset.sizes(fresh[None])[0] > _MOST_LEFT * bitset.sizes(bag[None])[0]:
            break
    labels, lengths, own, foes, new = facts[:count].T
    # Pure and large hypotheses say more; one that mostly repeats earlier ones says less.
    votes = (own / (own + foes)) ** 2 * own / (own + 2) * np.sqrt(new / np.maximum(own, 1))
    used = tests[:count][np.arange(MAX_TESTS) < lengths[:, None]]
    return Hypotheses(used, _starts(lengths), labels.astype(np.int32), votes.astype(np.float32))


def _starts(lengths: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


@kernel
def extent_into(tests: np.ndarray, columns: np.ndarray, rows: np.ndarray, into: np.ndarray) -> None:
    """Write those of `rows` that pass all the tests."""
    for word in range(len(rows)):
        into[word] = rows[word]
    for test in tests:
        for word in range(len(rows)):
            into[word] &= passing(columns, test, word)


@kernel
def add_votes(cover: Hypotheses, columns: np.ndarray, rows: np.ndarray, votes: np.ndarray) -> None:
    inside = np.empty(len(rows), np.uint64)
    for index in range(len(cover.labels)):
        tests = cover.tests[cover.starts[index] : cover.starts[index + 1]]
        extent_into(tests, columns, rows, inside)
        for word in range(len(rows)):
            rest = inside[word]
            while rest:
                votes[64 * word + lowest_bit(rest), cover.labels[index]] += cover.votes[index]
                rest &= rest - ONE
