"""How near each whole concept of one lattice comes to its best match in another.

Two concepts are as near as the mean of two Jaccard indices: that of their extents, and that of
their intents. The first is at most the ratio of the supports, and the second is cheap. So the
search moves outwards from the query's support, and computes only the extents that could win.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .. import bitset
from ..bitset import ONE
from ..concepts.finding import Concepts
from ..jit import kernel, lowest_bit, popcount
from ..parallel import map_in_threads
from ..progress import Callback
from .pairing import Comparison
from .similarity import Similarity, averaged

_WORK_PER_CALL = 20_000_000  # words visited between two chances to cancel
_QUERIES_PER_TASK = 32


class _Query(NamedTuple):
    intent: np.ndarray
    support: int
    inside: np.ndarray  # each attribute's objects in the other context, within the query's extent
    counts: np.ndarray  # of those


def concept_similarity(
    comparison: Comparison, seed: int = 0, callback: Callback | None = None
) -> Similarity:
    return averaged(comparison, comparison.same_concept, _best_matches, seed, callback)


def _best_matches(
    own: Concepts, queries: np.ndarray, other: Concepts, callback: Callback
) -> np.ndarray:
    best = np.zeros(len(queries))
    if not len(queries):
        return best
    order = np.argsort(
        other.supports.astype(np.min_scalar_type(other.supports.max())), kind="stable"
    )
    supports, intents = other.supports[order].astype(np.int64), other.packed_intents[order]

    def search(first: int, checkpoint: Callable[[], None]) -> None:
        sets = own.packed_intents[queries[first : first + _QUERIES_PER_TASK]]
        for place, extent in enumerate(own.context.extents_of(sets), first):
            (occupied,) = extent.nonzero()
            inside = other.context.columns.take(occupied, axis=1) & extent[occupied]
            support = int(own.supports[queries[place]])
            query = _Query(sets[place - first], support, inside, bitset.sizes(inside))
            middle = int(np.searchsorted(supports, support))
            ends, is_done = np.array([middle - 1, middle], np.int64), False
            while not is_done:
                is_done, best[place] = _scan(query, intents, supports, ends, best[place])
                checkpoint()

    map_in_threads(search, range(0, len(queries), _QUERIES_PER_TASK), callback)
    return best


@kernel
def _scan(
    query: _Query, intents: np.ndarray, supports: np.ndarray, ends: np.ndarray, best: float
) -> tuple[bool, float]:
    """Go on downwards from `ends[0]` and upwards from `ends[1]`, each time where it is nearer."""
    work, intent, size = 0, query.intent, query.support
    common = np.empty(query.inside.shape[1], np.uint64)
    while work < _WORK_PER_CALL:
        below = _ratio(supports[ends[0]], size) if ends[0] >= 0 else -1.0
        above = _ratio(size, supports[ends[1]]) if ends[1] < len(supports) else -1.0
        side, ceiling = int(above > below), max(above, below)
        if ceiling < 0 or 1 + ceiling <= 2 * best:
            return True, best
        index, step = ends[side], 2 * side - 1
        support, needed = supports[index], 2 * best - ceiling
        while 0 <= index < len(supports) and supports[index] == support and work < _WORK_PER_CALL:
            both, either = 0, 0
            for part in range(len(intent)):
                both += popcount(intent[part] & intents[index, part])
                either += popcount(intent[part] | intents[index, part])
            if both >= needed * either:
                near = _ratio(both, either)
                index_to_beat = 2 * best - near
                to_beat = index_to_beat * (size + support) / (1 + index_to_beat) if best else -1.0
                overlap = _overlap(query, intents[index], to_beat, common)
                if overlap >= to_beat:
                    best = max(best, (near + _ratio(overlap, size + support - overlap)) / 2)
                    needed = 2 * best - ceiling
                work += len(common) * either
            index, work = index + step, work + len(intent)
        ends[side] = index
    return False, best


@kernel
def _ratio(part: int, whole: int) -> float:
    return part / whole if whole else 1.0


@kernel
def _overlap(query: _Query, intent: np.ndarray, to_beat: float, common: np.ndarray) -> int:
    """How many of the query's objects have the intent; or any number below `to_beat`, if fewer."""
    overlap = query.support
    for part in range(len(intent)):
        rest = intent[part]
        while rest and overlap >= to_beat:
            attribute = 64 * part + lowest_bit(rest)
            rest &= rest - ONE
            if query.counts[attribute] < to_beat:
                return -1
            if query.counts[attribute] < query.support:
                is_first, overlap = overlap == query.support, 0
                for word in range(len(common)):
                    held = query.inside[attribute, word]
                    common[word] = held if is_first else held & common[word]
                    overlap += popcount(common[word])
    return overlap
