"""Refuse an experiment's many lattices at once, and quickly."""

from collections.abc import Iterable

from ..concepts.close_by_one import CapExceeded, close_by_one
from ..concepts.finding import Concepts, concept_cap, find_concepts
from ..context import Context
from ..limits import TooManyConcepts
from ..progress import Callback

# Each try at a support costs as much as its cap, and an experiment lists dozens of lattices.
_SUGGESTED_CONCEPTS = 20_000


def concepts_within(
    context: Context, min_support: int, max_concepts: int, callback: Callback
) -> Concepts | None:
    """None past the cap, with no time spent on a suggestion."""
    cap = concept_cap(context, max_concepts)
    try:
        return Concepts(context, *close_by_one(context, int(min_support), cap, callback))
    except CapExceeded:
        return None


def quick_refusal(
    contexts: Iterable[Context], min_support: int, max_concepts: int, callback: Callback
) -> TooManyConcepts:
    """Suggests a support at which all the `contexts` have few concepts."""
    support, cap = min_support, max_concepts
    for context in contexts:
        cap = concept_cap(context, max_concepts)
        few = min(cap, _SUGGESTED_CONCEPTS)
        try:
            find_concepts(context, support, max_concepts=few, callback=callback)
        except TooManyConcepts as refusal:
            support = refusal.suggested_support
    return TooManyConcepts(cap, support)
