"""Kernels of `latent.LatentModel`: each row's posterior over its factors.

A row's system is a symmetric matrix, the precision of its factors, with an extra last row for the
linear term. Systems and moments are stored as lower triangles, row after row.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from ..jit import kernel

LANES = 32  # rows solved side by side: the innermost loops run over them, in vector registers


@intrinsic
def _add_product(
    _typing_context: Any, out: Any, entry: Any, left: Any, i: Any, right: Any, j: Any
) -> Any:
    """`out[entry] += left[i] * right[j]`, for C-contiguous float matrices `LANES` wide.

    As a loop this is several times slower, for the tests of overlap that precede it.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        row_type = ir.VectorType(ir.DoubleType(), LANES)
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
    systems = np.empty((n_groups, size, LANES))
    pooled = np.empty((size, LANES))
    shares = np.empty((n_groups, LANES))
    by_lane = np.zeros((n_groups, size, LANES))
    scratch = np.empty((2, n_factors + 1, LANES))
    one_row = np.empty(size)
    for first in range(0, len(cells), LANES):
        n_rows = min(LANES, len(cells) - first)
        gather_lanes(cells, first, starts, weighted, evidence, one_row, pooled)
        for group in range(n_groups):
            solve(pooled, priors[group], systems[group], shares[group], scratch[0], scratch[1])
        weigh_groups(shares, n_rows)
        for entry in range(size):
            for lane in range(LANES):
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
            for lane in range(LANES):
                of_groups[group, entry] += by_lane[group, entry, lane]


@kernel
def gather_lanes(
    cells: np.ndarray,
    first: int,
    starts: np.ndarray,
    weighted: np.ndarray,
    evidence: np.ndarray,
    one_row: np.ndarray,
    pooled: np.ndarray,
) -> None:
    for lane in range(LANES):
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
def solve(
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
def weigh_groups(shares: np.ndarray, n_rows: int) -> None:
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
