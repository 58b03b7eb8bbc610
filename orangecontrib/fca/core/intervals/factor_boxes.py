"""Hypotheses that serve as features: each class in turn gets a box where it is still underrated.

Every box adds the same small step to its class's score, so many overlap. Rows that are alike for
the classes then share most of their boxes, and the first boxes are those that a tree wants.
"""

import numpy as np

from .. import bitset
from ..progress import Callback, stage
from .additive import Fit, shift, totals
from .lesson import Box, Lesson

# doc/methods.md names the tables that chose these.
COPIES_SHARE = 0.8  # of the lesson's weight
_PER_CLASS, _MOST, _FEWEST_PER_CLASS = 70, 600, 2
_JUDGED_STEP, _TAKEN_STEP = 1.45, 0.4  # a box is shaped for a long step, so that it is pure
_PRICE = 0.004  # of a comparison, as a share of all that is at stake; more classes lower it
_JITTER = 0.1  # the variance of the random factor on each row's weight
_OFFERED = 0.3  # the share of the starts that one search may choose from


def factor_boxes(
    lesson: Lesson, most: int | None, seed: int, callback: Callback | None = None
) -> list[tuple[Box, int]]:
    """Distinct boxes, each with its class. Without `most`, their number follows the classes'."""
    random, report = np.random.default_rng(seed), stage(callback)
    sizes = bitset.sizes(lesson.classes)
    classes = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    if not len(lesson.extents):
        return []
    usual = max(min(_PER_CLASS * len(classes), _MOST), _FEWEST_PER_CLASS * len(classes))
    n_searches = 5 * most if most else usual
    # A vote among many classes is spread thin, and would soon leave no box anything to gain.
    targets = (lesson.targets / lesson.targets.max(axis=1, keepdims=True)) ** (len(classes) / 2)
    targets /= targets.sum(axis=1, keepdims=True)
    prior = lesson.weights @ targets / lesson.weights.sum()
    fit = Fit(lesson.weights, targets, np.tile(prior, (len(lesson.weights), 1)))
    found: dict[bytes, tuple[Box, int]] = {}
    for index in range(n_searches):
        report(index / n_searches)
        label = int(classes[index % len(classes)])
        box = _search(lesson, fit, label, _PRICE / np.sqrt(len(classes)), random)
        shift(fit, box.rows, _TAKEN_STEP * (np.arange(len(sizes)) == label))
        counts = bitset.overlaps(box.rows[None], lesson.classes)[0]
        if counts[label] * sizes.sum() > counts.sum() * sizes[label]:  # it speaks for its class
            found.setdefault(box.rows.tobytes(), (box, label))
        if len(found) == most:
            break
    return list(found.values())


def _search(lesson: Lesson, fit: Fit, label: int, price: float, random: np.random.Generator) -> Box:
    """A box whose rows gain much log-likelihood by a step of their score for the class."""
    cost = np.log1p(fit.probabilities[:, label] * np.expm1(_JUDGED_STEP))
    profit = fit.weights * (_JUDGED_STEP * fit.targets[:, label] - cost)
    profit *= random.gamma(1 / _JITTER, _JITTER, len(profit))
    offered = random.permutation(len(lesson.extents))[: 1 + int(_OFFERED * len(lesson.extents))]
    start = lesson.start(int(offered[totals(lesson.extents[offered], profit).argmax()]))
    return lesson.reshaped(start, profit, price * np.abs(profit).sum())
