"""Factors that may cover zeros and miss ones: as few wrong cells as the search can reach.

It finds a solution for one factor, then two, and so on, each from the last. The one that is asked
for, or that describes the data most briefly, is then searched at length. Many rows are first
sampled. The effort is counted in steps and split among a fixed number of chains, so the result
depends on neither the clock nor the number of cores.
"""

from collections.abc import Callable
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ..context import Context
from ..parallel import map_in_threads
from ..progress import Callback, stage
from .annealing import Effort, Solution, anneal
from .assignment import assign_rows
from .cells import Cells, count_inside
from .descent import Side, improve_side, new_scratch
from .description import description_length

MAX_CHOSEN = 64  # factors, when the search chooses their number

_SAMPLE_ONES = 100_000
_SAMPLE_ROWS = (2_048, 16_384)
_PATIENCE = 6  # numbers of factors that are tried beyond the best
_LOOK_BACK = 2  # smaller solutions that a new one may improve
_GROWING_CHAINS, _GROWING_WORK = 4, 5_000_000
_FINAL_CHAINS, _FINAL_WORK = 8, 40_000_000
_FINAL_ROUNDS = 3
_REFITS = 2  # of the intents to all rows

_wrong_cells = attrgetter("n_wrong")


class Found(NamedTuple):
    extents: np.ndarray
    intents: np.ndarray
    error_curve: np.ndarray  # the share of the known cells that is wrong with 0, 1, ... factors
    at_limit: bool  # whether the choice of their number stopped at the most that were allowed


def tolerant(
    cells: Cells, n_factors: int | None, max_factors: int | None, seed: int, callback: Callback
) -> Found:
    """At most `n_factors` factors; if that is None, as many up to `max_factors` as pay."""
    sample = _sample(cells, np.random.default_rng(seed))
    searching = 0.9 if sample is cells else 0.5
    report = stage(callback, 0, 0.6 * searching)
    if n_factors is None:
        path, n_factors = _choose(sample, max_factors or MAX_CHOSEN, seed, report)
        at_limit = n_factors == (max_factors or MAX_CHOSEN) and path[n_factors].n_wrong > 0
    else:
        path, at_limit = _grow_to(sample, n_factors, seed, report), False
    size = min(n_factors, len(path) - 1)
    if size:
        path[size] = _polish(sample, path[size], seed, stage(callback, 0.6 * searching, searching))
    intents = _ordered(sample, np.unique(path[size].intents.T[path[size].worth > 0], axis=0))
    extents, intents = _refit(cells, intents, stage(callback, searching, 1))
    wrong = np.minimum.accumulate([step.n_wrong for step in path])
    return Found(extents, intents, wrong / max(int(sample.known.supports.sum()), 1), at_limit)


def _sample(cells: Cells, random: np.random.Generator) -> Cells:
    """Random rows: more of a sparse matrix, whose rows say less."""
    n_objects, n_ones = cells.ones.n_objects, max(int(cells.ones.supports.sum()), 1)
    size = int(np.clip(_SAMPLE_ONES * n_objects // n_ones, *_SAMPLE_ROWS))
    if size >= n_objects:
        return cells
    rows = np.sort(random.choice(n_objects, size, replace=False))
    return Cells(*(Context.from_rows(part.rows[rows], part.n_attributes) for part in cells))


def _grow(cells: Cells, path: list[Solution], seed: int, checkpoint: Callback) -> bool:
    """Add a solution with one more factor, unless the last is exact. Return whether it did.

    That may improve the `_LOOK_BACK` solutions before it.
    """
    size = len(path)
    if not path[-1].n_wrong or size > _shorter_side(cells):
        return False
    effort = Effort(6, 20 + 2 * size, _GROWING_WORK)
    starts = [path[-1].grown()] * _GROWING_CHAINS
    path.append(_run_chains(cells, starts, effort, [seed, size, 0], checkpoint)[0])
    for smaller in range(size - 1, max(size - 1 - _LOOK_BACK, 0), -1):
        (settled,) = _run_chains(cells, [path[smaller + 1].shrunk()], Effort(0, 0, 0), [seed], None)
        if settled.n_wrong >= path[smaller].n_wrong:
            break
        path[smaller] = settled
    return True


def _no_factors(cells: Cells) -> Solution:
    ones = cells.ones
    intents, extents = (
        np.empty((sets.shape[1], 0), np.uint64) for sets in (ones.rows, ones.columns)
    )
    return Solution(intents, extents, np.empty(0, np.int64), int(ones.supports.sum()))


def _grow_to(cells: Cells, n_factors: int, seed: int, callback: Callback) -> list[Solution]:
    """The solutions with 0, 1, ... factors."""
    path, last = [_no_factors(cells)], n_factors + _LOOK_BACK
    for done in range(last):
        if not _grow(cells, path, seed, stage(callback, done / last, (done + 1) / last)):
            break
    return path


def _choose(cells: Cells, limit: int, seed: int, callback: Callback) -> tuple[list[Solution], int]:
    """The solutions, and the number of factors in the one with the shortest description."""
    path = [_no_factors(cells)]
    lengths = [description_length(cells, path[0])]
    growing = True
    while growing and len(lengths) <= min(np.argmin(lengths) + _PATIENCE, limit):
        start, end = (size / (size + 2 * _PATIENCE) for size in (len(path) - 1, len(path)))
        growing = _grow(cells, path, seed, stage(callback, start, end))
        n_settled = max(len(path) - _LOOK_BACK, 0) if growing else limit + 1
        lengths += [description_length(cells, step) for step in path[len(lengths) : n_settled]]
    return path, int(np.argmin(lengths))


def _polish(cells: Cells, start: Solution, seed: int, callback: Callback) -> Solution:
    """Anneal in rounds. After each, the better half of the chains replaces the worse."""
    size = len(start.worth)
    effort = Effort(4, 4 * size * min(_shorter_side(cells), 32), _FINAL_WORK)
    best = [start] * _FINAL_CHAINS
    for done in range(_FINAL_ROUNDS):
        report = stage(callback, done / _FINAL_ROUNDS, (done + 1) / _FINAL_ROUNDS)
        starts = best[: _FINAL_CHAINS // 2] * 2
        best = _run_chains(cells, starts, effort, [seed, size, 1 + done], report)
    return best[0]


def _run_chains(
    cells: Cells, starts: list[Solution], effort: Effort, seed: list[int], callback: Callback | None
) -> list[Solution]:
    """The result of a chain from each start, the best first."""

    def run(chain: int, checkpoint: Callable[[], None]) -> Solution:
        random = np.random.default_rng([*seed, chain])
        return anneal(cells, starts[chain], effort, random, checkpoint)

    return sorted(map_in_threads(run, range(len(starts)), callback), key=_wrong_cells)


def _ordered(cells: Cells, intents: np.ndarray) -> np.ndarray:
    """First the factors whose rectangles hold the most ones beyond their zeros."""
    n_ones, n_known = count_inside(cells, assign_rows(cells, intents), intents)
    return intents[np.argsort(n_known - 2 * n_ones, kind="stable")]


def _refit(cells: Cells, intents: np.ndarray, callback: Callback) -> tuple[np.ndarray, np.ndarray]:
    """Fit the intents to all rows. The extents are those that new rows would get."""
    done = 0
    while True:
        report = stage(callback, done / (done + 1), (done + 1) / (done + 2))
        extents = assign_rows(cells, intents, stage(report, 0, 0.9))
        improved = intents
        if done < _REFITS and len(intents):
            improved = _improve_columns(cells, extents, intents, stage(report, 0.9, 1))
        improved = improved[count_inside(cells, extents, improved)[0] > 0]
        if np.array_equal(improved, intents):
            return extents, intents
        intents, done = improved, done + 1


def _improve_columns(
    cells: Cells, extents: np.ndarray, intents: np.ndarray, callback: Callback
) -> np.ndarray:
    patterns, members = np.array(extents.T, order="C"), np.array(intents.T, order="C")
    scratch, flags = new_scratch(len(intents), len(patterns)), np.zeros(len(intents), bool)
    for word in range(len(members)):
        ones, known = (part.columns[64 * word : 64 * (word + 1)] for part in cells)
        improve_side(Side(ones, known, patterns, members[word:], flags, flags), scratch, True)
        callback(word / len(members))
    return np.ascontiguousarray(members.T)


def _shorter_side(cells: Cells) -> int:
    """That many factors, one for each line, make no cell wrong."""
    return min(cells.ones.n_objects, cells.ones.n_attributes)
