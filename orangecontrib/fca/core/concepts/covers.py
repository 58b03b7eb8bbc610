"""The cover relation: which concept lies directly above which.

The neighbours below a concept are the minimal closures of its intent with one more attribute
(C. Lindig, "Fast concept analysis", 2000). The search is fast because
- one pass over a concept's rows gives all those closures;
- intents are visited in dictionary order, so each narrows down the rows of the one before it;
- a closure finds its concept by hashing, so no two concepts are ever compared.
"""

import threading
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .. import bitset
from ..bitset import FULL, ONE, ZERO, bit
from ..buffers import unrolled_width
from ..context import Context
from ..hashing import SetIndex, index_sets, slot_of
from ..jit import driver, kernel, lowest_bit, phase
from ..parallel import map_in_threads
from ..progress import Callback
from .finding import Concepts

_CONCEPTS_PER_TASK = 8192
_WORK_PER_CALL = 4_000_000  # words visited between two chances to cancel


class _State(NamedTuple):
    """What the kernel reads, and then one thread's buffers."""

    width: tuple[int, ...]
    intents: SetIndex
    rows: np.ndarray
    columns: np.ndarray
    everything: np.ndarray
    path: np.ndarray  # the attributes of the last intent, from the highest
    spans: np.ndarray  # for each of them, the `objects` that have it and those before it
    objects: np.ndarray
    held: np.ndarray  # the attributes in one word of an intent
    minimal: np.ndarray  # the attributes whose closure may be a neighbour
    closures: np.ndarray
    edges: np.ndarray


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
    index, order = index_sets(found.packed_intents), np.lexsort(found.packed_intents.T)
    states = threading.local()

    def link(first: int, checkpoint: Callable[[], None]) -> list[np.ndarray]:
        if not hasattr(states, "own"):
            states.own = _new_state(found.context, index)
        waiting, parts = order[first : first + _CONCEPTS_PER_TASK], []
        while len(waiting):
            n_done, n_edges = _link_downwards(states.own, waiting, _WORK_PER_CALL)
            parts.append(states.own.edges[:n_edges].copy())
            waiting = waiting[n_done:]
            checkpoint()
        return parts

    tasks = map_in_threads(link, range(0, len(found), _CONCEPTS_PER_TASK), callback)
    return np.concatenate([np.empty((0, 2), np.int64), *(part for task in tasks for part in task)])


def _new_state(context: Context, index: SetIndex) -> _State:
    n_attributes, n_words = context.n_attributes, index.sets.shape[1]
    return _State(
        unrolled_width(n_words),
        index,
        context.rows,
        context.columns,
        bitset.full_set(n_attributes),
        path=np.empty(n_attributes + 1, np.int64),
        spans=np.empty((n_attributes + 1, 2), np.int64),
        objects=np.empty(8 * context.n_objects + 1, np.uint32),  # unsigned indices need no wrapping
        held=np.empty(64, np.int64),
        minimal=np.empty(n_words, np.uint64),
        closures=np.empty((n_attributes, n_words), np.uint64),
        edges=np.empty((n_attributes + 2**16, 2), np.int64),
    )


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


@driver
def _link_downwards(state: _State, concepts: np.ndarray, work: int) -> tuple[int, int]:
    """Write the edges below the first concepts. Return how many concepts and edges were done."""
    n_words = len(state.width) or state.rows.shape[1]
    for position in range(len(state.rows)):
        state.objects[position] = position
    depth = n_edges = n_done = np.int64(0)
    while n_done < len(concepts) and work > 0 and n_edges + len(state.columns) <= len(state.edges):
        concept = concepts[n_done]
        n_done += 1
        start, end, depth, n_read = _find_extent(state, n_words, concept, depth)
        work -= n_read + n_words * _close_candidates(state, n_words, concept, start, end)
        n_edges = _link_minimal(state, n_words, concept, n_edges)
    return int(n_done), int(n_edges)


@phase
def _find_extent(state: _State, n_words: int, concept: int, depth: int) -> tuple[int, ...]:
    """Narrow `objects` down to the concept's, from where its intent leaves the `path`.

    Return their span, the new length of the path, and the number of objects read.
    """
    objects, path, spans, held = state.objects, state.path, state.spans, state.held
    level = start = n_read = 0
    end = len(state.rows)
    for part in range(n_words - 1, -1, -1):
        n_held, rest = 0, state.intents.sets[concept, part]
        while rest:
            held[n_held] = 64 * part + lowest_bit(rest)
            n_held += 1
            rest &= rest - ONE
        for place in range(n_held - 1, -1, -1):
            attribute = held[place]
            if level < depth and path[level] == attribute:
                start, end = spans[level, 0], spans[level, 1]
            else:
                # Short of room, the last span is narrowed in place and not remembered.
                is_scratch = level > depth
                depth = depth if is_scratch else level
                target = filled = start if is_scratch else end
                for position in range(start, end):
                    row = objects[np.uint64(position)]
                    objects[np.uint64(filled)] = row
                    filled += (state.columns[attribute, row >> 6] & bit(row)) != ZERO
                n_read += end - start
                start, end = target, filled
                if not is_scratch and 2 * end - start < len(objects):
                    path[level], spans[level, 0], spans[level, 1] = attribute, start, end
                    depth = level + 1
            level += 1
    return start, end, depth, n_read


@phase
def _close_candidates(state: _State, n_words: int, concept: int, start: int, end: int) -> int:
    """For each attribute that some of the rows add, what they share. Return the rows read."""
    rows, objects, minimal, closures = state.rows, state.objects, state.minimal, state.closures
    is_last, n_read = True, end - start + 1
    for part in range(n_words):
        union = ZERO
        for position in range(start, end):
            union |= rows[objects[np.uint64(position)], part]
        rest = minimal[part] = union & ~state.intents.sets[concept, part]
        while rest:
            is_last = False
            for word in range(n_words):
                closures[64 * part + lowest_bit(rest), word] = FULL
            rest &= rest - ONE
    for position in range(start, end):
        row = objects[np.uint64(position)]
        for part in range(n_words):
            rest = rows[row, part] & minimal[part]
            while rest:
                attribute = np.uint64(64 * part + lowest_bit(rest))
                rest &= rest - ONE
                for word in range(n_words):
                    closures[attribute, word] &= rows[row, word]
                n_read += 1
    if is_last and len(closures):  # only the bottom concept can lie below
        minimal[0] = ONE
        for word in range(n_words):
            closures[0, word] = state.everything[word]
    return n_read


@phase
def _link_minimal(state: _State, n_words: int, concept: int, n_edges: int) -> int:
    """Add an edge to each closure that holds no other one, and return the number of edges."""
    minimal, closures, index = state.minimal, state.closures, state.intents
    for part in range(n_words):
        rest = minimal[part]
        while rest:
            attribute = 64 * part + lowest_bit(rest)
            rest &= rest - ONE
            minimal[part] ^= bit(attribute)
            smaller = ZERO
            for word in range(n_words):
                smaller |= closures[attribute, word] & minimal[word]
            if smaller:
                continue
            minimal[part] ^= bit(attribute)
            lower = index.slots[slot_of(index, closures, attribute, n_words)]
            if lower >= 0 and lower != concept:  # a closure with too little support is not there
                state.edges[n_edges, 0], state.edges[n_edges, 1] = concept, lower
                n_edges += 1
    return n_edges
