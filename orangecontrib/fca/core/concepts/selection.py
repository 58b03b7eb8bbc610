"""Choose the part of a large lattice that is worth showing."""

from contextlib import suppress

import numpy as np

from .. import bitset
from ..context import Context
from ..progress import Callback, stage
from .close_by_one import CapExceeded, close_by_one
from .finding import Concepts, concept_cap
from .stability import log_stability

MAX_RANKED = 100_000  # concepts whose stability is compared
_RANKING_WORK = 5 * 10**9  # words visited, which lowers that number on large contexts
_RUNNERS_UP = 500
_SURPLUS = 10_000
_COUNTING_WORDS = 1_000_000


def count_concepts(
    context: Context, callback: Callback | None = None, min_support: int = 0, cap: int | None = None
) -> int | None:
    """The number of concepts, or None past `cap`: by default, what can be counted in passing."""
    cap = concept_cap(context, cap or _COUNTING_WORDS // bitset.word_count(context.n_attributes))
    with suppress(CapExceeded):
        return len(close_by_one(context, min_support, cap, stage(callback))[1])
    return None


def most_frequent(
    context: Context, min_support: int, count: int, callback: Callback | None = None
) -> tuple[Concepts, int]:
    """At most `count` concepts, and the support that they reach. Ties are never split."""
    # Any support that gives too many will do, since the rest can be cut off: so allow a surplus.
    # Each distinct column is a concept, which gives a first guess.
    cap, report = concept_cap(context, count + _SURPLUS), stage(callback)
    too_low, too_high = min_support - 1, max(context.n_objects, min_support) + 1
    guess = np.sort(context.supports)[-count - 1] if count < context.n_attributes else 0
    support = max(int(guess), min_support)
    while too_high - too_low > 1:
        try:
            intents, supports = close_by_one(context, support, cap, lambda _: report(0))
            too_high = support
            if len(supports) > count:
                too_high = int(np.sort(supports)[-count - 1]) + 1
                break
        except CapExceeded:
            too_low = support
        support = (too_low + too_high) // 2
    kept = supports >= too_high
    return Concepts(context, intents[kept], supports[kept]), too_high


def most_stable(
    context: Context, min_support: int, count: int, callback: Callback | None = None
) -> tuple[Concepts, int]:
    """The top concept and the most stable others, and the support from which they were sought.

    That is `min_support`, unless there are too many concepts to rank and a rarer one might win.
    """
    most = max(min(MAX_RANKED, _RANKING_WORK // max(context.columns.size, 1)), count)
    pool, reached = most_frequent(
        context, min_support, min(20 * count, most), stage(callback, 0, 0.1)
    )
    chosen, needed = _rank(pool, count, stage(callback, 0.1, 0.3))
    # Logarithmic stability is at most the support, so rarer concepts than `needed` cannot win.
    needed = max(needed, min_support)
    if reached > needed:
        pool, reached = most_frequent(context, needed, most, stage(callback, 0.3, 0.4))
        chosen, needed = _rank(pool, count, stage(callback, 0.4, 1))
    found = Concepts(context, pool.packed_intents[chosen], pool.supports[chosen])
    return found, reached if reached > max(needed, min_support) else min_support


def _rank(pool: Concepts, count: int, callback: Callback) -> tuple[np.ndarray, int]:
    """The best by their lower bounds, and the support that it takes to beat the last of them."""
    if len(pool) < max(count, 1):
        return np.arange(len(pool)), 0
    context, intents = pool.context, pool.packed_intents
    # The bottom concept has stability 1 however few its objects, so support bounds it too.
    rough = np.minimum(log_stability(context, intents, 2, stage(callback, 0, 0.7)).T, pool.supports)
    rough[:, 0] = np.inf
    contenders = np.flatnonzero(rough[1] >= np.sort(rough[0])[-count] - 1e-9)
    # Symmetric data ties by the thousand, and exact values would only confirm that.
    contenders = contenders[np.argsort(-rough[0, contenders], kind="stable")[: count + _RUNNERS_UP]]
    scores = log_stability(context, intents[contenders], callback=stage(callback, 0.7, 1))[:, 0]
    scores = np.minimum(scores, pool.supports[contenders]).round(9)
    scores[0] = np.inf
    best = np.lexsort((-pool.supports[contenders], -scores))[:count]
    return contenders[best], int(min(scores[best[-1]], context.n_objects))
