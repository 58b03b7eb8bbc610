"""Kernels of `latent.LatentModel`: what a row's posterior says of its cells."""

import math
from typing import NamedTuple

import numpy as np

from ..jit import kernel
from .posterior import LANES, gather_lanes, solve, weigh_groups

_NEGLIGIBLE = 1e-4  # a row's share in a group


class Columns(NamedTuple):
    factors: np.ndarray
    bias: np.ndarray
    precision: np.ndarray


class Asked(NamedTuple):
    """Cells in the order of their rows: those of row `r` are `bounds[r]:bounds[r + 1]`."""

    bounds: np.ndarray
    features: np.ndarray
    levels: np.ndarray  # (cells, quantiles of each)
    result: np.ndarray


@kernel
def quantiles(
    cells: np.ndarray,
    starts: np.ndarray,
    weighted: np.ndarray,
    evidence: np.ndarray,
    priors: np.ndarray,
    columns: Columns,
    asked: Asked,
) -> None:
    """Quantiles of numeric cells under their rows' posteriors: a Gaussian for each group."""
    n_groups, size = priors.shape
    systems = np.empty((n_groups, size, LANES))
    pooled = np.empty((size, LANES))
    shares = np.empty((n_groups, LANES))
    scratch = np.empty((2, weighted.shape[1] + 1, LANES))
    one_row = np.empty(size)
    likely = np.empty((n_groups, size))
    mixture = np.empty((n_groups, 3))
    for first in range(0, len(cells), LANES):
        n_rows = min(LANES, len(cells) - first)
        gather_lanes(cells, first, starts, weighted, evidence, one_row, pooled)
        for group in range(n_groups):
            solve(pooled, priors[group], systems[group], shares[group], scratch[0], scratch[1])
        weigh_groups(shares, n_rows)
        for lane in range(n_rows):
            count = _keep_likely(systems, shares, lane, likely, mixture)
            for cell in range(asked.bounds[first + lane], asked.bounds[first + lane + 1]):
                _project(likely, count, columns, starts[asked.features[cell]], mixture)
                for place in range(asked.levels.shape[1]):
                    asked.result[cell, place] = _quantile(mixture, count, asked.levels[cell, place])


@kernel
def _keep_likely(
    systems: np.ndarray, shares: np.ndarray, lane: int, likely: np.ndarray, mixture: np.ndarray
) -> int:
    """Copy out the swept systems and the shares of the groups that a row may be in."""
    count = 0
    for group in range(len(systems)):
        if shares[group, lane] > _NEGLIGIBLE:
            mixture[count, 0] = shares[group, lane]
            for entry in range(systems.shape[1]):
                likely[count, entry] = systems[group, entry, lane]
            count += 1
    return count


@kernel(fastmath={"reassoc"})
def _project(
    likely: np.ndarray, count: int, columns: Columns, column: int, mixture: np.ndarray
) -> None:
    """A column's mean and standard deviation in each group."""
    own = columns.factors[column]
    linear = likely.shape[1] - len(own) - 1
    for group in range(count):
        mean, variance, entry = columns.bias[column], 0.0, 0
        for i in range(len(own)):
            below = 0.0
            for j in range(i):
                below += likely[group, entry + j] * own[j]
            variance -= own[i] * (2 * below + likely[group, entry + i] * own[i])
            mean += likely[group, linear + i] * own[i]
            entry += i + 1
        mixture[group, 1] = mean
        mixture[group, 2] = math.sqrt(max(variance, 0.0) + 1 / columns.precision[column])


@kernel(error_model="numpy")
def _quantile(mixture: np.ndarray, count: int, level: float) -> float:
    """Newton's method on the mixture's distribution function, bisecting where it strays."""
    low, high, total, point = np.inf, -np.inf, 0.0, 0.0
    for group in range(count):
        low = min(low, mixture[group, 1] - 7 * mixture[group, 2])
        high = max(high, mixture[group, 1] + 7 * mixture[group, 2])
        total += mixture[group, 0]
        point += mixture[group, 0] * mixture[group, 1]
    point /= total
    for _ in range(60):
        excess, density = -level * total, 0.0
        for group in range(count):
            z = (point - mixture[group, 1]) / mixture[group, 2]
            excess += mixture[group, 0] * math.erfc(-z / math.sqrt(2)) / 2
            density += mixture[group, 0] * math.exp(-z * z / 2) / mixture[group, 2]
        if abs(excess) < 1e-6:
            break
        low, high = (point, high) if excess < 0 else (low, point)
        point -= excess * math.sqrt(2 * math.pi) / density
        if not low < point < high:
            point = (low + high) / 2
    return point


@kernel
def reconstruct(
    factors: np.ndarray,
    column_factors: np.ndarray,
    bias: np.ndarray,
    starts: np.ndarray,
    rows: np.ndarray,
    features: np.ndarray,
    truth: np.ndarray,
    result: np.ndarray,
) -> None:
    for cell in range(len(rows)):
        start, end = starts[features[cell]], starts[features[cell] + 1]
        largest, winner, error = -np.inf, 0, 0.0
        for column in range(start, end):
            value = bias[column]
            for j in range(factors.shape[1]):
                value += factors[rows[cell], j] * column_factors[column, j]
            if value > largest:
                largest, winner = value, column - start
            if len(truth) and end - start == 1:
                error = (value - truth[cell]) ** 2
            elif len(truth):
                error += (min(max(value, 0.0), 1.0) - (column - start == truth[cell])) ** 2
        if len(truth):
            result[cell] = error
        else:
            result[cell] = largest if end - start == 1 else winner
