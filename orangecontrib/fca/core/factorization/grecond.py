"""GreConD: grow one concept a round, by the attribute whose closure scores best.

R. Belohlavek and V. Vychodil, "Discovery of optimal factors in binary data via a novel method of
matrix decomposition", 2010; scored as in `factor_score`.

The search is fast because most candidates are dismissed by an upper bound, and because
- what a round's first step learns bounds the first step of every later round;
- an extent is held as its non-zero words;
- a row that lacks one attribute of a supposed closure rules out all the others that it lacks,
  so closing is cheap in any order of rows.
"""

from collections.abc import Iterator

import numpy as np

from .. import bitset
from ..bitset import ONE, ZERO, bit
from ..jit import kernel, lowest_bit, popcount
from .score import TIE, Cover, decision_ability, gain_bound


def grecond(cover: Cover) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield each round's packed extent and intent. The caller covers it before the next."""
    context = cover.context
    everyone = bitset.full_set(context.n_objects)
    row_size = cover.n_left // max(context.n_objects, 1) + context.rows.shape[1]
    first_gains = np.full(context.n_attributes, cover.n_left, np.int64)
    first_decisions = np.ones(context.n_attributes)
    while cover.n_left:
        extent, intent = everyone.copy(), np.zeros(context.rows.shape[1], np.uint64)
        _grow_concept(
            context.columns, context.rows, row_size, cover.uncovered, cover.left, cover.n_left,
            cover.class_extents, cover.class_sizes, cover.weight, first_gains, first_decisions,
            extent, intent,
        )  # fmt: skip
        yield extent, intent


@kernel
def _grow_concept(
    columns: np.ndarray,
    rows: np.ndarray,
    row_size: int,
    uncovered: np.ndarray,
    left: np.ndarray,
    n_left: int,
    class_extents: np.ndarray,
    class_sizes: np.ndarray,
    weight: float,
    first_gains: np.ndarray,
    first_decisions: np.ndarray,
    extent: np.ndarray,
    intent: np.ndarray,
) -> None:
    """Grow `extent` and `intent` in place, from all objects and no attributes."""
    n_attributes, n_words = columns.shape
    per_one = weight / n_left
    # The extent's and a candidate's non-zero words, and their places in the whole set.
    words, places = np.empty(n_words, np.uint64), np.empty(n_words, np.uint64)
    trial, trial_places = np.empty(n_words, np.uint64), np.empty(n_words, np.uint64)
    closure, best_closure = np.empty(len(intent), np.uint64), np.empty(len(intent), np.uint64)
    inside = np.empty(len(class_sizes), np.int64)
    reach = np.empty(n_attributes, np.int64)  # bounds the gain of adding each attribute
    left_inside = np.empty(n_attributes, np.int64)  # bounds what each column has left there
    for attribute in range(n_attributes):
        reach[attribute] = first_gains[attribute]
        left_inside[attribute] = left[attribute]
    best, is_first_step = -1.0, True
    while True:
        length = support = 0
        for word in range(n_words):
            words[length], places[length] = extent[word], word
            length += extent[word] != ZERO
            support += popcount(extent[word])
        if not is_first_step:
            if support * row_size < n_attributes * length:
                _count_reach(words[:length], places, rows, reach)
            else:
                for attribute in range(n_attributes):
                    reach[attribute] = n_left
                    if left_inside[attribute]:
                        left_inside[attribute] = _overlap(
                            words, places, length, uncovered, attribute
                        )

        chosen = -1
        for attribute in range(n_attributes):
            decision = first_decisions[attribute] if is_first_step else 1.0
            if (
                intent[attribute >> 6] & bit(attribute)
                or not reach[attribute]
                or per_one * reach[attribute] + (1 - weight) * decision <= best + TIE
            ):
                continue
            trial_length = support = 0
            for index in range(length):
                common = words[index] & columns[attribute, places[index]]
                trial[trial_length], trial_places[trial_length] = common, places[index]
                trial_length += common != ZERO
                support += popcount(common)
            if not support:
                continue
            if weight < 1:
                for label in range(len(inside)):
                    inside[label] = _overlap(
                        trial, trial_places, trial_length, class_extents, label
                    )
                decision = decision_ability(inside, class_sizes)
            to_beat = best + TIE - (1 - weight) * decision

            for part in range(len(closure)):  # a few rows give a superset of the closure
                closure[part] = ~ZERO
            for index in range(0, trial_length, trial_length // 4 + 1):
                row = 64 * np.int64(trial_places[index]) + lowest_bit(trial[index])
                for part in range(len(closure)):
                    closure[part] &= rows[row, part]
            gain = gain_bound(closure, support, left_inside)
            if gain and per_one * gain > to_beat:
                _close(trial[:trial_length], trial_places, columns, rows, intent, closure)
                gain = gain_bound(closure, support, left_inside)
            if gain and per_one * gain > to_beat:
                gain = 0
                for part in range(len(closure)):
                    rest = closure[part]
                    while rest:
                        column = 64 * part + lowest_bit(rest)
                        rest &= rest - ONE
                        if left_inside[column]:
                            gain += _overlap(trial, trial_places, trial_length, uncovered, column)
            if is_first_step:
                first_gains[attribute], first_decisions[attribute] = gain, decision
            if gain and per_one * gain > to_beat:
                best, chosen = per_one * gain + (1 - weight) * decision, attribute
                for part in range(len(closure)):
                    best_closure[part] = closure[part]

        if chosen < 0:
            return
        for word in range(n_words):
            extent[word] &= columns[chosen, word]
        for part in range(len(intent)):
            intent[part] = best_closure[part]
        is_first_step = False


@kernel
def _overlap(
    words: np.ndarray, places: np.ndarray, length: int, sets: np.ndarray, which: int
) -> int:
    count = 0
    for index in range(length):
        count += popcount(words[index] & sets[which, places[index]])
    return count


@kernel
def _close(
    words: np.ndarray,
    places: np.ndarray,
    columns: np.ndarray,
    rows: np.ndarray,
    known: np.ndarray,
    closure: np.ndarray,
) -> None:
    """Shrink `closure` to the attributes of all the objects, who are `known` to have some."""
    for part in range(len(closure)):
        rest = closure[part] & ~known[part]
        while rest:
            attribute = 64 * part + lowest_bit(rest)
            for index in range(len(words)):
                lacking = words[index] & ~columns[attribute, places[index]]
                if lacking:
                    row = 64 * np.int64(places[index]) + lowest_bit(lacking)
                    for other in range(len(closure)):
                        closure[other] &= rows[row, other]
                    break
            rest &= (rest - ONE) & closure[part]


@kernel
def _count_reach(
    words: np.ndarray, places: np.ndarray, rows: np.ndarray, reach: np.ndarray
) -> None:
    """For each attribute, the ones in the objects that have it: tight where data is sparse."""
    for attribute in range(len(reach)):
        reach[attribute] = 0
    for index in range(len(words)):
        objects = words[index]
        while objects:
            row = 64 * np.int64(places[index]) + lowest_bit(objects)
            objects &= objects - ONE
            size = 0
            for part in range(rows.shape[1]):
                size += popcount(rows[row, part])
            for part in range(rows.shape[1]):
                rest = rows[row, part]
                while rest:
                    reach[64 * part + lowest_bit(rest)] += size
                    rest &= rest - ONE
