"""Complete a matrix from a factorization of its known cells."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

import numpy as np

from ..limits import LimitError, Refusal
from ..progress import Callback, stage
from .coding import Coding, Feature, raw_coding, standard_coding
from .em import EMTrainer
from .latent import Checkpoint, LatentModel
from .sgd import Diverged, SGDTrainer

MAX_SYSTEM_ENTRIES = 3 * 10**7  # features × factors² / 2; a few arrays of that size are held
_LEAST_LEARNING_RATE = 1e-40
LARGE_SAMPLE = (500_000, 5000)  # known cells, and at least so many rows
_FULL_PASSES = 2

Trainer = EMTrainer | SGDTrainer


@dataclass(frozen=True)
class Settings:
    """All that a fit needs. Each method ignores the other's own setting."""

    method: str
    n_factors: int
    regularization: float
    passes: int
    groups: int = 1
    learning_rate: float = 0.0
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Completion:
    coding: Coding
    model: LatentModel | None  # None if no column could be factorized

    def row_factors(self, matrix: np.ndarray, callback: Callback | None = None) -> np.ndarray:
        if self.model is None:
            return np.empty((len(matrix), 0))
        checkpoint = partial(stage(callback), 0.0)
        return self.model.row_factors(self.coding.encode(matrix, checkpoint), checkpoint)

    def complete(self, matrix: np.ndarray, callback: Callback | None = None) -> np.ndarray:
        """A copy with estimates in its gaps. A row's result depends on no other row."""
        gaps, checkpoint = np.isnan(matrix), partial(stage(callback), 0.0)
        rows = np.flatnonzero(gaps.any(1))
        cells = self.coding.encode(matrix[rows], checkpoint)
        completed = np.array(matrix, float)
        wanted = [np.flatnonzero(column) for column in gaps[rows].T]
        for index, estimates in enumerate(self.estimates(cells, wanted, checkpoint)):
            completed[rows[wanted[index]], index] = estimates
        return completed

    def estimates(
        self,
        cells: np.ndarray,
        wanted: Sequence[np.ndarray],
        checkpoint: Checkpoint,
        factors: np.ndarray | None = None,
    ) -> list[np.ndarray]:
        """For each column, the values in its `wanted` rows of the encoded `cells`."""
        columns = self.coding.columns
        found = [np.full(len(rows), c.fallback) for c, rows in zip(columns, wanted, strict=True)]
        if self.model is None:
            return found
        if factors is None:
            factors = self.model.row_factors(cells, checkpoint)
        is_empty = np.isnan(cells).all(1)
        for feature, index in enumerate(self.coding.factorized):
            rows, column = wanted[index], columns[index]
            estimates = self.model.estimate(factors, rows, np.full(len(rows), feature), checkpoint)
            falls_back = is_empty[rows] & ~np.isnan(column.fallback)
            found[index] = np.where(falls_back, column.fallback, column.decode(estimates))
        return found


Watcher = Callable[[Coding, np.ndarray, Trainer, int], object]


def fit_coding(
    matrix: np.ndarray, features: Sequence[Feature], method: str, checkpoint: Checkpoint
) -> Coding:
    return (raw_coding if method == "paper" else standard_coding)(matrix, features, checkpoint)


def most_factors(n_features: int) -> int:
    return max(int((2 * MAX_SYSTEM_ENTRIES / max(n_features, 1)) ** 0.5) - 1, 1)


def check_factors(n_factors: int, n_features: int) -> None:
    if n_factors > (most := most_factors(n_features)):
        raise LimitError(
            f"{n_factors} factors are too many for {n_features:,} features. Use at most {most}."
        )


def sample_rows(known: np.ndarray, n_cells: int, least_rows: int, seed: int) -> np.ndarray:
    """Random rows that hold about `n_cells` known cells, given which cells are known."""
    rows = np.flatnonzero(known.any(1))
    count = max(n_cells * len(rows) // max(int(known.sum()), 1), least_rows)
    return np.random.default_rng(seed).permutation(rows)[:count]


def start_training(
    cells: np.ndarray, starts: np.ndarray, settings: Settings, checkpoint: Checkpoint
) -> Trainer:
    n_factors, regularization, seed = settings.n_factors, settings.regularization, settings.seed
    if settings.method == "paper":
        return SGDTrainer(cells, n_factors, settings.learning_rate, regularization, seed)
    return EMTrainer(cells, starts, n_factors, settings.groups, regularization, seed, checkpoint)


def fit_completion(
    matrix: np.ndarray,
    features: Sequence[Feature],
    settings: Settings,
    callback: Callback | None = None,
    watch: Watcher | None = None,
) -> tuple[Completion, Settings]:
    """Also returns the settings that worked: a learning rate that diverges is lowered.

    `watch(coding, cells, trainer, passes)` is called after each pass. Unless it is given, the
    default method makes the early passes over a large matrix on a sample of its rows.
    """
    report = stage(callback)
    coding = fit_coding(matrix, features, settings.method, partial(report, 0.0))
    if not coding.factorized:
        return Completion(coding, None), settings
    cells = coding.encode(matrix, partial(report, 0.0))
    first = cells
    if settings.method != "paper" and watch is None and settings.passes > _FULL_PASSES:
        rows = sample_rows(~np.isnan(cells), *LARGE_SAMPLE, settings.seed)
        first = cells[rows] if 2 * len(rows) < len(cells) else cells
    while True:
        trainer = start_training(first, coding.starts, settings, partial(report, 0.0))
        try:
            for done in range(settings.passes):
                checkpoint = partial(report, done / settings.passes)
                if first is not cells and settings.passes - done == _FULL_PASSES:
                    cast(EMTrainer, trainer).use_cells(cells, checkpoint)
                trainer.advance(checkpoint)
                if watch is not None:
                    watch(coding, cells, trainer, done + 1)
        except Diverged:
            settings = replace(settings, learning_rate=settings.learning_rate / 4)
            if settings.learning_rate < _LEAST_LEARNING_RATE:
                raise Refusal(
                    "The values are too large for the paper's method: it diverges at any "
                    "learning rate. Normalize them, or use the default method."
                ) from None
        else:
            return Completion(coding, trainer.model), settings
