"""Choose for each numeric column between its values and the normal scores of its ranks."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..progress import Callback, stage
from .coding import Feature, known_values, standard_coding
from .fitting import Settings, creeping, start_training
from .latent import Checkpoint
from .predictor import Predictor
from .ranks import is_irregular

_PROBE = Settings("posterior", n_factors=12, regularization=4.0, passes=6, groups=4)
_FOLDS, _TRIED_FOLDS = 5, 2
_MOST_COLUMNS, _FEWEST_ROWS = 400, 40
# The gain that ranks must show, in standard errors: for an ordinary column, and an irregular one.
_NEEDED = (1.0, -2.0)


def choose_scales(
    sample: np.ndarray, features: Sequence[Feature], seed: int, callback: Callback | None = None
) -> list[Feature]:
    """Hide cells and estimate them both ways. A wide or short table goes by its columns' shapes."""
    report = stage(callback)
    is_numeric = np.array([feature.levels is None for feature in features], bool)
    is_ranked, check = np.zeros(len(features), bool), creeping(report, 0, 0.3, is_numeric.sum())
    for column in np.flatnonzero(is_numeric):
        check()
        is_ranked[column] = is_irregular(np.sort(known_values(sample[:, column], features[column])))
    if is_numeric.any() and len(features) <= _MOST_COLUMNS and len(sample) >= _FEWEST_ROWS:
        plain, ranked = (
            _losses(sample, [f._replace(ranked=way) for f in features], seed, partial(report, done))
            for way, done in ((False, 0.3), (True, 0.65))
        )
        is_ranked = _in_standard_errors(plain - ranked) > np.take(_NEEDED, is_ranked)
    return [f._replace(ranked=bool(own)) for f, own in zip(features, is_ranked, strict=True)]


def _losses(
    sample: np.ndarray, features: Sequence[Feature], seed: int, check: Checkpoint
) -> np.ndarray:
    """The losses of the numeric cells that were hidden, and NaN elsewhere."""
    coding, estimates = standard_coding(sample, features, check), np.full(sample.shape, np.nan)
    cells, starts = coding.encode(sample, check), coding.starts
    if not cells.size:
        return estimates
    rank = int(np.maximum(np.diff(starts) - 1, 1).sum())
    settings = replace(_PROBE, n_factors=min(_PROBE.n_factors, rank), seed=seed)
    folds = np.random.default_rng([seed, 2]).integers(0, _FOLDS, cells.shape)
    found = np.full(cells.shape, np.nan)
    for fold in range(_TRIED_FOLDS):
        training = np.where(folds == fold, np.nan, cells)
        trainer = start_training(training, starts, settings, check)
        for _ in range(settings.passes):
            trainer.advance(check)
        predictor = Predictor((trainer.model,), np.ones(cells.shape[1]), {})
        hidden = (folds == fold) & ~np.isnan(cells) & predictor.is_numeric
        found[hidden] = predictor.estimates(training, hidden, check)[hidden]
    scales = np.array([column.scale for column in coding.columns])
    return np.abs(coding.decode(found, check) / scales - sample / scales)


def _in_standard_errors(gains: np.ndarray) -> np.ndarray:
    """Each column's mean, ignoring NaN."""
    is_known = np.isfinite(gains)
    gains = np.where(is_known, gains, 0.0)
    return gains.sum(0) / np.sqrt((gains**2).sum(0) + 1e-12)
