"""Normal scores of ranks, for columns whose raw values suit no Gaussian, and signs of those."""

import numpy as np
from scipy.special import ndtr, ndtri

_KNOTS = 512
_FEWEST_TO_JUDGE = 8


def normal_scores(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Values that occur in a sorted column, and the standardised normal scores of their ranks."""
    values, counts = np.unique(ordered, return_counts=True)
    ends = np.cumsum(counts) / len(ordered)
    scores = ndtri(ends - counts / len(ordered) / 2)
    scores -= np.average(scores, weights=counts)
    scores /= np.sqrt(np.average(scores**2, weights=counts))
    if len(values) > _KNOTS:  # evenly spaced in scores, so that the tails keep their detail
        edge = ndtri(0.5 / len(ordered))
        kept = np.unique(np.searchsorted(ends, ndtr(np.linspace(edge, -edge, _KNOTS))))
        values, scores = values[kept], scores[kept]
    return values, scores


def is_wild(ordered: np.ndarray) -> bool:
    """Whether a few cells make most of the variance, as a code of 99999 does."""
    if len(ordered) < _FEWEST_TO_JUDGE:
        return False
    values = _within_one(ordered)
    deviation = values.std()
    farthest = max(values[-1] - values.mean(), values.mean() - values[0])
    if farthest < 2.5 * deviation:
        return False
    is_isolated = farthest > 5 * deviation and deviation > 1.4 * _tamed(values, 0.002).std()
    return bool(is_isolated or deviation > 3 * _tamed(values, 0.05).std())


def is_irregular(ordered: np.ndarray) -> bool:
    """Whether a column is skewed, or has a valley between two humps."""
    if len(ordered) < 4 * _FEWEST_TO_JUDGE or ordered[0] == ordered[-1]:
        return False
    values = _within_one(ordered)
    centred = values - values.mean()
    squares = centred * centred
    skewness = (squares * centred).mean() / squares.mean() ** 1.5
    steps = values[np.arange(1, 20) * len(values) // 20]
    is_smooth = np.count_nonzero(np.diff(values)) >= 12  # else any step would pass for a valley
    has_valley = is_smooth and np.diff(steps)[1:-1].max() > 0.3 * (steps[-1] - steps[0])
    return bool(abs(skewness) > 1.5 or has_valley)


def _within_one(ordered: np.ndarray) -> np.ndarray:
    """So that squares neither overflow nor vanish."""
    return ordered / (max(-ordered[0], ordered[-1]) or 1.0)


def _tamed(ordered: np.ndarray, share: float) -> np.ndarray:
    count = int(share * len(ordered)) + 1
    return ordered.clip(ordered[count], ordered[-1 - count])
