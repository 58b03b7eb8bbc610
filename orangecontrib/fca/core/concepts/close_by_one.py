"""The search for concepts: Close-by-One over shrinking copies of the data.

S. Kuznetsov, "A fast algorithm for computing all intersections of objects in a finite
semi-lattice", 1993; with the data reduction of LCM (T. Uno, M. Kiyomi and H. Arimura, 2004).

A branch is a concept with its candidates: the attributes that concepts below it may add. A closure
that takes in any other attribute belongs to an earlier branch. The search is fast because
- one pass over a branch's rows gives the closures of all its children;
- rows that agree on the candidates merge, so deep branches hold few rows;
- rare attributes go first, so most closures are canonical;
- an attribute that fails once is no candidate in any branch below.
"""

import threading
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .. import bitset
from ..bitset import FULL, ONE, ZERO, bit
from ..buffers import unrolled_width, with_room
from ..context import Context
from ..hashing import mix
from ..jit import driver, kernel, lowest_bit, phase
from ..parallel import map_in_threads
from ..progress import Callback

Batch = tuple[np.ndarray, np.ndarray]  # packed intents and supports

_WORK_PER_CALL = 2_000_000  # words visited between two chances to cancel
_MERGE_FROM = 24  # fewer rows do not repay hashing
_THREADS_FROM = 4_000  # cells; a smaller context is done before a thread starts
_INTENT, _CANDIDATES = 0, 1
_ATTRIBUTE, _START, _END = range(3)


class CapExceeded(Exception):
    """The search met more concepts than it may keep."""


def close_by_one(context: Context, min_support: int, cap: int, callback: Callback) -> Batch:
    """Return the packed intents and the supports of the concepts, the top one first."""
    n_objects, n_attributes = context.n_objects, context.n_attributes
    everything = bitset.full_set(n_attributes)
    top = bitset.pack(context.supports == n_objects)
    if min_support > n_objects:
        return top[None][:0], np.empty(0, np.int64)
    batches = [(top[None], np.array([n_objects], np.int64))]
    found = [1]  # appended to by all threads, which is atomic

    def count(batch: Batch) -> Batch:
        found.append(len(batch[1]))
        if sum(found) > cap:
            raise CapExceeded
        return batch

    least = max(min_support, 1)
    candidates = bitset.pack(context.supports >= least) & ~top
    root = _Search(context, n_objects, least)
    root.start(np.stack([top, candidates]), bitset.full_set(n_objects))
    batches.append(count(root.advance(work=1)))
    searches, most_rows = threading.local(), int(batches[-1][1].max(initial=0))

    def descend(branch: int, checkpoint: Callable[[], None]) -> list[Batch]:
        if not hasattr(searches, "own"):
            searches.own = _Search(context, most_rows, least)
        extent = context.columns[root.state.sources[branch, _ATTRIBUTE]]
        searches.own.start(root.state.branches[branch], extent)
        subtree = []
        while searches.own.n_branches:
            subtree.append(count(searches.own.advance(_WORK_PER_CALL)))
            checkpoint()
        return subtree

    threads = 1 if n_objects * n_attributes < _THREADS_FROM else None
    for subtree in map_in_threads(descend, range(root.n_branches), callback, threads=threads):
        batches += subtree
    if min_support == 0 and n_objects and not context.extents_of(everything[None]).any():
        batches.append(count((everything[None], np.zeros(1, np.int64))))
    intents, supports = zip(*batches, strict=True)
    return np.concatenate(intents), np.concatenate(supports)


class _State(NamedTuple):
    """What the kernel works in. A branch's rows lie in `rows` right after those of its parent."""

    width: tuple[int, ...]
    min_support: int
    rows: np.ndarray
    weights: np.ndarray  # how many objects have merged into each row
    branches: np.ndarray  # the stack: an intent and its candidates
    sources: np.ndarray  # for each branch, the attribute that made it and its parent's rows
    intent: np.ndarray  # of the branch at hand
    candidates: np.ndarray
    slots: np.ndarray  # for merging rows
    tallies: np.ndarray  # for each candidate, its rows' intersection, union and weight
    children: np.ndarray  # support << 20 | attribute: one number sorts faster than a pair
    intents: np.ndarray  # what one call has found
    supports: np.ndarray


class _Search:
    """One depth-first search, which the kernel can leave and resume."""

    def __init__(self, context: Context, most_rows: int, min_support: int) -> None:
        n_attributes, n_words = context.n_attributes, context.rows.shape[1]
        n_rows, n_branches = 2 * most_rows + 256, 2 * n_attributes + 64
        batch_size = n_attributes + 2**15 // n_words
        self.context, self.n_branches = context, 0
        self.state = _State(
            width=unrolled_width(n_words),
            min_support=min_support,
            rows=np.empty((n_rows, n_words), np.uint64),
            weights=np.empty(n_rows, np.int64),
            branches=np.empty((n_branches, 2, n_words), np.uint64),
            sources=np.empty((n_branches, 3), np.int64),
            intent=np.empty(n_words, np.uint64),
            candidates=np.empty(n_words, np.uint64),
            slots=np.empty(4 * most_rows + 1, np.int32),
            tallies=np.empty((n_attributes, 2 * n_words + 1), np.uint64),
            children=np.empty(n_attributes, np.int64),
            intents=np.empty((batch_size, n_words), np.uint64),
            supports=np.empty(batch_size, np.int64),
        )

    def start(self, branch: np.ndarray, extent: np.ndarray) -> None:
        state = self.state
        state.branches[0] = branch
        state.sources[0] = -1, 0, _load_rows(self.context.rows, extent, state.rows, state.weights)
        self.n_branches = 1

    def advance(self, work: int) -> Batch:
        state = self.state
        _, start, end = state.sources[self.n_branches - 1].tolist()
        n_rows, n_branches = 2 * end - start, self.n_branches + len(state.tallies)
        if n_rows > len(state.rows) or n_branches > len(state.branches):
            state = self.state = state._replace(
                rows=with_room(state.rows, n_rows),
                weights=with_room(state.weights, n_rows),
                branches=with_room(state.branches, n_branches),
                sources=with_room(state.sources, n_branches),
            )
        self.n_branches, n_found = _expand_branches(state, self.n_branches, work)
        return state.intents[:n_found].copy(), state.supports[:n_found].copy()


@kernel
def _load_rows(table: np.ndarray, extent: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> int:
    count = 0
    for part in range(len(extent)):
        rest = extent[part]
        while rest:
            row = 64 * part + lowest_bit(rest)
            rest &= rest - ONE
            for word in range(table.shape[1]):
                rows[count, word] = table[row, word]
            weights[count] = 1
            count += 1
    return count


@driver
def _expand_branches(state: _State, n_branches: int, work: int) -> tuple[int, int]:
    """Pop branches and emit their children, until work or room runs out."""
    n_words = len(state.width) or state.rows.shape[1]
    n_attributes, n_found = len(state.tallies), np.int64(0)
    while n_branches and work > 0:
        top = n_branches - 1
        parent_start, start = state.sources[top, _START], state.sources[top, _END]
        if (
            2 * start - parent_start > len(state.rows)
            or n_branches + n_attributes > len(state.branches)
            or n_found + n_attributes > len(state.intents)
        ):
            break
        for word in range(n_words):
            state.intent[word] = state.branches[top, _INTENT, word]
            state.candidates[word] = state.branches[top, _CANDIDATES, word]
        end = _select_rows(state, n_words, state.sources[top, _ATTRIBUTE], parent_start, start)
        if end - start >= _MERGE_FROM:
            end = _merge_twins(state, n_words, start, end)
        _tally(state, n_words, start, end)
        n_children = _rank_children(state, n_words)
        n_branches, n_found = _emit(state, n_words, n_children, (start, end), top, n_found)
        work -= start - parent_start + n_words * (end - start + n_children) + 1
    return n_branches, int(n_found)


@phase
def _select_rows(state: _State, n_words: int, attribute: int, parent_start: int, start: int) -> int:
    """Copy the parent's rows that have the attribute to `start`, and return their end."""
    rows, weights, end = state.rows, state.weights, start
    home, mask = (attribute >> 6, bit(attribute)) if attribute >= 0 else (0, ZERO)
    for row in range(parent_start, start):
        has_it = rows[row, home] & mask == mask
        if len(state.width) or has_it:  # a short row is cheaper to copy than to branch on
            for word in range(n_words):
                rows[end, word] = rows[row, word]
            weights[end] = weights[row]
            end += has_it
    return end


@phase
def _merge_twins(state: _State, n_words: int, start: int, unmerged_end: int) -> int:
    """Merge rows that agree on the candidates, and return the new end."""
    rows, weights, slots, candidates = state.rows, state.weights, state.slots, state.candidates
    n_bits, end = 6, start
    while 1 << n_bits < 2 * (unmerged_end - start):
        n_bits += 1
    for slot in range(1 << n_bits):
        slots[slot] = -1
    for row in range(start, unmerged_end):
        key = ZERO
        for word in range(n_words):
            key = mix(key, rows[row, word] & candidates[word])
        home_slot = key >> np.uint64(64 - n_bits)
        twin, difference = slots[home_slot], ONE
        if twin >= 0:  # a collision only costs a merge, so there is no probing
            difference = ZERO
            for word in range(n_words):
                difference |= (rows[twin, word] ^ rows[row, word]) & candidates[word]
        if difference:
            for word in range(n_words):
                rows[end, word] = rows[row, word]
            weights[end] = weights[row]
            slots[home_slot] = end
            end += 1
        else:
            for word in range(n_words):
                rows[twin, word] &= rows[row, word]
            weights[twin] += weights[row]
    return end


@phase
def _tally(state: _State, n_words: int, start: int, end: int) -> None:
    """One pass over the rows gives the closure and the support of every candidate."""
    rows, tallies, candidates = state.rows, state.tallies, state.candidates
    for part in range(n_words):
        rest = candidates[part]
        while rest:
            child = 64 * part + lowest_bit(rest)
            rest &= rest - ONE
            for word in range(n_words):
                tallies[child, word] = FULL
                tallies[child, n_words + word] = ZERO
            tallies[child, 2 * n_words] = ZERO
    for row in range(start, end):
        weight = np.uint64(state.weights[row])
        for part in range(n_words):
            rest = rows[row, part] & candidates[part]
            while rest:
                child = 64 * part + lowest_bit(rest)
                rest &= rest - ONE
                for word in range(n_words):
                    tallies[child, word] &= rows[row, word]
                    tallies[child, n_words + word] |= rows[row, word]
                tallies[child, 2 * n_words] += weight


@phase
def _rank_children(state: _State, n_words: int) -> int:
    """List the frequent and canonical children, the rarest first, and return their number."""
    tallies, children, n_children = state.tallies, state.children, 0
    for part in range(n_words):
        rest = state.candidates[part]
        while rest:
            child = 64 * part + lowest_bit(rest)
            rest &= rest - ONE
            support, foreign = np.int64(tallies[child, 2 * n_words]), ZERO
            for word in range(n_words):
                foreign |= tallies[child, word] & ~(state.intent[word] | state.candidates[word])
            if foreign or support < state.min_support:
                continue
            rank, place = support << 20 | child, n_children
            while place and children[place - 1] > rank:
                children[place] = children[place - 1]
                place -= 1
            children[place] = rank
            n_children += 1
    return n_children


@phase
def _emit(
    state: _State, n_words: int, n_children: int, span: tuple[int, int], top: int, n_found: int
) -> tuple[int, int]:
    """Record the children, and push at `top` those with candidates. Return both new counts."""
    tallies, candidates, branches = state.tallies, state.candidates, state.branches
    for word in range(n_words):
        candidates[word] = ZERO
    for place in range(n_children):
        child = state.children[place] & 0xFFFFF
        candidates[child >> 6] |= bit(child)
    for place in range(n_children):
        child, foreign, more = state.children[place] & 0xFFFFF, ZERO, ZERO
        for word in range(n_words):
            foreign |= tallies[child, word] & ~(state.intent[word] | candidates[word])
        candidates[child >> 6] &= ~bit(child)
        if foreign:  # an earlier sibling has the same rows
            continue
        for word in range(n_words):
            closure = tallies[child, word]
            state.intents[n_found, word] = branches[top, _INTENT, word] = closure
            left = candidates[word] & tallies[child, n_words + word] & ~closure
            branches[top, _CANDIDATES, word] = left
            more |= left
        state.supports[n_found] = state.children[place] >> 20
        n_found += 1
        state.sources[top, _ATTRIBUTE] = child
        state.sources[top, _START], state.sources[top, _END] = span
        top += more != ZERO
    return top, n_found
