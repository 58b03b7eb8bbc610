"""A multinomial logistic model over sets of rows, fitted one set at a time."""

from typing import NamedTuple

import numpy as np

from ..bitset import ONE
from ..jit import kernel, lowest_bit

_DAMPING = 0.7  # a Newton step for each class at once can be up to twice too long
_LONGEST_STEP = 1.5


class Fit(NamedTuple):
    """Weighted rows with a target share for each class, and the model's present probabilities."""

    weights: np.ndarray
    targets: np.ndarray
    probabilities: np.ndarray


@kernel
def shift(fit: Fit, rows: np.ndarray, step: np.ndarray) -> None:
    """Add `step` to the scores of a set of rows."""
    factors = np.exp(step)
    for word in range(len(rows)):
        rest = rows[word]
        while rest:
            row, total = 64 * word + lowest_bit(rest), 0.0
            for label in range(len(step)):
                fit.probabilities[row, label] *= factors[label]
                total += fit.probabilities[row, label]
            scale = 1 / total
            for label in range(len(step)):
                fit.probabilities[row, label] *= scale
            rest &= rest - ONE


@kernel
def totals(sets: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each set, the sum of its rows' values."""
    sums = np.zeros(len(sets))
    for index in range(len(sets)):
        total = 0.0
        for word in range(sets.shape[1]):
            rest = sets[index, word]
            while rest:
                total += values[64 * word + lowest_bit(rest)]
                rest &= rest - ONE
        sums[index] = total
    return sums


@kernel
def slopes(fit: Fit, sets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each set and class, the slope and the curvature of the log-likelihood."""
    shape = (len(sets), fit.targets.shape[1])
    slope, curvature = np.zeros(shape), np.zeros(shape)
    for index in range(len(sets)):
        for word in range(sets.shape[1]):
            rest = sets[index, word]
            while rest:
                row = 64 * word + lowest_bit(rest)
                for label in range(shape[1]):
                    share, weight = fit.probabilities[row, label], fit.weights[row]
                    slope[index, label] += weight * (fit.targets[row, label] - share)
                    curvature[index, label] += weight * share * (1 - share)
                rest &= rest - ONE
    return slope, curvature


@kernel
def descend(
    fit: Fit,
    sets: np.ndarray,
    signs: np.ndarray,
    scores: np.ndarray,
    ridge: float,
    lasso: float,
    n_sweeps: int,
) -> None:
    """Improve each set's `scores`, each within its sign. Set 0 is free of signs and penalties."""
    step = np.empty(scores.shape[1])
    for _ in range(n_sweeps):
        for index in range(len(sets)):
            slope, curvature = slopes(fit, sets[index : index + 1])
            for label in range(len(step)):
                old, sign = scores[index, label], signs[index, label]
                pull = ridge * old + lasso * sign if index else 0.0
                change = _DAMPING * (slope[0, label] - pull) / (curvature[0, label] + ridge)
                new = old + max(min(change, _LONGEST_STEP), -_LONGEST_STEP)
                scores[index, label] = new if new * sign > 0 or not index else 0.0
                step[label] = scores[index, label] - old
            shift(fit, sets[index], step)
