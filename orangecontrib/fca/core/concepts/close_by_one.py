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

import numpy as np

from .. import bitset
from ..bitset import FULL, ONE, ZERO, bit
from ..context import Context
from ..jit import kernel, lowest_bit
from ..parallel import map_in_threads
from ..progress import Callback

Batch = tuple[np.ndarray, np.ndarray]  # packed intents and supports

_WORK_PER_CALL = 2_000_000  # words visited between two chances to cancel
_MERGE_FROM = 24  # fewer rows do not repay hashing
_THREADS_FROM = 4_000  # cells; a smaller context is done before a thread starts
_INTENT, _CANDIDATES = 0, 1
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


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
        searches.own.start(root.branches[branch], context.columns[root.sources[branch, 0]])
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


class _Search:
    """The stacks of one depth-first search, which the kernel can leave and resume."""

    def __init__(self, context: Context, most_rows: int, min_support: int) -> None:
        n_attributes, n_words = context.n_attributes, context.rows.shape[1]
        self.context = context
        self.min_support = min_support
        self.rows = np.empty((2 * most_rows + 256, n_words), np.uint64)
        self.weights = np.empty(len(self.rows), np.int64)
        self.branches = np.empty((2 * n_attributes + 64, 2, n_words), np.uint64)
        # For each branch, the attribute that made it and the span of its parent's rows.
        self.sources = np.empty((len(self.branches), 3), np.int64)
        self.n_branches = 0
        self.intents = np.empty((n_attributes + 2**15 // n_words, n_words), np.uint64)
        self.supports = np.empty(len(self.intents), np.int64)
        self.tallies = np.empty((n_attributes, 2 * n_words + 1), np.uint64)
        self.slots = np.empty(4 * most_rows + 1, np.int32)
        # A tuple's length is part of its type, so narrow contexts get unrolled kernels.
        self.width = (0,) * n_words if n_words <= 2 else ()

    def start(self, branch: np.ndarray, extent: np.ndarray) -> None:
        self.branches[0] = branch
        self.sources[0] = -1, 0, _load_rows(self.context.rows, extent, self.rows, self.weights)
        self.n_branches = 1

    def advance(self, work: int) -> Batch:
        _, start, end = self.sources[self.n_branches - 1]
        if 2 * end - start > len(self.rows):
            self.rows = _resized(self.rows, 2 * len(self.rows))
            self.weights = _resized(self.weights, len(self.rows))
        if self.n_branches + len(self.tallies) > len(self.branches):
            self.branches = _resized(self.branches, 2 * len(self.branches))
            self.sources = _resized(self.sources, len(self.branches))
        self.n_branches, n_found = _expand_branches(
            self.width, self.rows, self.weights, self.branches, self.sources, self.n_branches,
            self.intents, self.supports, self.tallies, self.slots, self.min_support, work,
        )  # fmt: skip
        return self.intents[:n_found].copy(), self.supports[:n_found].copy()


def _resized(array: np.ndarray, length: int) -> np.ndarray:
    resized = np.empty((length, *array.shape[1:]), array.dtype)
    resized[: len(array)] = array
    return resized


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


@kernel
def _expand_branches(
    width: tuple[int, ...],
    rows: np.ndarray,
    weights: np.ndarray,
    branches: np.ndarray,
    sources: np.ndarray,
    n_branches: int,
    intents: np.ndarray,
    supports: np.ndarray,
    tallies: np.ndarray,
    slots: np.ndarray,
    min_support: int,
    work: int,
) -> tuple[int, int]:
    """Pop branches and emit their children, until work or room runs out."""
    n_words = len(width) if len(width) else rows.shape[1]
    n_attributes = len(tallies)
    intent = np.empty(n_words, np.uint64)
    candidates = np.empty(n_words, np.uint64)
    children = np.empty(n_attributes, np.int64)
    n_found = 0
    while n_branches and work > 0:
        top = n_branches - 1
        attribute, parent_start, start = sources[top, 0], sources[top, 1], sources[top, 2]
        if (
            2 * start - parent_start > len(rows)
            or n_branches + n_attributes > len(branches)
            or n_found + n_attributes > len(intents)
        ):
            break
        n_branches = top
        for word in range(n_words):
            intent[word] = branches[top, _INTENT, word]
            candidates[word] = branches[top, _CANDIDATES, word]

        # The branch's rows: those of its parent that have the attribute.
        end = start
        home, mask = (attribute >> 6, bit(attribute)) if attribute >= 0 else (0, ZERO)
        for row in range(parent_start, start):
            has_it = rows[row, home] & mask == mask
            if len(width) or has_it:  # a short row is cheaper to copy than to branch on
                for word in range(n_words):
                    rows[end, word] = rows[row, word]
                weights[end] = weights[row]
                end += has_it

        if end - start >= _MERGE_FROM:
            n_bits = 6
            while 1 << n_bits < 2 * (end - start):
                n_bits += 1
            n_slots = 1 << n_bits
            for slot in range(n_slots):
                slots[slot] = -1
            unmerged_end, end = end, start
            for row in range(start, unmerged_end):
                key = ZERO
                for word in range(n_words):
                    key = (
                        key ^ (key >> np.uint64(32)) ^ (rows[row, word] & candidates[word])
                    ) * _GOLDEN_RATIO
                home_slot = key >> np.uint64(64 - n_bits)
                twin = slots[home_slot]
                difference = ONE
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

        # For each candidate: the intersection, the union and the weight of the rows that have it.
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
            weight = np.uint64(weights[row])
            for part in range(n_words):
                rest = rows[row, part] & candidates[part]
                while rest:
                    child = 64 * part + lowest_bit(rest)
                    rest &= rest - ONE
                    for word in range(n_words):
                        tallies[child, word] &= rows[row, word]
                        tallies[child, n_words + word] |= rows[row, word]
                    tallies[child, 2 * n_words] += weight

        # Keep the frequent and canonical children, sorted by support.
        n_children = 0
        for part in range(n_words):
            rest = candidates[part]
            while rest:
                child = 64 * part + lowest_bit(rest)
                rest &= rest - ONE
                support = np.int64(tallies[child, 2 * n_words])
                foreign = ZERO
                for word in range(n_words):
                    foreign |= tallies[child, word] & ~(intent[word] | candidates[word])
                if foreign or support < min_support:
                    continue
                rank = support << 20 | child  # one number sorts faster than a pair
                place = n_children
                while place and children[place - 1] > rank:
                    children[place] = children[place - 1]
                    place -= 1
                children[place] = rank
                n_children += 1

        for word in range(n_words):
            candidates[word] = ZERO
        for place in range(n_children):
            child = children[place] & 0xFFFFF
            candidates[child >> 6] |= bit(child)
        for place in range(n_children):
            child = children[place] & 0xFFFFF
            foreign = ZERO
            for word in range(n_words):
                foreign |= tallies[child, word] & ~(intent[word] | candidates[word])
            candidates[child >> 6] &= ~bit(child)
            if foreign:  # an earlier sibling has the same rows
                continue
            more = ZERO
            for word in range(n_words):
                closure = tallies[child, word]
                intents[n_found, word] = branches[n_branches, _INTENT, word] = closure
                left = candidates[word] & tallies[child, n_words + word] & ~closure
                branches[n_branches, _CANDIDATES, word] = left
                more |= left
            supports[n_found] = children[place] >> 20
            n_found += 1
            sources[n_branches, 0] = child
            sources[n_branches, 1] = start
            sources[n_branches, 2] = end
            n_branches += more != ZERO
        work -= start - parent_start + n_words * (end - start + n_children) + 1
    return n_branches, n_found
