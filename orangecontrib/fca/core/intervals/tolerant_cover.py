"""The default search: a short list of hypotheses that may hold some rows of other classes."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..parallel import map_in_threads
from ..progress import Callback, stage
from .binning import Binning
from .blurring import with_blurred_copies
from .calibration import probabilities
from .growing import grow
from .held_out import STEP, Rung, best_rung, best_step, climb, held_out_weights, tally
from .list_search import BoxList, ListSearch
from .refining import best_of, refine, within_cap
from .rules import Branch, DecisionList, Examples, centre_thresholds, matching
from .shape import ANY_SHAPE, Shape

# doc/methods.md names the tables that chose these.
_PRIOR = 20.0  # rows; the m of the m-estimate
_BLURRED_PRIOR = 15.0
_FOLD_PRIORS = (1.0, 2.5, 0.6, 1.4)  # times the prior, so that the folds' lists differ
_PRICE = 0.5  # errors that a test must save
_BLURRED_PRICE = 0.4
_LOWEST_PRICE = 1e-4
_COPIES, _FOLD_COPIES = 15_000, 2_500
_MEDIUM = 2_000  # rows; from here on two folds hold out enough
_LARGE = 6_000  # one fold does, and blurring is too slow
_COARSE_TO_FINE = (16, 4, 1)  # times the price


class _Recipe(NamedTuple):
    prior: float
    price: float
    is_blurred: bool = False


class _Choice(NamedTuple):
    """The rows and the price to fit to, lists to start from, and how folds did at that price."""

    search: ListSearch
    price: float
    pruning: float
    lists: list[BoxList]
    rungs: list[Rung]
    sharp: BoxList | None = None  # fitted to the real rows alone


def tolerant_cover(
    examples: Examples,
    *,
    noise: float,
    min_support: float,
    pruning: float | None,
    seed: int,
    shape: Shape = ANY_SHAPE,
    callback: Callback | None = None,
) -> DecisionList:
    """A list in which at most `noise` of the weight that a rule decides is of other classes.

    `pruning` scales the number of errors that a test must save. If it is None, held-out rows
    choose it. In a large table they may also raise a given one.
    """
    report = stage(callback, 0, 0.75)
    binning, worth = Binning(examples, report), shape.worth(examples)
    real = ListSearch(
        binning, binning.bins(examples.patterns.values, report), examples.labels,
        examples.weights * worth[examples.labels], examples.weights, worth, noise, min_support,
        shape,
    )  # fmt: skip
    if len(examples.labels) >= _LARGE and pruning != 0:
        choice = _choose_on_one_fold(real, examples, pruning or 1.0, seed, report)
    else:
        choice = _choose_on_folds(real, examples, pruning, seed, report)
    found = choice.lists[0]
    if pruning != 0:
        found = best_of(choice.search, choice.lists, choice.price, stage(callback, 0.75, 0.95))
    sharp = choice.sharp
    if sharp and 2 * sharp.n_tests <= found.n_tests and real.errors(sharp) < real.errors(found):
        found = sharp
    found, branches = _finish(found, real, examples, stage(callback, 0.95))
    counts = tally(choice.search, found)
    shares = probabilities(counts, found.labels, choice.rungs, label_leads=not shape.balance)
    return DecisionList(branches, found.default, shares, choice.pruning)


def _choose_on_one_fold(
    real: ListSearch, examples: Examples, pruning: float, seed: int, report: Callback
) -> _Choice:
    """Fit ever finer lists until one clearly fits noise, on which finer ones would take long."""

    def recipe_at(price: float) -> _Recipe:
        return _Recipe(_PRIOR * (price / _PRICE / pruning) ** 0.75, price)

    weights = held_out_weights(examples, np.random.default_rng(seed))[0]
    training, held_out = real.subset(examples.weights - weights), real.subset(weights)
    ladders: list[list[Rung]] = []
    for done, coarseness in enumerate(_COARSE_TO_FINE):
        recipe = recipe_at(_PRICE * pruning * coarseness)
        found = _fit(training, recipe, stage(report, done / 4, (done + 1) / 4))
        fewest = min((rung.errors for ladder in ladders for rung in ladder), default=np.inf)
        waiting = stage(report, (done + 1) / 4, (done + 1) / 4)
        ladders.append(climb(training, held_out, found, recipe.price, True, waiting))
        if ladders[-1][0].errors > fewest + fewest**0.5:
            break
    best = best_rung([rung for ladder in ladders for rung in ladder])
    nearest = [min(ladder, key=lambda rung: abs(rung.price - best.price)) for ladder in ladders]
    own = _fit(real, recipe_at(best.price), stage(report, 0.75))
    lists = [own, *(rung.found for rung in nearest)]
    return _Choice(real, best.price, best.price / _PRICE, lists, [best])


def _choose_on_folds(
    real: ListSearch, examples: Examples, pruning: float | None, seed: int, report: Callback
) -> _Choice:
    least, random = 1.0 if pruning is None else pruning, np.random.default_rng(seed)
    recipe, search, found, sharp = _first_fit(real, examples, least, random, stage(report, 0, 0.5))

    def try_fold(job: tuple[int, np.ndarray], checkpoint: Callable[[], None]) -> list[Rung]:
        fold, held_out = job
        kept, check = examples.weights - held_out, lambda _: checkpoint()
        training = real.subset(kept)
        if recipe.is_blurred:
            own = np.random.default_rng([seed, fold])
            training = with_blurred_copies(
                training, examples.subset(kept), _FOLD_COPIES, own, check
            )
        start = _fit(training, recipe._replace(prior=recipe.prior * _FOLD_PRIORS[fold]), check)
        return climb(training, real.subset(held_out), start, recipe.price, pruning is None, check)

    n_folds = 4 if len(real.labels) < _MEDIUM else 2 if len(real.labels) < _LARGE else 1
    jobs = list(enumerate(held_out_weights(examples, random)[:n_folds]))
    ladders = map_in_threads(try_fold, jobs, stage(report, 0.5))
    step = best_step(ladders)
    for lower in range(1, step):
        found = refine(search, found, recipe.price * STEP**lower, stage(report, 1))
    rungs = [ladder[min(step, len(ladder) - 1)] for ladder in ladders]
    lists = [found, *(rung.found for rung in rungs)]
    return _Choice(search, recipe.price * STEP**step, least * STEP**step, lists, rungs, sharp)


def _first_fit(
    real: ListSearch,
    examples: Examples,
    pruning: float,
    random: np.random.Generator,
    report: Callback,
) -> tuple[_Recipe, ListSearch, BoxList, BoxList | None]:
    """Fit to blurred rows, unless the real ones have a much simpler explanation.

    Among few rows, many boxes are pure by luck. Blurring prefers those with room around them,
    but it spoils boundaries that really are sharp. So a sharp list that lost is returned too.
    """
    recipe = _Recipe(_PRIOR, _PRICE * pruning) if pruning else _Recipe(1.0, _LOWEST_PRICE)
    if not pruning:
        return recipe, real, _fit(real, recipe, report), None

    def pessimistic_errors(found: BoxList, per_test: float) -> float:
        return real.errors(found) + per_test * found.n_tests

    recipes = [recipe, recipe._replace(prior=10 * _PRIOR)]
    lists = [_fit(real, recipes[i], stage(report, i / 10, (i + 1) / 10)) for i in range(2)]
    best = int(np.argmin([pessimistic_errors(found, 1.5) for found in lists]))
    blurring = _Recipe(_BLURRED_PRIOR, _BLURRED_PRICE * pruning, is_blurred=True)
    with_copies = with_blurred_copies(real, examples, _COPIES, random, stage(report, 0.2))
    blurred = _fit(with_copies, blurring, stage(report, 0.2))
    if pessimistic_errors(lists[best], 1.5) < pessimistic_errors(blurred, 0.5):
        return recipes[best], real, lists[best], None
    return blurring, with_copies, blurred, lists[best]


def _fit(search: ListSearch, recipe: _Recipe, report: Callback) -> BoxList:
    found = grow(search, recipe.prior, recipe.price, stage(report, 0, 0.6))
    found = refine(search, found, recipe.price, stage(report, 0.6, 0.9), passes=2)
    return within_cap(search, found, recipe.price, stage(report, 0.9))


def _finish(
    found: BoxList, search: ListSearch, examples: Examples, report: Callback
) -> tuple[BoxList, list[Branch]]:
    """Turn bins into thresholds, keeping the rules that meet the limits on the real rows."""
    values, rows = examples.patterns.values, np.arange(len(examples.labels))
    is_left = np.ones(len(rows), bool)
    boxes, branches = [], []
    for done, box in enumerate(found.boxes):
        report(done / len(found.boxes))
        tests = search.binning.tests(box)
        decided = matching(tuple((test,) for test in tests), values, rows)
        support = examples.counts(decided)
        counts = support * search.worth
        if not counts[box.label] or counts[box.label] < counts.max():
            continue
        if support.sum() < search.min_support or not search.is_pure_enough(box.label, support):
            continue
        if len(decided) == len(rows):
            break
        hypothesis = examples.patterns.intent(decided[examples.labels[decided] == box.label])
        boxes.append(box)
        branches.append(Branch(centre_thresholds(tests, examples, rows), box.label, hypothesis))
        is_left[decided] = False
        rows = rows[is_left[rows]]
    default = int((examples.counts(rows) * search.worth).argmax())
    while branches and branches[-1].label == default:
        branches.pop()
    return BoxList(boxes[: len(branches)], default), branches
