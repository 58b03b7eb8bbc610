"""Find packed sets by their hash."""

from typing import NamedTuple

import numpy as np

from .bitset import ZERO
from .jit import driver, phase
from .progress import Callback, no_progress

SETS_PER_CALL = 2**18  # between two chances to cancel
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


class SetIndex(NamedTuple):
    """A table with linear probing. A slot holds the position of a set, or -1."""

    sets: np.ndarray
    slots: np.ndarray
    n_bits: int


def index_sets(sets: np.ndarray, callback: Callback = no_progress) -> SetIndex:
    """The sets must be distinct."""
    n_bits = max(2 * len(sets), 2).bit_length()
    index = SetIndex(sets, np.full(1 << n_bits, -1, np.int32), n_bits)
    for start in range(0, len(sets), SETS_PER_CALL):
        _store(index, start, min(start + SETS_PER_CALL, len(sets)))
        callback(start / len(sets))
    return index


@phase
def mix(key: np.uint64, word: np.uint64) -> np.uint64:
    """The hash of a set's words so far, with one more. Its highest bits are the best mixed."""
    return (key ^ (key >> np.uint64(32)) ^ word) * _GOLDEN_RATIO


@phase
def slot_of(index: SetIndex, sets: np.ndarray, which: int, n_words: int) -> np.int64:
    """The slot that holds `sets[which]`, or else the free one where it belongs."""
    key = ZERO
    for word in range(n_words):
        key = mix(key, sets[which, word])
    slot = np.int64(mix(key, ZERO) >> np.uint64(64 - index.n_bits))
    while index.slots[slot] >= 0:
        difference = ZERO
        for word in range(n_words):
            difference |= index.sets[index.slots[slot], word] ^ sets[which, word]
        if not difference:
            break
        slot = (slot + 1) & (len(index.slots) - 1)
    return slot


@driver
def _store(index: SetIndex, start: int, stop: int) -> None:
    for which in range(start, stop):
        index.slots[slot_of(index, index.sets, which, index.sets.shape[1])] = which
