"""How far to trust a completion: its errors on known cells that were hidden from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..progress import Callback, stage
from .coding import Coding, Feature, known_values, mean_and_deviation
from .fitting import LARGE_SAMPLE, Completion, Settings, Trainer, fit_completion, sample_rows

HELD_OUT_SHARE = 0.1
_CURVE_POINTS = 40


@dataclass(frozen=True, eq=False)
class Assessment:
    """Errors of a fit that saw neither the held-out cells nor settings chosen on them.

    held_out, errors, baseline_errors
        For each column: the number of held-out cells, and the error of the factorization and of
        the mean or mode. It is the share of wrong values, or for a numeric column the RMSE.
    passes, training_curve, held_out_curve
        The error over all columns after so many passes, divided by that of the mean or mode.
        A wrong category counts 1; a numeric error counts its square, in standard deviations.
    """

    held_out: np.ndarray
    errors: np.ndarray
    baseline_errors: np.ndarray
    passes: np.ndarray
    training_curve: np.ndarray
    held_out_curve: np.ndarray

    @property
    def relative_error(self) -> float:
        """The end of the held-out curve; NaN if the mean or mode makes no error to compare with."""
        return float(self.held_out_curve[-1]) if len(self.passes) else np.nan


def held_out_cells(known: np.ndarray, seed: int) -> np.ndarray:
    # A stream of its own: an experiment may have made the gaps with the same seed.
    rng = np.random.default_rng([seed, 0x4D46])
    return known & (rng.random(known.shape, np.float32) < HELD_OUT_SHARE)


def assess(
    matrix: np.ndarray,
    features: Sequence[Feature],
    held_out: np.ndarray,
    settings: Settings,
    callback: Callback | None = None,
) -> Assessment:
    """A large matrix is judged by a sample of its rows."""
    rows = np.sort(sample_rows(np.isfinite(matrix), *LARGE_SAMPLE, settings.seed))
    matrix, held_out = matrix[rows], held_out[rows]
    training = np.where(held_out, np.nan, matrix)
    columns = [_Column(*parts) for parts in zip(matrix.T, held_out.T, features, strict=True)]
    wanted = [column.rows for column in columns]
    counts = np.array([column.held_out for column in columns], int)
    baseline = np.reshape([column.losses(column.baseline) for column in columns], (-1, 2))
    losses: dict[int, np.ndarray] = {}
    report, stride = stage(callback), -(-settings.passes // _CURVE_POINTS)

    def watch(coding: Coding, cells: np.ndarray, trainer: Trainer, passes: int) -> None:
        if (settings.passes - passes) % stride == 0:
            checkpoint = partial(report, passes / settings.passes)
            factors = trainer.row_factors(checkpoint)
            found = Completion(coding, trainer.model).estimates(cells, wanted, checkpoint, factors)
            losses[passes] = np.array([c.losses(f) for c, f in zip(columns, found, strict=True)])

    fit_completion(training, features, settings, callback, watch)
    with np.errstate(invalid="ignore", divide="ignore"):
        curves = np.reshape([loss.sum(0) for loss in losses.values()], (-1, 2)) / baseline.sum(0)
        errors = [
            np.array([column.error(loss) for column, loss in zip(columns, own[:, 0], strict=True)])
            for own in (losses.get(settings.passes, baseline), baseline)
        ]
    curves[~np.isfinite(curves)] = np.nan
    passes = np.array(list(losses), int)
    return Assessment(counts, errors[0], errors[1], passes, curves[:, 1], curves[:, 0])


class _Column:
    """A column's held-out cells, followed by about as many of its training cells."""

    def __init__(self, values: np.ndarray, held_out: np.ndarray, feature: Feature) -> None:
        values = values.copy()
        known = known_values(values[~held_out], feature)
        self._is_numeric = feature.levels is None
        self.baseline, self._deviation = np.nan, 1.0
        if len(known) and self._is_numeric:
            self.baseline = mean_and_deviation(known)[0]
            # One outlier must not swamp the curve because it happens to be held out.
            self._deviation = mean_and_deviation(known_values(values, feature))[1]
        elif len(known):
            self.baseline = float(np.bincount(known.astype(np.intp)).argmax())
        hidden = np.flatnonzero(held_out & (len(known) > 0))
        seen = np.flatnonzero(np.isfinite(values) & ~held_out)[:: round(1 / HELD_OUT_SHARE)]
        self.held_out, self.rows = len(hidden), np.concatenate([hidden, seen])
        self._truth = values[self.rows]

    def losses(self, estimates: np.ndarray | float) -> tuple[float, float]:
        """The sums over the held-out cells and over the training ones."""
        if self._is_numeric:
            each = (estimates / self._deviation - self._truth / self._deviation) ** 2
        else:
            each = estimates != self._truth
        return each[: self.held_out].sum(), each[self.held_out :].sum()

    def error(self, loss: float) -> float:
        mean = loss / self.held_out if self.held_out else np.nan
        return np.sqrt(mean) * self._deviation if self._is_numeric else mean
