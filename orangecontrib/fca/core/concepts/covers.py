"""The cover relation: which concept lies directly above which.

The neighbours below a concept are the minimal closures of its intent with one more attribute
(C. Lindig, "Fast concept analysis", 2000). The search is fast because
- one pass over a concept's rows gives all those closures;
- intents are visited in dictionary order, so each narrows down the rows of the one before it;
- a closure finds its concept by hashing, so no two concepts are ever compared.
"""

import threading
from collections.abc import Callable

import numpy as np

from .. import bitset
from ..bitset import FULL, ONE, ZERO, bit
from ..jit import kernel, lowest_bit
from ..parallel import map_in_threads
from ..progress import Callback
from .finding import Concepts

_CONCEPTS_PER_TASK = 8192
_WORK_PER_CALL = 4_000_000  # words visited between two chances to cancel
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


def cover_relation(found: Concepts, *, callback: Callback | None = None) -> np.ndarray:
    """The edges of the line diagram of what `find_concepts` found.

    Each row of the (edges, 2) array holds the index of a concept, then that of one directly
    below it, which has fewer objects and more attributes.

    >>> from orangecontrib.fca.core import find_concepts
    >>> cover_relation(find_concepts([[1, 0], [1, 1]])).tolist()
    [[0, 1]]
    """
    if not isinstance(found, Concepts):
        raise TypeError("cover_relation takes the result of find_concepts.")
    context, intents = found.context, found.packed_intents
    n_objects, n_attributes, n_words = context.n_objects, context.n_attributes, intents.shape[1]
    slots = np.full(1 << (2 * len(found)).bit_length(), -1, np.int32)
    _index_intents(intents, slots)
    order = np.lexsort(intents.T)
    rows, everything = context.rows, bitset.full_set(n_attributes)
    width = (0,) * n_words if n_words <= 2 else ()  # narrow contexts get unrolled kernels
    buffers = threading.local()

    def link(first: int, checkpoint: Callable[[], None]) -> list[np.ndarray]:
        if not hasattr(buffers, "closures"):
            buffers.closures = np.empty((n_attributes, n_words), np.uint64)
            buffers.objects = np.empty(8 * n_objects + 1, np.int32)
            buffers.edges = np.empty((n_attributes + 2**16, 2), np.int64)
        waiting, parts = order[first : first + _CONCEPTS_PER_TASK], []
        while len(waiting):
            n_done, n_edges = _link_downwards(
                width, waiting, intents, slots, rows, context.columns, everything,
                buffers.closures, buffers.objects, buffers.edges, _WORK_PER_CALL,
            )  # fmt: skip
            parts.append(buffers.edges[:n_edges].copy())
            waiting = waiting[n_done:]
            checkpoint()
        return parts

    tasks = map_in_threads(link, range(0, len(found), _CONCEPTS_PER_TASK), callback)
    return np.concatenate([np.empty((0, 2), np.int64), *(part for task in tasks for part in task)])


def covers_among(intents: np.ndarray, n_attributes: int) -> np.ndarray:
    """The cover relation of any distinct packed intents, in time quadratic in their number."""
    by_size = np.argsort(bitset.sizes(intents), kind="stable")
    intents = intents[by_size]
    below = subconcepts(intents, n_attributes)
    direct = below.copy()
    _drop_indirect(direct, below)
    return by_size[np.argwhere(bitset.unpack(direct, len(intents)))]


def subconcepts(intents: np.ndarray, n_attributes: int) -> np.ndarray:
    """For each of the distinct packed intents, the packed set of those strictly below it."""
    holders = bitset.transpose(intents, n_attributes)
    below = bitset.intersections(intents, holders, bitset.full_set(len(intents)))
    own = np.arange(len(intents))
    below[own, own >> 6] ^= ONE << (own & 63).astype(np.uint64)
    return below


@kernel
def _drop_indirect(direct: np.ndarray, below: np.ndarray) -> None:
    # Concepts are numbered from the top, so the first one left in a set is a neighbour.
    for upper in range(len(direct)):
        for part in range(direct.shape[1]):
            rest = direct[upper, part]
            while rest:
                lower = 64 * part + lowest_bit(rest)
                for word in range(part, direct.shape[1]):
                    direct[upper, word] &= ~below[lower, word]
                rest &= (rest - ONE) & direct[upper, part]


@kernel(inline="always")
def _mix(key: np.uint64, word: np.uint64) -> np.uint64:
    key = (key ^ word) * _GOLDEN_RATIO
    key = (key ^ (key >> np.uint64(32))) * _GOLDEN_RATIO
    return key ^ (key >> np.uint64(32))


@kernel
def _index_intents(intents: np.ndarray, slots: np.ndarray) -> None:
    for concept in range(len(intents)):
        key = ZERO
        for word in range(intents.shape[1]):
            key = _mix(key, intents[concept, word])
        slot = np.int64(key >> ONE) & (len(slots) - 1)
        while slots[slot] >= 0:
            slot = (slot + 1) & (len(slots) - 1)
        slots[slot] = concept


@kernel
def _link_downwards(
    width: tuple[int, ...],
    concepts: np.ndarray,
    intents: np.ndarray,
    slots: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    everything: np.ndarray,
    closures: np.ndarray,
    objects: np.ndarray,
    edges: np.ndarray,
    work: int,
) -> tuple[int, int]:
    """Write the edges below the first concepts. Return how many concepts and edges were done."""
    n_words = len(width) if len(width) else intents.shape[1]
    n_attributes = len(columns)
    # The attributes of the last intent, and for each the objects that have it and those before it.
    path = np.empty(n_attributes + 1, np.int64)
    spans = np.empty((n_attributes + 1, 2), np.int64)
    minimal = np.empty(n_words, np.uint64)
    held = np.empty(64, np.int64)
    for position in range(len(rows)):
        objects[position] = position
    depth = n_edges = n_done = 0
    while n_done < len(concepts) and work > 0 and n_edges + n_attributes <= len(edges):
        concept = concepts[n_done]
        n_done += 1

        level = start = 0
        end = len(rows)
        for part in range(n_words - 1, -1, -1):
            n_held, rest = 0, intents[concept, part]
            while rest:
                held[n_held] = 64 * part + lowest_bit(rest)
                n_held += 1
                rest &= rest - ONE
            for index in range(n_held - 1, -1, -1):
                attribute = held[index]
                if level < depth and path[level] == attribute:
                    start, end = spans[level, 0], spans[level, 1]
                else:
                    depth = min(depth, level)
                    # Short of room, the last span is narrowed in place and not remembered.
                    is_scratch = level > depth
                    target = filled = start if is_scratch else end
                    for position in range(start, end):
                        row = objects[position]
                        objects[filled] = row
                        filled += (columns[attribute, row >> 6] & bit(row)) != ZERO
                    work -= end - start
                    start, end = target, filled
                    if not is_scratch and 2 * end - start < len(objects):
                        path[level], spans[level, 0], spans[level, 1] = attribute, start, end
                        depth = level + 1
                level += 1

        # For each attribute that some of the rows add: what those rows have in common.
        is_last = True
        for part in range(n_words):
            union = ZERO
            for position in range(start, end):
                union |= rows[objects[position], part]
            rest = minimal[part] = union & ~intents[concept, part]
            while rest:
                is_last = False
                for word in range(n_words):
                    closures[64 * part + lowest_bit(rest), word] = FULL
                rest &= rest - ONE
        for position in range(start, end):
            row = objects[position]
            for part in range(n_words):
                rest = rows[row, part] & minimal[part]
                while rest:
                    attribute = 64 * part + lowest_bit(rest)
                    rest &= rest - ONE
                    for word in range(n_words):
                        closures[attribute, word] &= rows[row, word]
                    work -= n_words
        work -= n_words * (end - start + 1)
        if is_last and n_attributes:  # only the bottom concept can lie below
            minimal[0] = ONE
            for word in range(n_words):
                closures[0, word] = everything[word]

        for part in range(n_words):
            rest = minimal[part]
            while rest:
                attribute = 64 * part + lowest_bit(rest)
                rest &= rest - ONE
                minimal[part] ^= bit(attribute)
                smaller = key = ZERO
                for word in range(n_words):
                    smaller |= closures[attribute, word] & minimal[word]
                    key = _mix(key, closures[attribute, word])
                if smaller:
                    continue
                minimal[part] ^= bit(attribute)
                slot = np.int64(key >> ONE) & (len(slots) - 1)
                while slots[slot] >= 0:  # a closure with too little support is not there
                    difference = ZERO
                    for word in range(n_words):
                        difference |= intents[slots[slot], word] ^ closures[attribute, word]
                    if not difference:
                        edges[n_edges, 0], edges[n_edges, 1] = concept, slots[slot]
                        n_edges += slots[slot] != concept
                        break
                    slot = (slot + 1) & (len(slots) - 1)
    return n_done, n_edges
