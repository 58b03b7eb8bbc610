"""The canonical basis of implications (J.-L. Guigues and V. Duquenne, 1986).

Close-by-One walks the sets that are closed under the implications found so far, subsets first;
each is an intent or a pseudo-intent (R. Janostik, J. Konecny and P. Krajca, "LinCbO", 2021).
The search is fast because
- a branch keeps only its own rows, and only the implications that can still fire inside it;
- a set is closed under implications first, so most failures never touch a row;
- a failure is remembered with the attribute that caused it, and not tried again further down.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import bitset
from ..bitset import ONE, ZERO, bit
from ..concepts.finding import MAX_CONCEPTS, check_support, concept_cap, find_concepts
from ..context import Context, as_context
from ..jit import kernel, lowest_bit, popcount
from ..limits import LimitError, Refusal
from ..progress import Callback, stage

MAX_RULES = 200_000
MAX_RULE_BYTES = 2**28  # lowers the cap beyond 5,300 attributes

_WORK_PER_CALL = 5_000_000  # words visited between two chances to cancel
_INTENT, _CANDIDATES = 0, 1
_PREMISE, _CLOSURE = 0, 1
# A frame: its spans of objects and of implications, the number of implications known when it was
# made, and the attribute that it tried last.
_OBJECTS, _OBJECTS_END, _RELEVANT, _RELEVANT_END, _KNOWN, _TRIED = range(6)


class TooManyRules(LimitError):
    """The basis is larger than its cap."""


@dataclass(frozen=True, eq=False)
class Basis:
    """Rules between sets of attributes. A conclusion leaves out its premise's attributes.

    `supports` counts the objects that have a rule's premise and conclusion, and
    `premise_supports` those that have its premise.
    """

    context: Context
    packed_premises: np.ndarray
    packed_conclusions: np.ndarray
    supports: np.ndarray
    premise_supports: np.ndarray

    def __len__(self) -> int:
        return len(self.supports)

    def premises(self, indices: Any = slice(None)) -> np.ndarray:
        """A Boolean row over the attributes for each of the chosen rules (default: all)."""
        return bitset.unpack(self.packed_premises[indices], self.context.n_attributes)

    def conclusions(self, indices: Any = slice(None)) -> np.ndarray:
        """A Boolean row over the attributes for each of the chosen rules (default: all)."""
        return bitset.unpack(self.packed_conclusions[indices], self.context.n_attributes)


def canonical_basis(
    matrix: Any,
    min_support: int = 0,
    *,
    max_premise: int | None = None,
    max_concepts: int = MAX_CONCEPTS,
    callback: Callback | None = None,
) -> Basis:
    """The smallest set of implications from which all that hold in a Boolean matrix follow.

    `min_support` (rows) and `max_premise` (attributes) prune the search, and leave exactly those
    implications of the whole basis that meet them. The search visits each concept within these
    bounds, and raises `TooManyConcepts` past `max_concepts`.

    >>> basis = canonical_basis([[1, 0], [1, 1], [0, 0]])
    >>> basis.premises().tolist(), basis.conclusions().tolist()
    ([[False, True]], [[True, False]])
    """
    context = as_context(matrix)
    check_support(min_support)
    check_premise(max_premise)
    cap = concept_cap(context, max_concepts)
    report, n_attributes = stage(callback), context.n_attributes
    largest = n_attributes if max_premise is None else int(max_premise)
    # With rare attributes first, closures mostly add later ones, and so are canonical.
    order = np.argsort(context.supports, kind="stable")
    search = _Search(Context(context.columns[order], context.n_objects), int(min_support), largest)
    while search.depth:
        search.advance()
        check_rule_count(search.n_rules, context)
        if search.n_concepts > cap:
            # This refuses, and names a support that fits.
            find_concepts(context, min_support, max_concepts=cap, callback=lambda _: report(1))
        report(1 - search.frames[0, _TRIED] / max(n_attributes, 1))

    def in_given_order(sets: np.ndarray) -> np.ndarray:
        holders = bitset.transpose(np.ascontiguousarray(sets), n_attributes)
        return bitset.transpose(holders[np.argsort(order)], len(sets))

    rules, supports = search.rules[: search.n_rules], search.supports[: search.n_rules].copy()
    premises = in_given_order(rules[:, _PREMISE])
    conclusions = in_given_order(rules[:, _CLOSURE]) & ~premises
    return Basis(context, premises, conclusions, supports, supports)


def check_premise(max_premise: float | None) -> None:
    if max_premise is not None and not (max_premise >= 0 and float(max_premise).is_integer()):
        raise Refusal(f"max_premise is a whole number, 0 or more, not {max_premise}.")


def check_rule_count(count: int, context: Context) -> None:
    cap = min(MAX_RULES, MAX_RULE_BYTES // (16 * bitset.word_count(context.n_attributes)))
    if count > cap:
        raise TooManyRules(
            f"There are more than {cap:,} rules. Raise the minimum support or limit the premise."
        )


class _Search:
    """The stacks of the depth-first search, which the kernel can leave and resume."""

    def __init__(self, context: Context, min_support: int, max_premise: int) -> None:
        n_objects, n_attributes = context.n_objects, context.n_attributes
        n_words = bitset.word_count(n_attributes)
        self.context, self.min_support, self.max_premise = context, min_support, max_premise
        self.everything = bitset.full_set(n_attributes)
        self.width = (0,) * n_words if n_words <= 2 else ()  # narrow contexts get unrolled kernels
        self.objects = np.arange(3 * n_objects + 1, dtype=np.int32)
        self.relevant = np.empty(4096, np.int32)
        self.rules = np.empty((1024, 2, n_words), np.uint64)
        self.supports = np.empty(len(self.rules), np.int64)
        self.sets = np.empty((8, 2, n_words), np.uint64)
        self.frames = np.empty((len(self.sets), 6), np.int64)
        self.culprits = np.full((len(self.sets), n_attributes), -1, np.int32)

        top = bitset.pack(context.supports == n_objects)
        self.depth = self.n_concepts = int(n_objects >= min_support)
        self.n_rules = int(self.depth and top.any())
        self.rules[0], self.supports[0] = (np.zeros_like(top), top), n_objects
        self.sets[0] = top, bitset.pack(context.supports >= min_support) & ~top
        self.frames[0] = 0, n_objects, 0, 0, self.n_rules, n_attributes

    def advance(self) -> None:
        frame = self.frames[self.depth - 1]
        self.objects = _with_room(self.objects, 2 * frame[_OBJECTS_END] - frame[_OBJECTS])
        self.relevant = _with_room(self.relevant, frame[_RELEVANT_END] + self.n_rules)
        self.rules = _with_room(self.rules, self.n_rules)
        self.supports = _with_room(self.supports, self.n_rules)
        self.sets = _with_room(self.sets, self.depth)
        self.frames = _with_room(self.frames, self.depth)
        self.culprits = _with_room(self.culprits, self.depth)
        self.depth, self.n_rules, n_visited = _search(
            self.width, self.context.rows, self.context.columns, self.everything, self.objects,
            self.relevant, self.rules, self.supports, self.sets, self.frames, self.culprits,
            self.depth, self.n_rules, self.min_support, self.max_premise, _WORK_PER_CALL,
        )  # fmt: skip
        self.n_concepts += n_visited


def _with_room(array: np.ndarray, index: int) -> np.ndarray:
    if index < len(array):
        return array
    grown = np.empty((2 * index, *array.shape[1:]), array.dtype)
    grown[: len(array)] = array
    return grown


@kernel
def _search(
    width: tuple[int, ...],
    rows: np.ndarray,
    columns: np.ndarray,
    everything: np.ndarray,
    objects: np.ndarray,
    relevant: np.ndarray,
    rules: np.ndarray,
    supports: np.ndarray,
    sets: np.ndarray,
    frames: np.ndarray,
    culprits: np.ndarray,
    depth: int,
    n_rules: int,
    min_support: int,
    max_premise: int,
    work: int,
) -> tuple[int, int, int]:
    """Search until work or room runs out. Return the depth, the rules and the concepts met."""
    n_words = len(width) if len(width) else rows.shape[1]
    current = np.empty(n_words, np.uint64)
    allowed = np.empty(n_words, np.uint64)  # a closure that leaves this set is not canonical
    closure = np.empty(n_words, np.uint64)
    union = np.empty(n_words, np.uint64)
    n_visited = 0
    while depth and work > 0:
        top = depth - 1
        start, first = frames[top, _OBJECTS_END], frames[top, _RELEVANT_END]
        if (
            2 * start - frames[top, _OBJECTS] >= len(objects)
            or first + n_rules >= len(relevant)
            or n_rules >= len(rules)
            or depth >= len(frames)
        ):
            break

        # Candidates are tried from the last, so that every set comes after its subsets.
        attribute = frames[top, _TRIED] - 1
        while attribute >= 0 and (
            not sets[top, _CANDIDATES, attribute >> 6] & bit(attribute)
            or culprits[top, attribute] >= 0
        ):
            attribute -= 1
        work -= frames[top, _TRIED] - attribute + 4 * n_words
        frames[top, _TRIED] = max(attribute, 0)
        if attribute < 0:
            depth = top
            continue
        home = attribute >> 6
        for word in range(n_words):
            current[word] = allowed[word] = sets[top, _INTENT, word]
            if word > home:
                allowed[word] |= sets[top, _CANDIDATES, word]
        allowed[home] |= sets[top, _CANDIDATES, home] & ~(bit(attribute) - ONE)
        current[home] |= bit(attribute)

        # Fire implications. The first pass reads the parent's, and those found since it was made;
        # each pass keeps the ones that may yet fire.
        position, stop, recent = frames[top, _RELEVANT], first, frames[top, _KNOWN]
        last, stray, grew = first, ZERO, True
        while grew and not stray:
            grew, last = False, first
            work -= n_words * (stop - position + n_rules - recent)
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
                        break
            position, stop = first, last

        end, hopeless = start, False
        if not stray:
            size = 0
            for word in range(n_words):
                size += popcount(current[word])
            hopeless = size > max_premise
        if not stray and not hopeless:
            for position in range(frames[top, _OBJECTS], start):
                row = objects[position]
                objects[end] = row
                end += (columns[attribute, row >> 6] & bit(row)) != ZERO
            work -= start - frames[top, _OBJECTS]
            hopeless = end - start < min_support
        if not stray and not hopeless:
            work -= n_words * (end - start)
            news = ZERO
            for word in range(n_words):
                common, either = everything[word], ZERO
                for position in range(start, end):
                    common &= rows[objects[position], word]
                    either |= rows[objects[position], word]
                closure[word], union[word] = common, either if min_support else everything[word]
                news |= common & ~current[word]
            if news:  # closed under the implications, yet no intent: a pseudo-intent
                for word in range(n_words):
                    rules[n_rules, _PREMISE, word] = current[word]
                    rules[n_rules, _CLOSURE, word] = current[word] = closure[word]
                    stray |= current[word] & ~allowed[word]
                supports[n_rules] = end - start
                n_rules += 1

        if stray:
            # Until a branch has the culprit, this attribute fails there too. If no branch can
            # have it, neither can any have this attribute.
            for word in range(n_words - 1, -1, -1):
                outside = current[word] & ~allowed[word]
                if outside:
                    culprits[top, attribute] = 64 * word + lowest_bit(outside)
                    hopeless |= (outside & ~sets[top, _CANDIDATES, word]) != ZERO
        if hopeless:
            sets[top, _CANDIDATES, home] ^= bit(attribute)
        if stray or hopeless:
            continue

        n_visited += 1
        latest = -1
        for word in range(n_words):
            rest = candidates = allowed[word] & union[word] & ~current[word]
            while rest:
                candidate = 64 * word + lowest_bit(rest)
                rest &= rest - ONE
                culprit = int(culprits[top, candidate])
                if culprit < 0 or current[culprit >> 6] & bit(culprit):
                    culprit, latest = -1, candidate
                elif culprit < attribute:
                    candidates ^= bit(candidate)
                culprits[depth, candidate] = culprit
            sets[depth, _INTENT, word], sets[depth, _CANDIDATES, word] = current[word], candidates
        if latest >= 0:
            frames[depth, _OBJECTS], frames[depth, _OBJECTS_END] = start, end
            frames[depth, _RELEVANT], frames[depth, _RELEVANT_END] = first, last
            frames[depth, _KNOWN], frames[depth, _TRIED] = n_rules, latest + 1
            depth += 1
    return depth, n_rules, n_visited
