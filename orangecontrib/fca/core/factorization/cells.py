"""A Boolean matrix with gaps."""

from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from .. import bitset
from ..context import Context, as_context
from ..limits import Refusal


class Cells(NamedTuple):
    """The ones and the known cells. No cell is a one unless it is known."""

    ones: Context
    known: Context

    @property
    def shorter_side(self) -> int:
        """That many factors, one for each line, make no cell wrong."""
        return min(self.ones.n_objects, self.ones.n_attributes)


def as_cells(matrix: Any, known: Any = None) -> Cells:
    """Pack a matrix as `as_context` does. Where `known` is False, it may hold anything."""
    if known is None:
        ones = as_context(matrix)
        everyone = np.tile(bitset.full_set(ones.n_objects), (ones.n_attributes, 1))
        return Cells(ones, Context(everyone, ones.n_objects))
    known = as_context(known)
    ones, strays = (matrix, None) if isinstance(matrix, Context) else _ones_and_strays(matrix)
    if (known.n_objects, known.n_attributes) != (ones.n_objects, ones.n_attributes):
        raise Refusal(
            f"known must have the matrix's {ones.n_objects} rows and {ones.n_attributes} columns."
        )
    if strays is not None and (strays.columns & known.columns).any():
        raise Refusal("A known cell holds only a Boolean, or zero or one. Scale the data first.")
    return Cells(Context(ones.columns & known.columns, ones.n_objects), known)


def _ones_and_strays(matrix: Any) -> tuple[Context, Context]:
    matrix = matrix.tocsr() if sp.issparse(matrix) else np.asarray(matrix)
    ones, filled = as_context(matrix == 1), as_context(matrix != 0)
    return ones, Context(filled.columns & ~ones.columns, ones.n_objects)


def count_inside(cells: Cells, extents: np.ndarray, intents: np.ndarray) -> list[np.ndarray]:
    """The ones, and the known cells, in each rectangle."""
    attributes = bitset.unpack(intents, cells.ones.n_attributes)
    return [(bitset.overlaps(extents, part.columns) * attributes).sum(axis=1) for part in cells]


def product(extents: np.ndarray, intents: np.ndarray, shape: tuple[int, int]) -> Context:
    """A ∘ B, for packed extents and intents: a row has the attributes of all its factors."""
    everyone = bitset.full_set(shape[0])
    factors = bitset.transpose(intents, shape[1])
    lacking = bitset.intersections(factors, ~extents & everyone, everyone)
    return Context(lacking ^ everyone, shape[0])
