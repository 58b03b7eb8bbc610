"""Short names that tell factors apart."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from ..tables.text import and_more, joined

NAME_LENGTH = 48  # of the attributes in a factor's name: about what a tree's node can show
_CONDITIONS_LENGTH = 60  # of those in a hypothesis's name


def factor_names(intents: Iterable[Sequence[str]]) -> list[str]:
    """Each factor's number and first attributes, or others if an earlier name shows those.

    No name depends on a later factor, so cutting the list renames nothing.

    >>> common = ["a" * 20, "b" * 20]
    >>> factor_names([[*common, "stripes"], [*common, "bristles"]])[1]
    'F2: bristles, aaaaaaaaaaaaaaaaaaaa and 1 more'
    """
    names: list[str] = []
    owners: dict[frozenset[str], Sequence[str]] = {}  # by the attributes that are shown
    uses: Counter[str] = Counter()
    for number, intent in enumerate(intents, 1):
        count = _count_fitting(intent)
        if count < len(intent) and (rival := owners.get(frozenset(intent[:count]))):
            intent = _telling_first(intent, set(rival), uses)
            count = _count_fitting(intent)
        while count < len(intent) and frozenset(intent[:count]) in owners:
            count += 1
        owners[frozenset(intent[:count])] = intent
        uses.update(intent)
        names.append(f"F{number}: {joined(intent, count)}")
    return list(map(_for_tree_viewer, names))


def hypothesis_names(intents: Sequence[Sequence[str]]) -> list[str]:
    """Each one's number, the first conditions that fit, and as many more as tell it apart."""
    starts = Counter(tuple(intent[:end]) for intent in intents for end in range(1, len(intent) + 1))
    names = []
    for number, intent in enumerate(intents, 1):
        shown = _count_fitting(intent, " and ", _CONDITIONS_LENGTH)
        while shown < len(intent) and starts[tuple(intent[:shown])] > 1:
            shown += 1
        rest = f" {and_more(len(intent) - shown)}" if shown < len(intent) else ""
        names.append(f"H{number}: {' and '.join(intent[:shown])}{rest}")
    return list(map(_for_tree_viewer, names))


def _for_tree_viewer(name: str) -> str:
    """It reads a name as HTML and would swallow what follows "<", so use its look-alike."""
    return name.replace("<", "\N{MODIFIER LETTER LEFT ARROWHEAD}")


def _telling_first(intent: Sequence[str], rival: set[str], uses: Counter[str]) -> list[str]:
    return sorted(intent, key=lambda name: (name in rival, uses[name]))


def _count_fitting(intent: Sequence[str], between: str = ", ", room: int = NAME_LENGTH) -> int:
    lengths = np.cumsum([len(name) + len(between) for name in intent])
    return max(int(np.searchsorted(lengths, room + len(between), "right")), 1)
