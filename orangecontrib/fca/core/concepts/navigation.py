"""Concepts that can be found without listing the lattice: those near one, and the labelled ones.

The neighbours above a concept have the maximal intents that it shares with one more object, and
those below it the maximal extents that it shares with one more attribute (C. Lindig, 2000).
"""

from itertools import chain, islice, zip_longest
from typing import NamedTuple

import numpy as np

from .. import bitset
from ..bitset import ONE, ZERO
from ..context import Context
from ..jit import kernel, lowest_bit
from ..limits import LimitError
from ..progress import Callback, stage
from .finding import Concepts

MAX_DISTINCT_ROWS = 100_000  # each is compared with all rows
_CHUNK = 256  # concepts whose extents are held at once


class Neighbourhood(NamedTuple):
    concepts: Concepts  # the centre is first
    is_cut: bool


def closure(context: Context, attributes: np.ndarray) -> np.ndarray:
    """The packed intent of the largest concept that has the packed `attributes`."""
    return context.intents_of(context.extents_of(attributes[None]))[0]


def common_intent(context: Context, objects: np.ndarray) -> np.ndarray:
    """The packed intent of the smallest concept that holds the objects with these indices."""
    return np.bitwise_and.reduce(context.rows[objects]) & bitset.full_set(context.n_attributes)


def upper_neighbours(context: Context, intent: np.ndarray, cap: int) -> np.ndarray:
    """The intents directly above one; of more than `cap`, those that lose fewest attributes."""
    return _largest_parts(intent, context.rows, cap)


def lower_neighbours(context: Context, intent: np.ndarray, cap: int) -> np.ndarray:
    """The intents directly below one; of more than `cap`, those that lose fewest objects."""
    extent = context.extents_of(intent[None])[0]
    return context.intents_of(_largest_parts(extent, context.columns, cap))


def neighbourhood(
    context: Context,
    centre: np.ndarray,
    steps: int,
    cap: int,
    min_support: int = 0,
    callback: Callback | None = None,
) -> Neighbourhood:
    """The concept with intent `centre`, and those up to `steps` edges above or below it.

    At most `cap` are kept, the nearest first. `min_support` applies to those below the centre.

    >>> from orangecontrib.fca.core.context import as_context
    >>> steps = as_context([[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1]])
    >>> neighbourhood(steps, steps.rows[1], 1, 10).concepts.supports.tolist()
    [3, 2, 4]
    """
    report, kept, is_cut = stage(callback), {centre.tobytes(): centre}, False

    def frequent_below(intent: np.ndarray) -> np.ndarray:
        near = lower_neighbours(context, intent, cap)
        return near[supports_of(context, near) >= min_support] if min_support else near

    def above(intent: np.ndarray) -> np.ndarray:
        return upper_neighbours(context, intent, cap)

    fronts = [[centre], [centre]]
    for step in range(steps):
        found: list[dict[bytes, np.ndarray]] = [{}, {}]
        for finder, front, new in zip((frequent_below, above), fronts, found, strict=True):
            for intent in front:
                report(step / steps)
                if len(kept) + len(new) <= cap:
                    new |= {
                        key: near for near in finder(intent) if (key := near.tobytes()) not in kept
                    }
        # In turns, so that a cut leaves some on either side.
        turns = chain.from_iterable(zip_longest(*(new.items() for new in found)))
        is_cut = len(kept) + sum(map(len, found)) > cap
        kept |= dict(islice(filter(None, turns), cap - len(kept)))
        fronts = [list(new.values()) for new in found]
        if is_cut or not any(fronts):
            break
    intents = np.array(list(kept.values()))
    return Neighbourhood(Concepts(context, intents, supports_of(context, intents)), is_cut)


def labelled_concepts(context: Context, callback: Callback | None = None) -> Concepts:
    """The smallest concept of each object and the largest of each attribute: the AOC-poset."""
    rows = np.unique(context.rows, axis=0)
    if len(rows) > MAX_DISTINCT_ROWS:
        raise LimitError(
            f"Object concepts are found for at most {MAX_DISTINCT_ROWS:,} distinct rows, and "
            f"there are {len(rows):,}. Sample the rows or leave columns out."
        )
    parts, report = [rows], stage(callback, 0, 0.3)
    for first in range(0, context.n_attributes, 16):
        parts.append(context.intents_of(context.columns[first : first + 16]))
        report(first / context.n_attributes)
    intents = np.unique(np.concatenate(parts), axis=0)
    return Concepts(context, intents, supports_of(context, intents, stage(callback, 0.3, 1)))


def supports_of(
    context: Context, intents: np.ndarray, callback: Callback | None = None
) -> np.ndarray:
    supports, report = np.empty(len(intents), np.int64), stage(callback)
    for first in range(0, len(intents), _CHUNK):
        extents = context.extents_of(intents[first : first + _CHUNK])
        supports[first : first + _CHUNK] = bitset.sizes(extents)
        report(first / len(intents))
    return supports


def first_objects(
    found: Concepts, count: int, callback: Callback | None = None
) -> list[np.ndarray]:
    """For each concept, the first `count` objects of its extent."""
    listed, report = [], stage(callback)
    for first in range(0, len(found), _CHUNK):
        extents = found.context.extents_of(found.packed_intents[first : first + _CHUNK])
        ends = np.cumsum(np.minimum(bitset.sizes(extents), count), dtype=np.int64)
        listed += np.split(_first_elements(extents, ends), ends[:-1])
        report(first / len(found))
    return listed


def _largest_parts(whole: np.ndarray, sets: np.ndarray, cap: int) -> np.ndarray:
    """The maximal proper subsets of `whole` that `sets` cut from it, the largest first."""
    parts = sets & whole
    sizes = bitset.sizes(parts)
    losses = bitset.sizes(whole[None].copy())[0] - sizes
    losses = losses.astype(np.min_scalar_type(losses.max(initial=0)))  # small ones sort by radix
    parts = parts.take(np.argsort(losses, kind="stable")[np.count_nonzero(losses == 0) :], axis=0)
    return parts[: _gather_maximal(parts, cap)]


@kernel
def _gather_maximal(sets: np.ndarray, cap: int) -> int:
    """Move up to `cap` maximal sets to the front, and count them. Larger sets must come first."""
    n_kept = 0
    for index in range(len(sets)):
        if n_kept == cap:
            break
        beyond = ONE
        for kept in range(n_kept):
            beyond = ZERO
            for word in range(sets.shape[1]):
                beyond = sets[index, word] & ~sets[kept, word]
                if beyond:
                    break
            if not beyond:
                break
        if beyond:
            for word in range(sets.shape[1]):
                sets[n_kept, word] = sets[index, word]
            n_kept += 1
    return n_kept


@kernel
def _first_elements(sets: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The elements of each set in turn, until its end in the result is reached."""
    elements, count = np.empty(ends[-1], np.int64), 0
    for index in range(len(sets)):
        for word in range(sets.shape[1]):
            rest = sets[index, word]
            while rest and count < ends[index]:
                elements[count] = 64 * word + lowest_bit(rest)
                count += 1
                rest &= rest - ONE
    return elements
