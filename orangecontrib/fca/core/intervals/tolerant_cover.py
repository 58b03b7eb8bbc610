"""The default search: a short list of hypotheses that may hold some rows of other classes."""

from dataclasses import replace

import numpy as np

from ..progress import Callback, stage
from .binning import Binning
from .list_search import BoxList, ListSearch
from .rules import Branch, DecisionList, Examples, centre_thresholds, matching

# doc/methods.md names the tables that chose these.
_PRIOR = 20.0  # rows; the m of the m-estimate, which grows with classes beyond _PRIOR_ROWS
_PRIOR_ROWS = 500
_PRICE = 0.5  # errors that a test must save
_BLURRED_PRICE = 0.4
_LOWEST_PRICE = 1e-4
_PASSES = 3
_LARGE = 6_000  # rows; from here on blurring is too slow, and a held-out part is large enough
_COPIES = 6_000
_MOST_COPIED_CELLS = 2_000_000
_COPY_SHARE = 0.8  # of a row's weight
_BLUR = 0.4  # of a feature's spread within classes
_SWAP_CHANCE = 0.2


def tolerant_cover(
    examples: Examples,
    *,
    noise: float,
    min_support: float,
    pruning: float,
    seed: int,
    callback: Callback | None = None,
) -> DecisionList:
    """A list in which at most `noise` of the weight that a rule decides is of other classes.

    `pruning` scales the number of errors that a test must save.
    """
    report = stage(callback, 0, 0.9)
    binning, random = Binning(examples, report), np.random.default_rng(seed)
    search = ListSearch(
        binning, binning.bins(examples.patterns.values, report), examples.labels, examples.weights,
        examples.weights, examples.n_classes, noise, min_support,
    )  # fmt: skip
    if not pruning:
        found = _fit(search, 1.0, _LOWEST_PRICE, report)
    elif len(examples.labels) >= _LARGE:
        found = _fit_large(search, pruning, random, report)
    else:
        found = _fit_small(search, examples, pruning, random, report)
    return _finish(found, search, examples, stage(callback, 0.9))


def _fit(
    search: ListSearch, prior: float, price: float, report: Callback, passes: int = _PASSES
) -> BoxList:
    class_size = search.weights.sum() / len(np.unique(search.labels))
    prior *= max(class_size / _PRIOR_ROWS, 1) ** 0.5
    found = search.grow(prior, price, stage(report, 0, 0.6))
    edges = np.linspace(0.6, 1, passes + 1)
    for start, end in zip(edges[:-1], edges[1:], strict=True):
        found = search.refine(found, price, stage(report, start, end))
    return found


def _fit_small(
    search: ListSearch,
    examples: Examples,
    pruning: float,
    random: np.random.Generator,
    report: Callback,
) -> BoxList:
    """Fit to blurred rows, unless the rows as they are have a much simpler explanation.

    Among few rows, many boxes are pure by luck. Blurring prefers those with room around them,
    but it spoils boundaries that really are sharp.
    """

    def pessimistic_errors(found: BoxList, per_test: float) -> float:
        return search.errors(found) + per_test * sum(box.costs.sum() for box in found.boxes)

    price = _PRICE * pruning
    sharp = min(
        _fit(search, _PRIOR, price, stage(report, 0, 0.15)),
        _fit(search, 10 * _PRIOR, price, stage(report, 0.15, 0.25)),
        key=lambda found: pessimistic_errors(found, 1.5),
    )
    with_copies = _with_blurred_copies(search, examples, random, stage(report, 0.25))
    blurred = _fit(with_copies, _PRIOR, _BLURRED_PRICE * pruning, stage(report, 0.25))
    return sharp if pessimistic_errors(sharp, 1.5) < pessimistic_errors(blurred, 0.5) else blurred


def _fit_large(
    search: ListSearch, pruning: float, random: np.random.Generator, report: Callback
) -> BoxList:
    """Raise the price of a test for as long as that does not hurt on a held-out fifth."""
    is_held_out = random.random(len(search.labels)) < 0.2
    for label in np.flatnonzero(np.bincount(search.labels) < 50):  # too rare to spare any
        is_held_out[search.labels == label] = False
    training, held_out = search.subset(~is_held_out), search.subset(is_held_out)
    price = _PRICE * pruning
    found = _fit(training, _PRIOR, price, stage(report, 0, 0.7), passes=1)
    fewest = held_out.errors(found)
    while price < len(search.labels) ** 0.5 * search.weights.mean():
        simpler = training.refine(found, 2 * price, lambda _: report(0.7))
        errors = held_out.errors(simpler)
        if errors > fewest + 0.5 * fewest**0.5:  # more than chance explains
            break
        found, price, fewest = simpler, 2 * price, min(fewest, errors)
    found = search.refine(found, price, stage(report, 0.7, 0.85))
    return search.refine(found, price, stage(report, 0.85))


def _with_blurred_copies(
    search: ListSearch, examples: Examples, random: np.random.Generator, report: Callback
) -> ListSearch:
    """Share each row's weight with copies that lie a little to the side."""
    values, labels = examples.patterns.values, examples.labels
    n_rows = len(labels)
    each = int(np.clip(min(_COPIES // n_rows, _MOST_COPIED_CELLS // values.size), 3, 30))
    source = np.tile(np.arange(n_rows), each)
    by_class, class_sizes = np.argsort(labels, kind="stable"), np.bincount(labels)
    class_starts = np.cumsum(class_sizes) - class_sizes
    classmates = by_class[
        class_starts[labels[source]] + random.integers(class_sizes[labels[source]])
    ]
    copies = np.empty((len(source), values.shape[1]), order="F")
    for feature, column in enumerate(values.T):
        report(0)
        if examples.patterns.categorical[feature]:
            swaps = random.random(len(source)) < _SWAP_CHANCE
            copies[:, feature] = column[np.where(swaps, classmates, source)]
        else:
            spread = _spread(column, labels)[source]
            copies[:, feature] = column[source] + _BLUR * spread * random.normal(size=len(source))
    weights = examples.weights
    return replace(
        search,
        bins=np.hstack([search.bins, search.binning.bins(copies, report)]),
        labels=np.concatenate([labels, labels[source]]),
        weights=np.concatenate([weights * (1 - _COPY_SHARE), weights[source] * _COPY_SHARE / each]),
        support=np.concatenate([weights, np.zeros(len(source))]),
    )


def _spread(column: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each row, a robust deviation within classes: half its own class's, half the pooled."""
    spread, finite = np.zeros(len(column)), np.abs(column) < 1e300
    column, labels = column[finite], labels[finite]
    if not len(column):
        return spread
    sizes = np.bincount(labels)
    middles = np.minimum(np.cumsum(sizes) - sizes + sizes // 2, len(column) - 1)
    deviations = np.abs(column - column[np.lexsort((column, labels))[middles]][labels])
    own = np.bincount(labels, deviations) / np.maximum(sizes, 1)
    # In the dense end of a skewed feature, stay among the nearest two fifths of the rows.
    ordered, reach = np.sort(column), len(column) // 5
    low = ordered[np.maximum(np.searchsorted(ordered, column) - reach, 0)]
    high = ordered[np.minimum(np.searchsorted(ordered, column, "right") + reach, len(column) - 1)]
    spread[finite] = np.minimum(1.25 * (own[labels] + deviations.mean()) / 2, high - low)
    return spread


def _finish(
    found: BoxList, search: ListSearch, examples: Examples, report: Callback
) -> DecisionList:
    """Turn bins into thresholds, keeping the rules that meet the limits on the real rows."""
    values, rows = examples.patterns.values, np.arange(len(examples.labels))
    is_left = np.ones(len(rows), bool)
    branches = []
    for done, box in enumerate(found.boxes):
        report(done / len(found.boxes))
        tests = search.binning.tests(box)
        decided = matching(tuple((test,) for test in tests), values, rows)
        counts = examples.counts(decided)
        own, support = counts[box.label], counts.sum()
        if not own or own < counts.max() or support < search.min_support:
            continue
        if support - own > search.noise * support:
            continue
        if len(decided) == len(rows):
            break
        hypothesis = examples.patterns.intent(decided[examples.labels[decided] == box.label])
        branches.append(Branch(centre_thresholds(tests, examples, rows), box.label, hypothesis))
        is_left[decided] = False
        rows = rows[is_left[rows]]
    default = int(examples.counts(rows).argmax())
    while branches and branches[-1].label == default:
        branches.pop()
    return DecisionList(branches, default)
