"""Fit a `Completion` with given settings: for the default method, the mean of several fits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count

import numpy as np

from ..limits import LimitError, Refusal
from ..progress import Callback, stage
from .calibration import Calibration
from .coding import Coding, Feature, raw_coding, standard_coding
from .completion import Completion
from .em import EMTrainer
from .latent import Checkpoint
from .sgd import Diverged, SGDTrainer

MAX_SYSTEM_ENTRIES = 3 * 10**7  # features × factors² / 2; a few arrays of that size are held
_LEAST_LEARNING_RATE = 1e-40
LARGE_SAMPLE = (500_000, 5000)  # known cells, and at least so many rows
_FULL_PASSES = 2
_MOST_MEMBERS, _FOLDS = 5, 10
_MEMBERS_BUDGET = 5 * 10**9  # of `pass_work`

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


def pass_work(settings: Settings, n_rows: int, n_features: int) -> int:
    """Roughly the multiplications in a pass, with the overhead around them."""
    size = settings.n_factors + 4
    if settings.method == "paper":
        return 25 * n_rows * n_features * size
    return n_rows * (settings.groups * size + n_features) * size**2 // 2 + 4 * n_features * size**3


def sample_rows(known: np.ndarray, n_cells: int, least_rows: int, seed: int) -> np.ndarray:
    """Random rows that hold about `n_cells` known cells, given which cells are known."""
    rows = np.flatnonzero(known.any(1))
    n_rows = max(n_cells * len(rows) // max(int(known.sum()), 1), least_rows)
    return np.random.default_rng(seed).permutation(rows)[:n_rows]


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

    `watch(coding, cells, trainer, passes)` is called after each pass of the first fit.
    """
    report = stage(callback)
    coding = fit_coding(matrix, features, settings.method, creeping(report, 0, 0.05, len(features)))
    if not coding.factorized:
        return Completion(coding, None), settings
    cells = coding.encode(matrix, partial(report, 0.05))
    watch, report = watch or (lambda *_: None), stage(callback, 0.05)
    if settings.method == "paper":
        return _descend(coding, cells, settings, report, watch)
    return _fit_members(coding, cells, settings, report, watch), settings


def creeping(report: Callback, start: float, end: float, n_steps: int) -> Checkpoint:
    """A checkpoint that moves the progress from `start` to `end` in so many calls."""
    steps = count()
    return lambda: report(start + (end - start) * min(next(steps) / max(n_steps, 1), 1))


def _fit_members(
    coding: Coding, cells: np.ndarray, settings: Settings, report: Callback, watch: Watcher
) -> Completion:
    """Each member starts on a sample less some cells, is judged on those, and ends on all."""
    rows = sample_rows(~np.isnan(cells), *LARGE_SAMPLE, settings.seed)
    sample, starts = cells[rows] if 2 * len(rows) < len(cells) else cells, coding.starts
    n_early = max(settings.passes - _FULL_PASSES, 1)
    n_passes = max(settings.passes, 2)
    work = n_early * pass_work(settings, *sample.shape)
    work += _FULL_PASSES * pass_work(settings, *cells.shape)
    n_members = min(max(_MEMBERS_BUDGET // work, 1), _MOST_MEMBERS)
    folds = np.random.default_rng([settings.seed, 1]).integers(0, _FOLDS, sample.shape, np.int8)
    calibration, members = Calibration(sample, starts), []
    for member in range(n_members):
        own = stage(report, member / n_members, (member + 1) / n_members)
        training = np.where(folds == member, np.nan, sample)
        trainer = EMTrainer(
            training, starts, settings.n_factors, settings.groups, settings.regularization,
            settings.seed + member, partial(own, 0.0),
        )  # fmt: skip
        for done in range(n_passes):
            checkpoint = partial(own, (done + 1) / (n_passes + 1))
            if done == n_early:
                calibration.judge(trainer.model, training, sample, checkpoint)
                trainer.use_cells(cells, checkpoint)
            trainer.advance(checkpoint)
            if not member:
                watch(coding, cells, trainer, done + 1)
        members.append(trainer.model)
    predictor = calibration.predictor(members, cells, partial(report, 1.0))
    return Completion(coding, members[0], predictor)


def _descend(
    coding: Coding, cells: np.ndarray, settings: Settings, report: Callback, watch: Watcher
) -> tuple[Completion, Settings]:
    while True:
        trainer = start_training(cells, coding.starts, settings, partial(report, 0.0))
        try:
            for done in range(settings.passes):
                trainer.advance(partial(report, done / settings.passes))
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
