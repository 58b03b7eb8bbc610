"""What makes a drawing hard to read. A segment is two points."""

from typing import NamedTuple

import numpy as np

WINDOW = 800, 600  # pixels that a drawing is stretched to before it is measured
CLEARANCE = 6  # pixels there: an edge that passes nearer to a node's centre seems to meet it
_ROUNDING = 1e-6


class Faults(NamedTuple):
    crossings: int
    slopes: int  # distinct ones
    grazing: int  # nodes that touch an edge which is not theirs


def faults(places: np.ndarray, edges: np.ndarray) -> Faults:
    """Measure a drawing, in time and memory quadratic in its edges.

    >>> square = np.array([[0, 0], [1, 0], [0, 1], [1, 1]])
    >>> faults(square, np.array([[0, 2], [0, 3], [1, 2], [1, 3]]))
    Faults(crossings=1, slopes=3, grazing=0)
    """
    points = places / np.maximum(np.ptp(places, axis=0), _ROUNDING) * WINDOW
    segments = points[edges]
    is_near = distances(points, segments) < CLEARANCE
    is_near[edges.T, np.arange(len(edges))] = False
    angles = np.sort(directions(segments))
    n_slopes = np.count_nonzero(np.diff(angles, prepend=-np.inf) > _ROUNDING)
    n_crossings = crossing(segments, segments).sum() // 2
    return Faults(int(n_crossings), int(n_slopes), int(is_near.any(axis=1).sum()))


def directions(segments: np.ndarray) -> np.ndarray:
    """The angle of each segment from straight down."""
    return np.arctan2(*(segments[:, 1] - segments[:, 0]).T)


def crossing(segments: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each of `segments`, which of `others` it crosses. To touch is not to cross."""
    return _parts_ends(segments, others) & _parts_ends(others, segments).T


def distances(points: np.ndarray, segments: np.ndarray) -> np.ndarray:
    """From each point to each segment."""
    spans, offsets = segments[:, 1] - segments[:, 0], points[:, None] - segments[:, 0]
    along = (offsets * spans).sum(axis=2) / np.maximum((spans**2).sum(axis=1), _ROUNDING)
    return np.linalg.norm(offsets - np.clip(along, 0, 1)[..., None] * spans, axis=2)


def _parts_ends(segments: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Whether the line of each segment has the ends of each other one on either side."""
    run, drop = (segments[:, 1] - segments[:, 0]).T[..., None, None]
    offsets = others - segments[:, None, None, 0]
    sides = run * offsets[..., 1] - drop * offsets[..., 0]
    return (sides.min(axis=2) < -_ROUNDING) & (sides.max(axis=2) > _ROUNDING)
