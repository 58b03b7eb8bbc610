"""Kernels of `latent.LatentModel`: each row's posterior over its factors, and its estimates.

A row's system is a symmetric matrix, the precision of its factors, with an extra last row for the
linear term. Systems and moments are stored as lower triangles, row after row.
"""

import math
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from ..jit import kernel

_LANES = 32  # rows solved side by side: the innermost loops run over them, in vector registers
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


@intrinsic
def _add_product(
    _typing_context: Any, out: Any, entry: Any, left: Any, i: Any, right: Any, j: Any
) -> Any:
    """`out[entry] += left[i] * right[j]`, for C-contiguous float matrices `_LANES` wide.

    As a loop this is several times slower, for the tests of overlap that precede it.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        row_type = ir.VectorType(ir.DoubleType(), _LANES)
        rows = []
        for place in (0, 2, 4):
            matrix = context.make_array(signature.args[place])(context, builder, arguments[place])
            first = builder.bitcast(matrix.data, row_type.as_pointer())
            rows.append(builder.gep(first, [arguments[place + 1]]))
        total, *factors = (builder.load(row, align=8) for row in rows)
        builder.store(builder.fadd(total, builder.fmul(*factors)), rows[0], align=8)

    return numba.void(*[numba.float64[:, ::1], numba.intp] * 3), generate


@kernel
def sum_evidence(
    starts: np.ndarray,
    column_factors: np.ndarray,
    weighted: np.ndarray,
    bias: np.ndarray,
    ridge: float,
    evidence: np.ndarray,
) -> None:
    n_factors = weighted.shape[1]
    for feature in range(len(starts) - 1):
        for column in range(starts[feature], starts[feature + 1]):
            entry = 0
            for i in range(n_factors):
                for j in range(i + 1):
                    evidence[feature, entry + j] += weighted[column, i] * column_factors[column, j]
                evidence[feature, entry + i] += ridge
                entry += i + 1
            for j in range(n_factors):
                evidence[feature, entry + j] -= weighted[column, j] * bias[column]
        for entry in range(evidence.shape[1]):
            evidence[-1, entry] += evidence[feature, entry]


@kernel
def infer(
    cells: np.ndarray,
    starts: np.ndarray,
    weighted: np.ndarray,
    evidence: np.ndarray,
    priors: np.ndarray,
    factors: np.ndarray,
    of_features: np.ndarray,
    of_groups: np.ndarray,
    with_columns: np.ndarray,
) -> None:
    n_factors = factors.shape[1]
    n_groups, size = priors.shape
    linear = size - n_factors - 1
    systems = np.empty((n_groups, size, _LANES))
    pooled = np.empty((size, _LANES))
    shares = np.empty((n_groups, _LANES))
    by_lane = np.zeros((n_groups, size, _LANES))
    scratch = np.empty((2, n_factors + 1, _LANES))
    one_row = np.empty(size)
    for first in range(0, len(cells), _LANES):
        n_rows = min(_LANES, len(cells) - first)
        _gather_lanes(cells, first, starts, weighted, evidence, one_row, pooled)
        for group in range(n_groups):
            _solve(pooled, priors[group], systems[group], shares[group], scratch[0], scratch[1])
        _weigh_groups(shares, n_rows)
        for entry in range(size):
            for lane in range(_LANES):
                pooled[entry, lane] = 0.0
        for group in range(n_groups):
            _add_moments(systems[group], shares, group, n_factors, pooled, by_lane[group])
        for lane in range(n_rows):
            for j in range(n_factors):
                factors[first + lane, j] = pooled[linear + j, lane]
            if len(of_groups):
                for entry in range(size):
                    one_row[entry] = pooled[entry, lane]
                _scatter(cells[first + lane], starts, one_row, of_features, with_columns)
    for group in range(len(of_groups)):
        for entry in range(size):
            for lane in range(_LANES):
                of_groups[group, entry] += by_lane[group, entry, lane]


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
    systems = np.empty((n_groups, size, _LANES))
    pooled = np.empty((size, _LANES))
    shares = np.empty((n_groups, _LANES))
    scratch = np.empty((2, weighted.shape[1] + 1, _LANES))
    one_row = np.empty(size)
    likely = np.empty((n_groups, size))
    mixture = np.empty((n_groups, 3))
    for first in range(0, len(cells), _LANES):
        n_rows = min(_LANES, len(cells) - first)
        _gather_lanes(cells, first, starts, weighted, evidence, one_row, pooled)
        for group in range(n_groups):
            _solve(pooled, priors[group], systems[group], shares[group], scratch[0], scratch[1])
        _weigh_groups(shares, n_rows)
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
def _gather_lanes(
    cells: np.ndarray,
    first: int,
    starts: np.ndarray,
    weighted: np.ndarray,
    evidence: np.ndarray,
    one_row: np.ndarray,
    pooled: np.ndarray,
) -> None:
    for lane in range(_LANES):
        if first + lane < len(cells):
            _gather(cells[first + lane], starts, weighted, evidence, one_row)
        for entry in range(len(one_row)):
            pooled[entry, lane] = one_row[entry]


@kernel
def _has_few_gaps(row: np.ndarray) -> bool:
    """If so, a sum over the known features is quicker as the sum over all less the gaps."""
    gaps = 0
    for cell in row:
        gaps += cell != cell
    return 2 * gaps < len(row)


@kernel
def _gather(
    row: np.ndarray,
    starts: np.ndarray,
    weighted: np.ndarray,
    evidence: np.ndarray,
    system: np.ndarray,
) -> None:
    n_factors, size = weighted.shape[1], len(system)
    linear = system[size - n_factors - 1 :]
    few_gaps = _has_few_gaps(row)
    sign = -1.0 if few_gaps else 1.0
    for entry in range(size):
        system[entry] = evidence[len(row), entry] if few_gaps else 0.0
    for feature in range(len(row)):
        value, column = row[feature], starts[feature]
        is_gap = value != value
        if is_gap == few_gaps:
            for entry in range(size):
                system[entry] += sign * evidence[feature, entry]
        if not is_gap:
            if starts[feature + 1] - column > 1:
                value, column = 1.0, column + int(value)
            for j in range(n_factors):
                linear[j] += value * weighted[column, j]


@kernel
def _scatter(
    row: np.ndarray,
    starts: np.ndarray,
    moments: np.ndarray,
    of_features: np.ndarray,
    with_columns: np.ndarray,
) -> None:
    size = len(moments)
    means = moments[size - with_columns.shape[1] :]
    few_gaps = _has_few_gaps(row)
    sign = -1.0 if few_gaps else 1.0
    if few_gaps:
        for entry in range(size):
            of_features[len(row), entry] += moments[entry]
    for feature in range(len(row)):
        value, column = row[feature], starts[feature]
        is_gap = value != value
        if is_gap == few_gaps:
            for entry in range(size):
                of_features[feature, entry] += sign * moments[entry]
        if not is_gap:
            if starts[feature + 1] - column > 1:
                value, column = 1.0, column + int(value)
            for j in range(len(means)):
                with_columns[column, j] += value * means[j]


@kernel(error_model="numpy")
def _solve(
    evidence: np.ndarray,
    prior: np.ndarray,
    system: np.ndarray,
    deviance: np.ndarray,
    column: np.ndarray,
    scaled: np.ndarray,
) -> None:
    """Sweep evidence + prior, leaving minus the covariance, and the mean in the last row.

    `deviance` gets -2 log P(group, known cells), up to a constant of the row.
    """
    size, lanes = column.shape
    determinant = np.empty(lanes)
    for entry in range(len(system)):
        for lane in range(lanes):
            system[entry, lane] = evidence[entry, lane] + prior[entry]
    for lane in range(lanes):
        deviance[lane], determinant[lane] = 0.0, 1.0
    for pivot in range(size - 1):
        for i in range(size):
            entry = max(i, pivot) * (max(i, pivot) + 1) // 2 + min(i, pivot)
            for lane in range(lanes):
                column[i, lane] = system[entry, lane]
                system[entry, lane] = 0.0
        for lane in range(lanes):
            determinant[lane] *= column[pivot, lane]
            scaled[pivot, lane] = 1.0 / column[pivot, lane]
            column[pivot, lane] = -1.0  # so that the update below also fills the pivot's row
        for i in range(size):
            if i != pivot:
                for lane in range(lanes):
                    scaled[i, lane] = -column[i, lane] * scaled[pivot, lane]
        entry = 0
        for i in range(size):
            for j in range(i + 1):
                _add_product(system, entry, column, i, scaled, j)
                entry += 1
        if pivot % 16 == 15 or pivot == size - 2:  # logarithms are slow, but products overflow
            for lane in range(lanes):
                deviance[lane] += np.log(determinant[lane])
                determinant[lane] = 1.0
    for lane in range(lanes):
        deviance[lane] += system[len(system) - 1, lane]


@kernel(error_model="numpy")
def _weigh_groups(shares: np.ndarray, n_rows: int) -> None:
    """Turn deviances into probabilities. Lanes past the last row count for nothing."""
    lanes = shares.shape[1]
    for lane in range(lanes):
        least, total = np.inf, 0.0
        for group in range(len(shares)):
            least = min(least, shares[group, lane])
        for group in range(len(shares)):
            excess = shares[group, lane] - least
            shares[group, lane] = np.exp(-excess / 2) if excess < 100 else 1e-22  # no denormals
            total += shares[group, lane]
        for group in range(len(shares)):
            shares[group, lane] *= (lane < n_rows) / total


@kernel
def _add_moments(
    system: np.ndarray,
    shares: np.ndarray,
    group: int,
    n_factors: int,
    pooled: np.ndarray,
    summed: np.ndarray,
) -> None:
    """Turn a swept system into second moments, and add the group's share of them to both sums."""
    lanes, linear, entry = shares.shape[1], len(system) - n_factors - 1, 0
    for i in range(n_factors):
        for j in range(i + 1):
            for lane in range(lanes):
                system[entry, lane] = -system[entry, lane]
            _add_product(system, entry, system, linear + i, system, linear + j)
            entry += 1
    for lane in range(lanes):
        system[len(system) - 1, lane] = 1.0
    for entry in range(len(system)):
        _add_product(pooled, entry, system, entry, shares, group)
        _add_product(summed, entry, system, entry, shares, group)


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
