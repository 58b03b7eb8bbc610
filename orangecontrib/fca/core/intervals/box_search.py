"""Local search for one box over binned rows.

A box is a mask over the bins of all features. Feature f owns bins `starts[f]` to `starts[f + 1]`,
of which the first holds its gaps. `costs[f]` is the price of the box's test on f, and zero where
the box has none.
"""

import numpy as np

from ..jit import kernel

NO_CAP = 2**40
EPSILON = 1e-9
_MAX_MOVES = 60  # a search takes about ten


@kernel
def count_failures(
    bins: np.ndarray, rows: np.ndarray, allowed: np.ndarray, costs: np.ndarray, failures: np.ndarray
) -> None:
    """For each of `rows`, write how many of the box's tests it fails."""
    for index in range(len(rows)):
        failures[index] = 0
    for feature in range(len(costs)):
        if costs[feature]:
            column = bins[feature]
            for index in range(len(rows)):
                failures[index] += 1 - allowed[column[rows[index]]]


@kernel
def best_run(gains: np.ndarray, price: float, mask: np.ndarray) -> tuple[float, float]:
    """Write the best run of the bins from 1 on; return its gain less its price, and its size."""
    last = len(gains) - 1
    best, low, high = -price, 1, 0  # no bin at all: the test "is missing"
    run, start = 0.0, 1
    for end in range(1, last + 1):
        if run < -price:  # a lower bound here pays
            run, start = -price, end
        run += gains[end]
        value = run if end == last and start > 1 else run - price
        if value > best + EPSILON:
            best, low, high = value, start, end
    for index in range(1, last + 1):
        mask[index] = low <= index <= high
    return best, 2.0 if low > 1 and high < last else 1.0


@kernel
def _best_subset(gains: np.ndarray, price: float, mask: np.ndarray) -> tuple[float, float]:
    """As `best_run`, but with the cost. A test names the categories taken or those left out."""
    # Naming a value costs more among many, so that a column of identifiers is never worth it.
    each = price * min(np.log2(max(len(gains) - 1, 2)) / 4, 4.0)
    base = max(price - each, EPSILON)
    taken, left = 0.0, 0.0
    for index in range(1, len(gains)):
        taken += max(gains[index] - each, 0.0)
        left += max(gains[index], -each)
    cost = base
    for index in range(1, len(gains)):
        if taken >= left:
            mask[index] = gains[index] > each
            cost += each * mask[index]
        else:
            mask[index] = gains[index] >= -each
            cost += each * (1 - mask[index])
    return max(taken, left) - base, cost


@kernel
def improve_box(
    bins: np.ndarray,
    starts: np.ndarray,
    categorical: np.ndarray,
    rows: np.ndarray,
    profit: np.ndarray,
    weight: np.ndarray,
    prior_profit: float,
    prior_weight: float,
    price: float,
    allowed: np.ndarray,
    costs: np.ndarray,
    failures: np.ndarray,
    max_tests: int = NO_CAP,
) -> float:
    """Change the box, one feature at a time, while its score rises; return the score.

    The score is (profit inside - costs + prior_profit) / (weight inside + prior_weight). A move
    raises it exactly if it raises the sum of `profit - score * weight` (Dinkelbach's method), so
    the best new test of a feature is a maximum subarray of one histogram. A row outside the box
    counts only for the single test that it fails, so a move reads few rows in full. A box with
    `max_tests` tests gets no further one.
    """
    count_failures(bins, rows, allowed, costs, failures)
    inside, near = np.empty(len(rows), np.uint32), np.empty(len(rows), np.uint32)
    inside_rows, inside_gain = np.empty(len(rows), np.uint32), np.empty(len(rows))
    near_rows, near_gain = np.empty(len(rows), np.uint32), np.empty(len(rows))
    histogram = np.empty(len(allowed))
    trial = np.empty(len(allowed), np.uint8)
    moves = 0
    while True:
        n_inside = n_near = 0
        for index in range(len(rows)):  # without branches, which would be mispredicted
            inside[n_inside] = near[n_near] = index
            n_inside += failures[index] == 0
            n_near += failures[index] == 1
        total_profit, total_weight, n_tests = prior_profit, prior_weight, 0
        for feature in range(len(costs)):
            total_profit -= costs[feature]
            n_tests += costs[feature] != 0
        for place in range(n_inside):
            total_profit += profit[inside[place]]
            total_weight += weight[inside[place]]
        score = total_profit / total_weight
        if moves == _MAX_MOVES:
            return score
        moves += 1
        for place in range(n_inside):
            inside_rows[place] = rows[inside[place]]
            inside_gain[place] = profit[inside[place]] - score * weight[inside[place]]
        for place in range(n_near):
            near_rows[place] = rows[near[place]]
            near_gain[place] = profit[near[place]] - score * weight[near[place]]
        for index in range(len(histogram)):
            histogram[index] = 0.0

        best_rise, best_feature, best_cost = EPSILON * total_weight, -1, 0.0
        for feature in range(len(costs)):
            if n_tests >= max_tests and not costs[feature]:
                continue
            column, start, end = bins[feature], starts[feature], starts[feature + 1]
            for place in range(n_inside):
                histogram[column[inside_rows[place]]] += inside_gain[place]
            if costs[feature]:
                for place in range(n_near):
                    own_bin = column[near_rows[place]]
                    histogram[own_bin] += near_gain[place] * (1 - allowed[own_bin])
            gains, mask = histogram[start:end], trial[start:end]
            current, untested = -costs[feature], 0.0
            for index in range(start, end):
                untested += histogram[index]
                current += histogram[index] * allowed[index]
            if categorical[feature]:
                value, cost = _best_subset(gains, price, mask)
            else:
                value, size = best_run(gains, price, mask)
                cost = size * price
            mask[0] = gains[0] > EPSILON
            value += gains[0] * mask[0]
            if untested >= value - EPSILON:
                value, cost = untested, 0.0
                for index in range(len(mask)):
                    mask[index] = 1
            if value - current > best_rise:
                best_rise, best_feature, best_cost = value - current, feature, cost
        if best_feature < 0:
            return score

        column = bins[best_feature]
        for index in range(len(rows)):
            own_bin = column[rows[index]]
            failures[index] += np.int32(allowed[own_bin]) - np.int32(trial[own_bin])
        for index in range(starts[best_feature], starts[best_feature + 1]):
            allowed[index] = trial[index]
        costs[best_feature] = best_cost
