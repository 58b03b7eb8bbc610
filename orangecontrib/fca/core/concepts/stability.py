"""Stability: the share of an extent's subsets that have the concept's intent (S. Kuznetsov, 2007).

A subset fails if it lies within the extent of a concept directly below. Inclusion and exclusion
over the nearest of those gives an upper bound, and the exact value if there are no others. To miss
several extents is at least as likely as if that were independent (the Harris inequality), which
gives a lower bound. No other concept is needed, so filtering a lattice changes no stability.

Values are logarithmic, -log2(1 - stability) (A. Buzmakov, S. Kuznetsov and A. Napoli, 2014): on
a few hundred rows, stability itself rounds to 1.
"""

from collections.abc import Callable

import numpy as np

from .. import bitset
from ..bitset import ZERO, bit
from ..context import Context
from ..jit import kernel, lowest_bit, popcount
from ..parallel import map_in_threads
from ..progress import Callback

EXACT_NEIGHBOURS = 16  # inclusion and exclusion has a term for each subset of them
_NEGLIGIBLE = 64  # a neighbour this many objects beyond the nearest is lost in rounding
_WORK_PER_TASK = 20_000_000


def log_stability(
    context: Context,
    intents: np.ndarray,
    exact_neighbours: int = EXACT_NEIGHBOURS,
    callback: Callback | None = None,
) -> np.ndarray:
    """A lower and an upper bound for each packed intent. They are equal where they are exact."""
    work = 4 * context.columns.size + (exact_neighbours << exact_neighbours)
    step = max(_WORK_PER_TASK // work, 1)

    def bound(first: int, _checkpoint: Callable[[], None]) -> np.ndarray:
        extents = context.extents_of(intents[first : first + step])
        sizes = bitset.sizes(extents)
        gaps = sizes[:, None] - bitset.overlaps(extents, context.columns)
        order = np.argsort(gaps, axis=1, kind="stable")
        return _bounds(extents, context.columns, gaps, order, exact_neighbours)

    parts = map_in_threads(bound, range(0, len(intents), step), callback)
    return np.concatenate([np.empty((0, 2)), *parts])


def from_logarithm(values: np.ndarray) -> np.ndarray:
    return 1 - np.exp2(-values)


@kernel
def _bounds(
    extents: np.ndarray, columns: np.ndarray, gaps: np.ndarray, order: np.ndarray, n_exact: int
) -> np.ndarray:
    """`gaps` counts each extent's objects that lack each attribute; `order` sorts them."""
    bounds = np.empty((len(extents), 2))
    neighbours = np.empty(len(columns), np.int64)  # an attribute that leads to each
    held = np.empty(extents.shape[1], np.int64)
    counts = np.empty(1 << n_exact, np.int64)
    halves = np.empty(_NEGLIGIBLE + n_exact)
    for power in range(len(halves)):
        halves[power] = 0.5**power
    for concept in range(len(extents)):
        extent = extents[concept]
        n_neighbours = nearest = 0
        for attribute in order[concept]:
            gap = gaps[concept, attribute]
            if n_neighbours and gap > nearest + _NEGLIGIBLE:
                break
            is_direct, n_held = gap > 0, 0
            for word in range(len(extent)):  # on sparse data, few words hold an object
                held[n_held] = word
                n_held += extent[word] & columns[attribute, word] != ZERO
            for index in range(n_neighbours):
                other, beyond = neighbours[index], ZERO
                for place in range(n_held):
                    word = held[place]
                    beyond = extent[word] & columns[attribute, word] & ~columns[other, word]
                    if beyond:
                        break
                if not beyond:
                    is_direct = False
                    break
            if is_direct:
                nearest = nearest if n_neighbours else gap
                neighbours[n_neighbours] = attribute
                n_neighbours += 1
        if not n_neighbours:
            bounds[concept, 0] = bounds[concept, 1] = np.inf
            continue

        # counts[s]: the objects that lie in all the neighbours of subset s.
        n_taken = min(n_neighbours, n_exact)
        for subset in range(1 << n_taken):
            counts[subset] = 0
        for word in range(len(extent)):
            rest = extent[word]
            while rest:
                mask, subset = bit(lowest_bit(rest)), 0
                rest ^= mask
                for index in range(n_taken):
                    subset |= (columns[neighbours[index], word] & mask != ZERO) * (1 << index)
                counts[subset] += 1
        for index in range(n_taken):
            for block in range(0, 1 << n_taken, 2 << index):
                for subset in range(block, block + (1 << index)):
                    counts[subset] += counts[subset + (1 << index)]

        # Chances to fail are in units of 2 ** -nearest, or they would underflow.
        least, unit = 0.0, 0.5 ** float(nearest)
        for subset in range(1, 1 << n_taken):
            power = counts[0] - counts[subset] - nearest
            if power < len(halves):
                least += halves[power] * (2 * (popcount(np.uint64(subset)) & 1) - 1)
        most = least
        for index in range(n_taken, n_neighbours):
            most += (1 - most * unit) * halves[gaps[concept, neighbours[index]] - nearest]
        bounds[concept, 0] = nearest - np.log2(most)
        bounds[concept, 1] = nearest - np.log2(least)
    return bounds
