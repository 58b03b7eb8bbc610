"""The search for pseudo-intents.

Close-by-One walks the sets that are closed under the implications found so far, subsets first;
each is an intent or a pseudo-intent (R. Janostik, J. Konecny and P. Krajca, "LinCbO", 2021).
The search is fast because
- a branch keeps only its own rows, and only the implications that can still fire inside it;
- a set that has too few rows is found out on packed extents, where that is shorter;
- a set is closed under implications first, so most failures never touch a row;
- a failure is remembered with the attribute that caused it, and not tried again further down.
"""

from typing import NamedTuple

import numpy as np

from .. import bitset
from ..bitset import ONE, ZERO, bit
from ..buffers import unrolled_width, with_room
from ..context import Context
from ..jit import driver, lowest_bit, phase, popcount

_INTENT, _CANDIDATES = 0, 1
_PREMISE, _CLOSURE = 0, 1
# A frame: its spans of objects and of implications, the number of implications known when it was
# made, and the attribute that it tried last.
_OBJECTS, _OBJECTS_END, _RELEVANT, _RELEVANT_END, _KNOWN, _TRIED = range(6)


class _State(NamedTuple):
    """What the kernel works in. A frame's objects and implications follow its parent's."""

    width: tuple[int, ...]
    min_support: int
    max_premise: int
    rows: np.ndarray
    columns: np.ndarray
    everything: np.ndarray
    rules: np.ndarray  # a premise and its closure
    supports: np.ndarray
    frames: np.ndarray
    sets: np.ndarray  # for each frame, its intent and its candidates
    culprits: np.ndarray  # for each frame and candidate, the attribute that made it fail, or -1
    extents: np.ndarray  # packed, for the frames that have many objects
    objects: np.ndarray
    relevant: np.ndarray
    current: np.ndarray  # the set on trial
    allowed: np.ndarray  # a closure that leaves this set is not canonical
    closure: np.ndarray  # what all of its rows have
    union: np.ndarray  # what any has


class BasisSearch:
    """A depth-first search, which the kernel can leave and resume. It has ended at `depth` 0."""

    def __init__(self, context: Context, min_support: int, max_premise: int) -> None:
        n_objects, n_attributes = context.n_objects, context.n_attributes
        n_words = bitset.word_count(n_attributes)
        current, allowed, closure, union = np.empty((4, n_words), np.uint64)
        self._state = state = _State(
            unrolled_width(n_words), min_support, max_premise,
            context.rows, context.columns, bitset.full_set(n_attributes),
            rules=np.empty((1024, 2, n_words), np.uint64),
            supports=np.empty(1024, np.int64),
            frames=np.empty((8, 6), np.int64),
            sets=np.empty((8, 2, n_words), np.uint64),
            culprits=np.full((8, n_attributes), -1, np.int32),
            extents=np.tile(bitset.full_set(n_objects), (8, 1)),
            objects=np.arange(3 * n_objects + 1, dtype=np.int32),
            relevant=np.empty(4096, np.int32),
            current=current, allowed=allowed, closure=closure, union=union,
        )  # fmt: skip
        top = bitset.pack(context.supports == n_objects)
        self.depth = self.n_concepts = int(n_objects >= min_support)
        self.n_rules = int(self.depth and top.any())
        state.rules[0], state.supports[0] = (np.zeros_like(top), top), n_objects
        state.sets[0] = top, bitset.pack(context.supports >= min_support) & ~top
        state.frames[0] = 0, n_objects, 0, 0, self.n_rules, n_attributes

    @property
    def progress(self) -> float:
        return 1 - self._state.frames[0, _TRIED] / max(len(self._state.columns), 1)

    def found(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The packed premises so far, their closures and their supports."""
        rules, supports = self._state.rules[: self.n_rules], self._state.supports[: self.n_rules]
        return rules[:, _PREMISE], rules[:, _CLOSURE], supports.copy()

    def advance(self, work: int) -> None:
        state, n_rules, n_frames = self._state, self.n_rules + 1, self.depth + 1
        frame = state.frames[self.depth - 1]
        self._state = state._replace(
            objects=with_room(state.objects, 2 * frame[_OBJECTS_END] - frame[_OBJECTS] + 1),
            relevant=with_room(state.relevant, frame[_RELEVANT_END] + n_rules),
            rules=with_room(state.rules, n_rules),
            supports=with_room(state.supports, n_rules),
            sets=with_room(state.sets, n_frames),
            frames=with_room(state.frames, n_frames),
            extents=with_room(state.extents, n_frames),
            culprits=with_room(state.culprits, n_frames),
        )
        self.depth, self.n_rules, n_visited = _search(self._state, self.depth, self.n_rules, work)
        self.n_concepts += n_visited


@driver
def _search(state: _State, depth: int, n_rules: int, work: int) -> tuple[int, int, int]:
    """Search until work or room runs out. Return the depth, the rules and the concepts met."""
    n_words = len(state.width) or state.rows.shape[1]
    frames, n_visited = state.frames, 0
    while depth and work > 0:
        top = depth - 1
        start = end = frames[top, _OBJECTS_END]
        if (
            2 * start - frames[top, _OBJECTS] >= len(state.objects)
            or frames[top, _RELEVANT_END] + n_rules >= len(state.relevant)
            or n_rules >= len(state.rules)
            or depth >= len(frames)
        ):
            break
        tried = frames[top, _TRIED]
        attribute = _try_next(state, n_words, top)
        work -= tried - attribute + 4 * n_words
        if attribute < 0:
            depth = top
            continue
        if state.min_support > 1 and start - frames[top, _OBJECTS] > 2 * state.extents.shape[1]:
            work -= state.extents.shape[1]
            if _intersect_extent(state, top, attribute) < state.min_support:
                state.sets[top, _CANDIDATES, attribute >> 6] ^= bit(attribute)
                continue
        strays, hopeless, last, n_read = _fire_implications(state, n_words, top, n_rules)
        if not (strays or hopeless):
            end = _select_objects(state, attribute, frames[top, _OBJECTS], start)
            work -= start - frames[top, _OBJECTS]
            hopeless = end - start < state.min_support
        if not (strays or hopeless):
            strays, n_rules = _close_over_rows(state, n_words, start, end, n_rules)
            work -= n_words * (end - start)
        work -= n_words * n_read
        if strays or hopeless:
            _remember_failure(state, n_words, top, attribute, hopeless)
            continue
        n_visited += 1
        if _size(state, n_words) >= state.max_premise:
            continue
        latest = _inherit_candidates(state, n_words, depth, attribute)
        if latest >= 0:
            frames[depth, _OBJECTS], frames[depth, _OBJECTS_END] = start, end
            frames[depth, _RELEVANT] = frames[top, _RELEVANT_END]
            frames[depth, _RELEVANT_END] = last
            frames[depth, _KNOWN], frames[depth, _TRIED] = n_rules, latest + 1
            depth += 1
    return depth, n_rules, n_visited


@phase
def _try_next(state: _State, n_words: int, top: int) -> int:
    """Put the frame's intent on trial with one more attribute. Return it, or -1 if none is left.

    Candidates are tried from the last, so that every set comes after its subsets.
    """
    sets, attribute = state.sets, state.frames[top, _TRIED] - 1
    while attribute >= 0 and (
        not sets[top, _CANDIDATES, attribute >> 6] & bit(attribute)
        or state.culprits[top, attribute] >= 0
    ):
        attribute -= 1
    state.frames[top, _TRIED] = attribute + (attribute < 0)
    if attribute >= 0:
        home = attribute >> 6
        for word in range(n_words):
            state.current[word] = state.allowed[word] = sets[top, _INTENT, word]
            if word > home:
                state.allowed[word] |= sets[top, _CANDIDATES, word]
        state.allowed[home] |= sets[top, _CANDIDATES, home] & ~(bit(attribute) - ONE)
        state.current[home] |= bit(attribute)
    return attribute


@phase
def _intersect_extent(state: _State, top: int, attribute: int) -> int:
    """Give the next frame the objects of this one that have the attribute, and count them."""
    extents, count = state.extents, 0
    for word in range(extents.shape[1]):
        extents[top + 1, word] = extents[top, word] & state.columns[attribute, word]
        count += popcount(extents[top + 1, word])
    return count


@phase
def _fire_implications(
    state: _State, n_words: int, top: int, n_rules: int
) -> tuple[bool, bool, int, int]:
    """Close the set under the parent's implications, and those found since that was made.

    Each pass keeps the ones that may yet fire. Return whether the set strays, whether it is too
    large a premise, the end of the implications kept, and the number read.
    """
    rules, relevant, current, allowed = state.rules, state.relevant, state.current, state.allowed
    position, recent = state.frames[top, _RELEVANT], state.frames[top, _KNOWN]
    first = last = stop = state.frames[top, _RELEVANT_END]
    stray, grew, n_read = ZERO, True, 0
    while grew:
        grew, last = False, first
        n_read += stop - position + n_rules - recent
        while position < stop or recent < n_rules:
            if position < stop:
                rule = np.int64(relevant[position])
                position += 1
            else:
                rule = recent
                recent += 1
            lacking = barred = news = ZERO
            for word in range(n_words):
                lacking |= rules[rule, _PREMISE, word] & ~current[word]
                barred |= rules[rule, _PREMISE, word] & ~allowed[word]
                news |= rules[rule, _CLOSURE, word] & ~current[word]
            if lacking:
                relevant[last] = rule
                last += barred == ZERO
            elif news:
                grew = True
                for word in range(n_words):
                    current[word] |= rules[rule, _CLOSURE, word]
                    stray |= current[word] & ~allowed[word]
                if stray:
                    return True, False, last, n_read
        position, stop = first, last
    return False, _size(state, n_words) > state.max_premise, last, n_read


@phase
def _size(state: _State, n_words: int) -> int:
    size = 0
    for word in range(n_words):
        size += popcount(state.current[word])
    return size


@phase
def _select_objects(state: _State, attribute: int, parent_start: int, start: int) -> int:
    """Copy the parent's objects that have the attribute to `start`, and return their end."""
    objects, end = state.objects, start
    for position in range(parent_start, start):
        row = objects[position]
        objects[end] = row
        end += (state.columns[attribute, row >> 6] & bit(row)) != ZERO
    return end


@phase
def _close_over_rows(
    state: _State, n_words: int, start: int, end: int, n_rules: int
) -> tuple[bool, int]:
    """Grow the set to its intent. Return whether that strays, and the number of rules."""
    current, everything, news, stray = state.current, state.everything, ZERO, ZERO
    for word in range(n_words):
        common, either = everything[word], ZERO
        for position in range(start, end):
            held = state.rows[state.objects[position], word]
            common &= held
            either |= held
        state.closure[word] = common
        state.union[word] = either if state.min_support else everything[word]
        news |= common & ~current[word]
    if news:  # closed under the implications, yet no intent: a pseudo-intent
        for word in range(n_words):
            state.rules[n_rules, _PREMISE, word] = current[word]
            state.rules[n_rules, _CLOSURE, word] = current[word] = state.closure[word]
            stray |= current[word] & ~state.allowed[word]
        state.supports[n_rules] = end - start
        n_rules += 1
    return stray != ZERO, n_rules


@phase
def _remember_failure(
    state: _State, n_words: int, top: int, attribute: int, hopeless: bool
) -> None:
    """Until a branch has the culprit, the attribute fails there too.

    If no branch can have the culprit, neither can any have the attribute.
    """
    for word in range(n_words - 1, -1, -1):
        outside = state.current[word] & ~state.allowed[word]
        if outside:
            state.culprits[top, attribute] = 64 * word + lowest_bit(outside)
            hopeless |= (outside & ~state.sets[top, _CANDIDATES, word]) != ZERO
    if hopeless:
        state.sets[top, _CANDIDATES, attribute >> 6] ^= bit(attribute)


@phase
def _inherit_candidates(state: _State, n_words: int, depth: int, attribute: int) -> int:
    """Make the set the intent at `depth`. Return its last candidate that is worth trying, or -1."""
    current, culprits, latest = state.current, state.culprits, -1
    for word in range(n_words):
        rest = candidates = state.allowed[word] & state.union[word] & ~current[word]
        while rest:
            candidate = 64 * word + lowest_bit(rest)
            rest &= rest - ONE
            culprit = int(culprits[depth - 1, candidate])
            if culprit < 0 or current[culprit >> 6] & bit(culprit):
                culprit, latest = -1, candidate
            elif culprit < attribute:
                candidates ^= bit(candidate)
            culprits[depth, candidate] = culprit
        state.sets[depth, _INTENT, word] = current[word]
        state.sets[depth, _CANDIDATES, word] = candidates
    return latest
