"""A weighted majority vote within groups of rows."""

import numpy as np


def majority(
    groups: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    precedence: np.ndarray | None = None,
) -> np.ndarray:
    """The heaviest label in each row's group.

    A tie goes to the label with the highest `precedence`, and then to the lowest label.

    >>> majority(np.array([0, 0, 0, 7]), np.array([1, 1, 0, 0]), np.ones(4)).tolist()
    [1, 1, 1, 0]
    """
    n_labels = int(labels.max(initial=0)) + 1
    pairs, pair_of_row = np.unique(groups.astype(np.int64) * n_labels + labels, return_inverse=True)
    voters, candidates = np.divmod(pairs, n_labels)
    ties = np.zeros(len(pairs)) if precedence is None else precedence[candidates]
    ranked = np.lexsort((-ties, -np.bincount(pair_of_row, weights), voters))
    distinct, first = np.unique(voters[ranked], return_index=True)
    return candidates[ranked[first]][np.searchsorted(distinct, groups)]
