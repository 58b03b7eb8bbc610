"""Factors against published records: wrong cells at a given rank, and the smallest exact covers.

The matrices are looked for in the data folder, and in a folder "boolean" beside it.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.decomposition import NMF

from benchmarks.measure import print_table, require
from orangecontrib.fca import core

RANKS = (2, 5, 10)
# The best of all methods in R. Kovács, O. Günlük and R. Hauser, AAAI 2021.
WRONG_CELLS = {
    "zoo": (271, 126, 39),
    "heart": (1185, 737, 419),
    "apb": (776, 684, 573),
    "hepatitis": (1264, 1138, 907),
    "votes": (1246, 779, 240),
}
# The covers that the repository RoleMining/ConstrainedRM publishes for the tables of HP Labs.
ROLES = {
    "hc": 14, "domino": 20, "emea": 34, "fire1": 64, "fire2": 10, "apj": 453,
    "americas_small": 178, "customer": 276, "americas_large": 398,
}  # fmt: skip


def run(folder: Path | None) -> None:
    header = ["matrix", "rank", "published", "tolerant", "worst of 5 seeds", "NMF", "GreConD"]
    print_table("Wrong cells", header, wrong_cell_rows(folder))
    header = ["table", "users", "permissions", "published", "GreConD", "fewest", "lower bound"]
    print_table("Roles in an exact cover", header, role_rows(folder))


def find(name: str, folder: Path | None) -> Path | None:
    for place in [folder, folder.resolve().parent / "boolean"] if folder else []:
        if (place / name).exists():
            return place / name
    print(f"({name} is skipped: it is in neither the data folder nor in 'boolean' beside it)")
    return None


def published_cases(folder: Path | None) -> Iterator[tuple[str, int, int, np.ndarray, np.ndarray]]:
    """The name, rank, record, matrix and known cells."""
    for name, records in WRONG_CELLS.items():
        if path := find(f"{name}.txt", folder):
            cells = np.loadtxt(path)
            for rank, record in zip(RANKS, records, strict=True):
                yield name, rank, record, cells == 1, ~np.isnan(cells)


def wrong_cell_rows(folder: Path | None) -> Iterator[list[Any]]:
    for name, rank, record, matrix, known in published_cases(folder):
        results = [
            *(
                core.factorize(matrix, "tolerant", n_factors=rank, known=known, seed=seed)
                for seed in range(5)
            ),
            core.factorize(matrix, max_factors=rank),
        ]
        require(all(len(found) <= rank for found in results), "the rank")
        *ours, grecond = (
            count_wrong(matrix, known, found.object_factors, found.factor_attributes)
            for found in results
        )
        nmf = count_wrong(matrix, known, *thresholded_nmf(matrix, known, rank))
        yield [name, rank, record, ours[0], max(ours), nmf, grecond]


def count_wrong(
    matrix: np.ndarray, known: np.ndarray, extents: np.ndarray, intents: np.ndarray
) -> int:
    covered = extents.astype(np.float32) @ intents.astype(np.float32) > 0
    return int(np.sum((covered != matrix) & known))


def thresholded_nmf(
    matrix: np.ndarray, known: np.ndarray, rank: int
) -> tuple[np.ndarray, np.ndarray]:
    """scikit-learn's NMF with gaps at their column's mean, cut at the best pair of thresholds."""
    filled = np.where(known, matrix, matrix.sum(axis=0) / known.sum(axis=0))
    nmf = NMF(rank, init="nndsvda", max_iter=500, random_state=0)
    left, right = nmf.fit_transform(filled), nmf.components_
    shares = np.linspace(0.1, 0.9, 9)
    cuts = (
        (left > row_share * left.max(axis=0), right > share * right.max(axis=1, keepdims=True))
        for row_share in shares
        for share in shares
    )
    return min(cuts, key=lambda cut: count_wrong(matrix, known, *cut))


def role_rows(folder: Path | None) -> Iterator[list[Any]]:
    for name, record in ROLES.items():
        if path := find(f"roles-{name}.dat", folder):
            lines = path.read_text().splitlines()
            pairs = [(user, item) for user, line in enumerate(lines) for item in line.split()]
            users, items = np.array(pairs, int).T
            items = np.unique(items, return_inverse=True)[1]
            matrix = sp.csr_matrix((np.ones(len(users), bool), (users, items)))
            found = core.factorize(matrix, "fewest")
            covered = sp.csr_matrix(found.object_factors) @ sp.csr_matrix(found.factor_attributes)
            require(not (covered != matrix).nnz, "A ∘ B")
            counts = len(core.factorize(matrix)), len(found), found.lower_bound
            yield [name, *matrix.shape, record, *counts]
