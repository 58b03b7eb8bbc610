"""A few weighted hypotheses that together say what the vote of many covers says.

They are the terms of a logistic model. Each is chosen from the covers' hypotheses and reshaped to
what the others still get wrong. Then each in turn is exchanged for a fresh one, if that is better.
"""

from copy import copy
from typing import NamedTuple

import numpy as np

from .. import bitset
from ..progress import Callback, stage
from .additive import Fit, descend, shift, slopes
from .lesson import Box, Lesson

# doc/methods.md names the tables that chose these. Prices and gains are log-likelihoods.
COPIES_SHARE = 0.7  # of the lesson's weight
_RIDGE, _LASSO = 2.0, 0.05  # the classes share the ridge
_PRICE, _PRICE_PER_ROW = 0.1, 2e-4  # of a comparison; the larger counts
_LEAST_WEIGHT = 0.02
_DAMPING, _LONGEST_STEP = 0.5, 2.0
_TRIALS, _TURNS, _PASSES, _SWEEPS, _SETTLINGS = 3, 4, 2, 3, 3


class WeightedBoxes(NamedTuple):
    """A row's score for each class is `base` plus the `weights` of the boxes that hold it."""

    boxes: list[Box]
    weights: np.ndarray
    base: np.ndarray


def weighted_boxes(lesson: Lesson, most: int, callback: Callback | None = None) -> WeightedBoxes:
    """At most `most` boxes. Each raises only classes that are commoner inside it than outside."""
    model = _Model(lesson)
    for done in range(_PASSES + 1):
        report = stage(callback, done / (_PASSES + 1), (done + 1) / (_PASSES + 1))
        for index in range(len(model.boxes)):
            report(index / most)
            model = model.with_oldest_exchanged()
        while len(model.boxes) < most and model.add():
            report(len(model.boxes) / most)
        for _ in range(_SETTLINGS):
            for index in range(len(model.boxes)):
                report(1)
                model.settle(index)
            model.refit(_SWEEPS)
    for _ in range(10):
        report(1)
        model.refit(_SWEEPS)
    weights = _without_twins(model)
    used = np.flatnonzero((np.ptp(weights[1:], axis=1) >= _LEAST_WEIGHT) & model.signs[1:].any(1))
    return WeightedBoxes([model.boxes[i] for i in used], weights[1:][used], weights[0])


def _without_twins(model: "_Model") -> np.ndarray:
    """The scores, after one of the boxes that part the rows alike has taken the others'.

    The shortest stays, and of a box and its complement the one with fewer rows.
    """
    scores, sizes = model.scores.copy(), bitset.sizes(model.sets)
    kept: dict[bytes, int] = {}
    for index in 1 + np.lexsort([sizes[1:], [box.shape.sizes.sum() for box in model.boxes]]):
        rows = model.sets[index]
        if opposite := kept.get((model.sets[0] & ~rows).tobytes()):
            scores[0] += scores[index]
            scores[opposite] -= scores[index]
            scores[index] = 0
        elif (twin := kept.setdefault(rows.tobytes(), index)) != index:
            scores[twin] += scores[index]
            scores[index] = 0
    return scores


class _Model:
    """The first of `sets`, `signs` and `scores` is that of all rows; the boxes' follow."""

    def __init__(self, lesson: Lesson) -> None:
        self.lesson, shape = lesson, lesson.targets.shape
        self.fit = Fit(lesson.weights, lesson.targets, np.full(shape, 1 / shape[1]))
        self.boxes: list[Box] = []
        self.sets = lesson.everyone[None].copy()
        self.signs, self.scores = np.zeros((1, shape[1])), np.zeros((1, shape[1]))
        self.class_sizes = bitset.sizes(lesson.classes)
        self.ridge = _RIDGE / np.count_nonzero(self.class_sizes)
        self.price = max(_PRICE, _PRICE_PER_ROW * lesson.weights.sum())
        self.start_signs = self.signs_of(lesson.extents)
        self.start_sizes = bitset.sizes(lesson.extents)
        self.refit(10)

    def signs_of(self, sets: np.ndarray) -> np.ndarray:
        """Whether each class is commoner or rarer among each set's real rows than among all."""
        counts = bitset.overlaps(sets, self.lesson.classes)
        expected = counts.sum(axis=1, keepdims=True) * self.class_sizes
        return np.sign(counts * self.class_sizes.sum() - expected).astype(float)

    def refit(self, n_sweeps: int) -> None:
        descend(self.fit, self.sets, self.signs, self.scores, self.ridge, _LASSO, n_sweeps)

    def loss(self) -> float:
        weights, targets, shares = self.fit
        scores, is_target = self.scores[1:], targets > 0
        surprise = (weights[:, None] * targets)[is_target] @ -np.log(shares[is_target] + 1e-300)
        size = sum(box.shape.sizes.sum() for box in self.boxes)
        penalty = self.ridge / 2 * np.sum(scores**2) + _LASSO * np.abs(scores).sum()
        return surprise + penalty + self.price * size

    def with_oldest_exchanged(self) -> "_Model":
        """A model with a fresh box for the oldest, or else this one with that box as its newest."""
        other = copy(self)
        other.fit = self.fit._replace(probabilities=self.fit.probabilities.copy())
        shift(other.fit, self.sets[1], -self.scores[1])
        other._keep([*range(1, len(self.boxes))])
        other.refit(_SWEEPS)
        other.add()
        self._keep([*range(1, len(self.boxes)), 0])
        self.settle(len(self.boxes) - 1)
        self.refit(1)
        return min(self, other, key=_Model.loss)

    def add(self) -> bool:
        """Add the best of some reshaped boxes, if it gains anything."""
        totals = slopes(self.fit, self.sets[:1])
        gains, trials = self._steps(self.lesson.extents, self.start_signs, totals)[0], []
        for rows in self.sets:  # the ridge alone would make a second copy of a box pay
            gains[(self.lesson.extents == rows).all(axis=1)] = 0
        for _ in range(min(_TRIALS, len(gains))):
            start = self.lesson.start(int(gains.argmax()))
            trials.append(self._polished(start, totals))
            common = bitset.overlaps(self.lesson.extents, start.rows[None])[:, 0]
            union = self.start_sizes + bitset.sizes(start.rows[None]) - common
            gains = gains * (1 - common / np.maximum(union, 1))  # so that the next start differs
        trials = [trial for trial in trials if not (trial[1].rows == self.sets).all(axis=1).any()]
        gain, box = max(trials, key=lambda trial: trial[0], default=(0.0, None))
        if box is None or gain < self.price:
            return False
        self.boxes.append(box)
        self.sets = np.vstack([self.sets, box.rows])
        self.signs = np.vstack([self.signs, self.signs_of(box.rows[None])])
        self.scores = np.vstack([self.scores, np.zeros(len(self.class_sizes))])
        ends = [0, -1]
        scores = self.scores[ends]
        descend(self.fit, self.sets[ends], self.signs[ends], scores, self.ridge, _LASSO, 4)
        self.scores[ends] = scores
        self.refit(1)
        self.settle(len(self.boxes) - 1)
        self.refit(_SWEEPS)
        return True

    def settle(self, index: int) -> None:
        """Reshape a box to the scores that it has."""
        scores = self.scores[index + 1]
        shift(self.fit, self.sets[index + 1], -scores)
        profit = self._profit(scores, np.zeros(len(scores)))
        self.boxes[index] = box = self.lesson.reshaped(self.boxes[index], profit, self.price)
        self.sets[index + 1], self.signs[index + 1] = box.rows, self.signs_of(box.rows[None])[0]
        shift(self.fit, box.rows, scores)

    def _keep(self, boxes: list[int]) -> None:
        self.boxes, own = [self.boxes[index] for index in boxes], [0, *(i + 1 for i in boxes)]
        self.sets, self.signs, self.scores = self.sets[own], self.signs[own], self.scores[own]

    def _steps(
        self, sets: np.ndarray, signs: np.ndarray, totals: tuple[np.ndarray, np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each set, the gain of a Newton step, and that step inside it and outside it."""
        (slope, curvature), (all_slope, all_curvature) = slopes(self.fit, sets), totals
        is_free = slope * signs > 0
        inside = is_free * slope / (curvature + self.ridge)
        outside = is_free * (all_slope - slope) / (all_curvature - curvature + self.ridge)
        return (slope * inside + (all_slope - slope) * outside).sum(axis=1) / 4, inside, outside

    def _polished(self, box: Box, totals: tuple[np.ndarray, np.ndarray]) -> tuple[float, Box]:
        """Fit the step to the box and the box to the step, by turns. Returns the net gain too."""
        best = (-np.inf, box)
        for turn in range(_TURNS + 1):
            gain, *steps = self._steps(box.rows[None], self.signs_of(box.rows[None]), totals)
            net = gain[0] - self.price * box.shape.sizes.sum()
            if net <= best[0]:
                break
            best = (net, box)
            if turn < _TURNS:
                damped = np.clip(_DAMPING * np.vstack(steps), -_LONGEST_STEP, _LONGEST_STEP)
                box = self.lesson.reshaped(box, self._profit(*damped), self.price)
        return best

    def _profit(self, inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
        """How much likelier each row's targets are with one step of the scores than the other."""
        weights, targets, shares = self.fit
        norms = (shares @ np.exp(inside)) / (shares @ np.exp(outside))
        return weights * (targets @ (inside - outside) - np.log(norms))
