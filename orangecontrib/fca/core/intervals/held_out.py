"""Hold rows out, and see how a list does on them as its pruning rises."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..progress import Callback
from .list_search import BoxList, ListSearch
from .refining import refine
from .rules import Examples

STEP = 1.5  # by which the pruning rises
_FOLDS = 4
_BREVITY, _BREVITY_OF_LARGE = 1.5, 0.5  # standard errors that losing all tests is worth
_FEW_TESTS = 20
_CAUTION = 0.3  # standard errors that each step must gain


class Rung(NamedTuple):
    """A fold's list at one pruning. The tables have a row for each rule and the default."""

    found: BoxList
    price: float
    training: np.ndarray  # as from `tally`
    held_out: np.ndarray  # the weight of each class
    errors: float


def held_out_weights(examples: Examples, random: np.random.Generator) -> list[np.ndarray]:
    """For each fold, the weight that it holds out of each row.

    Each class is dealt out like cards, so a small one is held out as evenly as a large one. A row
    that stands for several observations is dealt as that many.
    """
    order = np.lexsort((random.random(len(examples.labels)), examples.labels))
    sizes = examples.multiplicities.astype(np.int64)
    ends = np.empty_like(sizes)
    ends[order] = np.cumsum(sizes[order])
    dealt = [(ends + fold) // _FOLDS - (ends - sizes + fold) // _FOLDS for fold in range(_FOLDS)]
    usable = [part for part in dealt if 0 < part.sum() < sizes.sum()]
    return [examples.weights * (part / sizes) for part in usable]


def tally(search: ListSearch, found: BoxList) -> np.ndarray:
    """The real weight of each class under each rule, half of it moved to where its copies fall."""
    blurred = search.weights / search.worth[search.labels]
    return search.table(found, search.first_match(found), (search.support + blurred) / 2)


def climb(
    training: ListSearch,
    held_out: ListSearch,
    found: BoxList,
    price: float,
    rises: bool,
    report: Callback,
) -> list[Rung]:
    """The list at `price` and, if it `rises`, at each step until it is empty or clearly worse."""
    ladder: list[Rung] = []
    while True:
        table = held_out.table(found, held_out.first_match(found), held_out.support)
        costs = table * held_out.worth
        errors = costs.sum() - costs[np.arange(len(costs)), found.labels].sum()
        ladder.append(Rung(found, price, tally(training, found), table, max(float(errors), 0)))
        fewest = min(rung.errors for rung in ladder)
        if not rises or not found.boxes or errors > fewest + 2 * fewest**0.5 + 2:
            return ladder
        price *= STEP
        found = refine(training, found, price, report)


def best_rung(rungs: Sequence[Rung]) -> Rung:
    errors, tests = np.array([(rung.errors, rung.found.n_tests) for rung in rungs]).T
    return rungs[int(np.argmin(_costs(errors, tests, _BREVITY_OF_LARGE)))]


def best_step(ladders: Sequence[Sequence[Rung]]) -> int:
    """The step at which the folds together do best.

    Few held-out rows often favour a step by luck, and a fold's list has fewer rows behind each
    rule than the final one. So each step must show a gain.
    """
    if not ladders:
        return 0
    ends = [len(ladder) for ladder in ladders if ladder[-1].found.boxes]  # those that gave up
    steps = np.arange(min(ends) if ends else max(map(len, ladders)))
    rungs = [[ladder[min(step, len(ladder) - 1)] for ladder in ladders] for step in steps]
    errors = np.array([sum(rung.errors for rung in row) for row in rungs])
    tests = np.array([np.mean([rung.found.n_tests for rung in row]) for row in rungs])
    return int(np.argmin(_costs(errors, tests, _BREVITY) + _CAUTION * steps))


def _costs(errors: np.ndarray, tests: np.ndarray, brevity: float) -> np.ndarray:
    """In standard errors. The shorter list wins unless it errs more than chance explains."""
    return errors / (errors.min() + 1) ** 0.5 + brevity * tests / (tests.max() + _FEW_TESTS)
