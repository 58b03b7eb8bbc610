"""Questions about rules, in words: those that a user types, and those of an exploration."""

from typing import NamedTuple

import numpy as np

from ..context.formal_context import FormalContext
from ..tables.names import typed_names
from ..tables.text import counted, joined, listing
from .text import percent_text

_NAMED = 40  # attributes in a sentence


class Reply(NamedTuple):
    text: str
    matching: np.ndarray  # the rows that have both sides
    counterexamples: np.ndarray


def ask(context: FormalContext, premise: str, conclusion: str) -> Reply:
    """Each side is a list with commas. Without a conclusion, say what follows from the premise."""
    given, wanted = (
        typed_names(side, context.attributes, "attribute") for side in (premise, conclusion)
    )
    having, matching = context.places(given), context.places(given + wanted)
    against = np.setdiff1d(having, matching, assume_unique=True)
    rows, premised = counted(len(having), "row"), " with the premise" * bool(given)
    if not len(having):
        text = "No row has the premise, so it holds for want of a counterexample."
        text = text if wanted else "No row has the premise, so every attribute follows."
    elif not wanted:
        follows = joined([name for name in context.closure(given) if name not in given], _NAMED)
        text = f"In the {rows}{premised}, " + (
            f"this follows: {follows}." if follows else "nothing else follows."
        )
    elif not len(against):
        text = f"Yes. It holds for the {rows}{premised}."
    else:
        names = joined([context.objects[place] for place in against[:5]], 5, len(against))
        share = percent_text(len(matching) / len(having))
        text = (
            f"No. It holds for {len(matching):,} of the {rows}{premised} ({share}). "
            f"Counterexample{'s' * (len(against) > 1)}: {names}."
        )
    return Reply(text, context.rows[matching], context.rows[against])


def word_question(
    context: FormalContext, premise: list[str], conclusion: list[str]
) -> tuple[str, str]:
    """An exploration's question, and what the known objects say about it."""
    having, given = context.places(premise), listing(premise, _NAMED)
    if premise and not len(having) and len(premise + conclusion) == len(context.attributes):
        return (
            f"Is it impossible for an object to have {'all of ' * (len(premise) > 1)}{given}?",
            "No known object does. Accept also if such an object would have every attribute.",
        )
    subject = f"every object with {given} also" if premise else "every object"
    names = joined([context.objects[place] for place in having[:5]], 5, len(having))
    return (
        f"Does {subject} have {listing(conclusion, _NAMED)}?",
        f"It holds for {counted(len(having), 'known object')}" + (f": {names}." if names else "."),
    )
