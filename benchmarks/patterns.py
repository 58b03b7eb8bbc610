"""Tolerant factors where the answer is known: planted patterns, pure noise and brute force."""

from collections.abc import Iterator
from itertools import combinations, product
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.generated import noisy_patterns
from benchmarks.measure import print_table
from benchmarks.records import thresholded_nmf
from orangecontrib.fca import core

SEEDS = range(1000, 1010)
# Rows, columns, patterns, flipped cells and gaps.
PLANTED = (
    (600, 30, 5, 0.1, 0),
    (600, 30, 12, 0.1, 0),
    *((1000, 60, count, *noise) for noise in ((0.05, 0), (0.15, 0.3)) for count in (3, 6, 9, 12)),
    (600, 30, 6, 0.15, 0.3),
    (600, 30, 12, 0.15, 0.3),
)


def run(_folder: Path | None) -> None:
    header = ["cells", "patterns", "flipped (%)", "gaps (%)", "right number", "all exact"]
    header += ["patterns found (%)", "NMF, told the number", "GreConD's factors"]
    print_table("Planted patterns, of 10 seeds", header, planted_rows())
    print_table("Pure noise", ["cells", "matrices", "with any factor"], noise_rows())
    print_table("Brute force", ["cells", "rank", "matrices", "at the optimum"], optimum_rows())


def planted_rows() -> Iterator[list[Any]]:
    for n_rows, n_columns, count, flipped, gaps in PLANTED:
        outcomes = []
        for seed in SEEDS:
            matrix, known, intents = noisy_patterns(n_rows, n_columns, count, flipped, gaps, seed)
            ours = core.factorize(matrix, "tolerant", known=known).factor_attributes
            peer = thresholded_nmf(matrix, known, count)[1]
            exact = [sorted(found.tolist()) == sorted(intents.tolist()) for found in (ours, peer)]
            share = np.mean([intent in ours.tolist() for intent in intents.tolist()])
            outcomes.append([len(ours) == count, *exact, 100 * share, len(core.factorize(matrix))])
        right, all_exact, nmf = np.sum(outcomes, axis=0)[:3].astype(int)
        percent, n_grecond = np.mean(outcomes, axis=0)[3:].round().astype(int)
        noise = round(100 * flipped), round(100 * gaps)
        yield [
            f"{n_rows:,} × {n_columns}",
            count,
            *noise,
            right,
            all_exact,
            percent,
            nmf,
            n_grecond,
        ]


def noise_rows() -> Iterator[list[Any]]:
    random = np.random.default_rng(0)
    for shape in ((30, 10), (600, 30), (60, 300)):
        densities = (0.05, 0.3, 0.5, 0.9, random.random(shape[1]))
        matrices = [
            (random.random(shape) < density, random.random(shape) >= gaps)
            for density, gaps, _ in product(densities, (0, 0.3), range(3))
        ]
        found = [len(core.factorize(ones, "tolerant", known=known)) for ones, known in matrices]
        yield [f"{shape[0]} × {shape[1]}", len(found), np.count_nonzero(found)]


def optimum_rows() -> Iterator[list[Any]]:
    random = np.random.default_rng(0)
    for shape, rank in (((20, 10), 1), ((16, 8), 2), ((12, 6), 3)):
        hits = []
        for density, gaps, _ in product((0.3, 0.5, 0.7), (0, 0.2), range(10)):
            matrix, known = random.random(shape) < density, random.random(shape) >= gaps
            found = core.factorize(matrix, "tolerant", n_factors=rank, known=known)
            hits.append(found.n_wrong == optimum(matrix, known, rank))
        yield [f"{shape[0]} × {shape[1]}", rank, len(hits), sum(hits)]


def optimum(matrix: np.ndarray, known: np.ndarray, rank: int) -> int:
    """Try every choice of intents, and for each row every union of them."""
    sets = np.array(list(product([False, True], repeat=matrix.shape[1])))
    wrong = ((sets[:, None] != matrix) & known).sum(axis=2).astype(np.uint8)  # sets by rows
    choices = np.array(list(combinations(range(len(sets)), rank)))
    unions = [np.zeros(len(choices), int)]
    for intent in choices.T:  # a set's number is its bits
        unions += [union | intent for union in unions]
    return int(wrong[np.array(unions)].min(axis=0).sum(axis=1).min())
