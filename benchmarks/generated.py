"""Tables generated from published rules or from planted factors."""

from itertools import product
from typing import NamedTuple

import numpy as np
from Orange.data import DiscreteVariable, Domain, Table


def _table(codes: np.ndarray, classes: np.ndarray) -> Table:
    *features, class_var = (
        DiscreteVariable(f"a{index}", [f"v{value}" for value in range(int(column.max()) + 1)])
        for index, column in enumerate([*codes.T, classes])
    )
    order = np.random.default_rng(0).permutation(len(codes))
    return Table.from_numpy(Domain(features, class_var), codes[order], classes[order] * 1.0)


def rule_tables() -> dict[str, Table]:
    """The three MONK's problems without noise, the balance scale, and a noisy LED display."""
    robots = np.array(list(product(*map(range, (3, 3, 2, 3, 4, 2)))))
    head, body, _, holding, jacket, _ = robots.T
    scales = np.array(list(product(range(5), repeat=4)))
    moments = (scales[:, ::2] + 1) * (scales[:, 1::2] + 1)
    random = np.random.default_rng(0)
    digits = random.integers(0, 10, 600)
    lit = np.array([0x3F, 0x06, 0x5B, 0x4F, 0x66, 0x6D, 0x7D, 0x07, 0x7F, 0x6F])[digits]
    segments = (lit[:, None] >> np.arange(7) & 1) ^ (random.random((600, 7)) < 0.1)
    return {
        "monks-1": _table(robots, (head == body) | (jacket == 0)),
        "monks-2": _table(robots, (robots == 0).sum(axis=1) == 2),
        "monks-3": _table(robots, (jacket == 2) & (holding == 0) | (jacket != 3) & (body != 2)),
        "balance": _table(scales, np.sign(moments[:, 0] - moments[:, 1]) + 1),
        "led": _table(segments, digits),
    }


def planted(n_rows: int, n_columns: int = 100, n_factors: int = 20) -> np.ndarray:
    """A Boolean product of random factors, with 1 % of stray ones, so that rows seldom repeat."""
    random = np.random.default_rng(0)
    intents = random.random((n_factors, n_columns)) < 0.1
    matrix = random.integers(0, 100, (n_rows, n_columns), np.uint8) == 0
    for intent in intents:
        matrix[random.random(n_rows) < 0.15] |= intent
    return matrix


class Noisy(NamedTuple):
    matrix: np.ndarray  # False at the gaps
    known: np.ndarray
    intents: np.ndarray


def noisy_patterns(
    n_rows: int, n_columns: int, n_patterns: int, flipped: float, gaps: float, seed: int
) -> Noisy:
    """Patterns of an eighth to a quarter of the columns, each in 15 to 30 % of the rows.

    Both are drawn independently, so patterns share columns and rows have several patterns or none.
    """
    random = np.random.default_rng(seed)
    intents = np.zeros((n_patterns, n_columns), bool)
    matrix = np.zeros((n_rows, n_columns), bool)
    for intent in intents:
        size = random.integers(-(-n_columns // 8), n_columns // 4, endpoint=True)
        intent[random.choice(n_columns, size, replace=False)] = True
        matrix[random.random(n_rows) < random.uniform(0.15, 0.3)] |= intent
    matrix ^= random.integers(0, 100, matrix.shape, np.uint8) < round(100 * flipped)
    known = random.integers(0, 100, matrix.shape, np.uint8) >= round(100 * gaps)
    return Noisy(matrix & known, known, intents)
