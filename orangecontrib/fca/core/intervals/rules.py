"""Decision lists: applying them, tidying them, and placing their thresholds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..voting import majority
from .patterns import Interval, IntervalPatterns, Pattern

Clause = tuple[Interval, ...]  # holds if any of its tests does; most have one test
Path = tuple[Clause, ...]  # holds if all of its clauses do


class Branch(NamedTuple):
    """If `path` then `label`. The path stands for `hypothesis`."""

    path: Path
    label: int
    hypothesis: Pattern


class DecisionList(NamedTuple):
    """A search that has held rows out adds its `probabilities`, a row for each rule and one for
    the default, and the `pruning` that it ended with.
    """

    branches: list[Branch]
    default: int
    probabilities: np.ndarray | None = None
    pruning: float | None = None


@dataclass(frozen=True)
class Examples:
    """Rows with known classes and positive weights."""

    patterns: IntervalPatterns
    labels: np.ndarray
    weights: np.ndarray
    n_classes: int
    is_time: np.ndarray  # features in seconds, whose round numbers are days, hours and minutes

    def counts(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        return np.bincount(self.labels[rows], self.weights[rows], self.n_classes)

    @property
    def multiplicities(self) -> np.ndarray:
        """How many observations each row is: its weight if all weights are whole, and else one."""
        are_counts = np.all(self.weights == np.floor(self.weights)) and self.weights.sum() < 2**53
        return self.weights if are_counts else np.ones(len(self.weights))

    def subset(self, weights: np.ndarray) -> "Examples":
        """The rows with new weights, without those that get none."""
        rows = np.flatnonzero(weights)
        patterns = IntervalPatterns(self.patterns.values[rows], self.patterns.categorical)
        return replace(self, patterns=patterns, labels=self.labels[rows], weights=weights[rows])

    def substitutes(self, paths: Sequence[Path]) -> dict[int, float]:
        """The median or mode of each tested feature about whose gaps the rows taught nothing."""
        typical = {}
        for feature in sorted({test.feature for path in paths for part in path for test in part}):
            column = self.patterns.values[:, feature]
            if not np.isnan(column).any():
                distinct, ranks = np.unique(column, return_inverse=True)
                weights = np.bincount(ranks, self.weights)
                median = np.searchsorted(weights.cumsum(), weights.sum() / 2)
                is_categorical = self.patterns.categorical[feature]
                typical[feature] = float(distinct[weights.argmax() if is_categorical else median])
        return typical

    def consistent_labels(self) -> np.ndarray:
        """The labels, with equal rows all given their majority class: no box could part them."""
        values = self.patterns.values
        cells = np.ascontiguousarray(np.where(np.isnan(values), np.nan, values + 0.0))
        keys = cells.view(f"V{cells.shape[1] * cells.itemsize}").ravel()
        groups = np.unique(keys, return_inverse=True)[1]
        return majority(groups, self.labels, self.weights)


def clause_holds(clause: Clause, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    holds = np.zeros(len(rows), bool)
    for test in clause:
        holds |= test.holds(values[:, test.feature][rows])
    return holds


def matching(path: Path, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Those of `rows` for which the path holds."""
    for clause in path:
        rows = rows[clause_holds(clause, values, rows)]
    return rows


def first_match(paths: Sequence[Path], values: np.ndarray) -> np.ndarray:
    """For each row, the index of the first path that holds, or `len(paths)` if none does."""
    first = np.full(len(values), len(paths))
    rows = np.arange(len(values))
    for index, path in enumerate(paths):
        first[matching(path, values, rows)] = index
        rows = rows[first[rows] > index]
    return first


def irredundant(excluded: np.ndarray) -> list[int]:
    """Given (tests, rows) flags, tests that exclude the same rows, none of them needless.

    Later tests are given up first.
    """
    times_excluded = excluded.sum(axis=0)
    kept = []
    for test in reversed(range(len(excluded))):
        if np.any(times_excluded[excluded[test]] == 1):
            kept.append(test)
        else:
            times_excluded -= excluded[test]
    return kept[::-1]


def centre_thresholds(tests: Sequence[Interval], examples: Examples, rows: np.ndarray) -> Path:
    """Move each bound to the middle of its gap, so that the same `rows` pass the tests.

    The gap reaches from the last row inside to the first that only this bound keeps out. A bound
    that keeps no row out is dropped. At least one row must pass.
    """
    columns = [examples.patterns.values[:, test.feature][rows] for test in tests]
    fails = [~test.holds(column) for test, column in zip(tests, columns, strict=True)]
    n_failed = np.sum(fails, axis=0, dtype=np.int32)
    path = []
    for test, column, failed in zip(tests, columns, fails, strict=True):
        n_failed -= failed
        deciding = n_failed == 0
        inside, outside = column[deciding & ~failed], column[deciding & failed]
        if not len(outside):
            continue
        if test.categories is None:
            test = _centred(test, inside, outside, examples.is_time[test.feature])
        n_failed += ~test.holds(column)
        path.append((test,))
    return tuple(path)


def _centred(test: Interval, inside: np.ndarray, outside: np.ndarray, is_time: bool) -> Interval:
    inside = inside[~np.isnan(inside)]
    if not len(inside):
        return Interval(test.feature, np.inf, -np.inf, missing=True)
    low, high = float(inside.min()), float(inside.max())
    test = Interval(test.feature, missing=test.missing)
    if len(below := outside[outside < low]):
        test = replace(test, low=round_between(float(below.max()), low, is_time), low_strict=True)
    if len(above := outside[outside > high]):
        test = replace(test, high=round_between(high, float(above.min()), is_time))
    return test


def round_between(low: float, high: float, is_time: bool = False) -> float:
    """A number of few digits near the middle, with `low <= number < high`."""
    middle, slack = low / 2 + high / 2, high / 8 - low / 8
    if not math.isfinite(middle) or slack == 0:
        return low
    if is_time and (high - low) % 86400 == 0:  # dates, at the midnight of any time zone
        day = low + (high - low) // 86400 // 2 * 86400
        return day if day < high else low
    candidates = [round(middle / unit) * float(unit) for unit in (86400, 3600, 60) if is_time]
    digits = -math.floor(math.log10(slack))
    if is_time and low % 1 == high % 1 == 0:
        candidates.append(float(math.floor(middle)))
        slack = max(slack, 0.5)
    elif is_time:
        digits = min(digits, 6)  # a time is written to the microsecond
    candidates += [round(middle, max(places, -307)) for places in range(digits - 2, digits + 1)]
    close = (number for number in candidates if abs(number - middle) <= slack)
    return next((number + 0.0 for number in close if low <= number < high), low)
