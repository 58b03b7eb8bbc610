"""The basis of partial rules (M. Luxenburger, "Implications partielles dans un contexte", 1991)."""

from typing import Any

import numpy as np

from .. import bitset
from ..concepts.covers import cover_relation
from ..concepts.finding import MAX_CONCEPTS, find_concepts
from ..limits import Refusal
from ..progress import Callback, stage
from .basis import Basis, check_premise, check_rule_count


def luxenburger_basis(
    matrix: Any,
    min_support: int = 0,
    *,
    min_confidence: float = 0.9,
    max_premise: int | None = None,
    max_concepts: int = MAX_CONCEPTS,
    callback: Callback | None = None,
) -> Basis:
    """A rule from each intent to each intent directly below it, if it holds often enough.

    The confidence of any other rule between intents is a product of such rules' confidences.
    `min_support` counts the rows that have both sides, and prunes the search.

    >>> luxenburger_basis([[1, 0], [1, 1], [1, 1]], min_confidence=0.6).supports.tolist()
    [2]
    """
    check_confidence(min_confidence)
    check_premise(max_premise)
    found = find_concepts(
        matrix, min_support, max_concepts=max_concepts, callback=stage(callback, 0, 0.3)
    )
    upper, lower = cover_relation(found, callback=stage(callback, 0.3, 1)).T
    intents, supports = found.packed_intents, found.supports
    kept = supports[lower] / supports[upper] >= min_confidence
    if max_premise is not None:
        kept &= (bitset.sizes(intents) <= max_premise)[upper]
    check_rule_count(int(np.count_nonzero(kept)), found.context)
    upper, lower = upper[kept], lower[kept]
    premises = intents[upper]
    return Basis(
        found.context, premises, intents[lower] & ~premises, supports[lower], supports[upper]
    )


def check_confidence(min_confidence: float) -> None:
    if not 0 < min_confidence <= 1:
        raise Refusal(f"min_confidence is above 0 and at most 1, not {min_confidence}.")
