"""The arrays that a resumable kernel works in."""

import numpy as np


def with_room(array: np.ndarray, length: int) -> np.ndarray:
    """The array if it is that long, and else a copy that is twice that long."""
    if length <= len(array):
        return array
    grown = np.empty((2 * length, *array.shape[1:]), array.dtype)
    grown[: len(array)] = array
    return grown


def unrolled_width(n_words: int) -> tuple[int, ...]:
    """A tuple's length is part of its type, so kernels unroll their loops over narrow sets.

    They read it as `len(width) or n_words`.
    """
    return (0,) * n_words if n_words <= 2 else ()
