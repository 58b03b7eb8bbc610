"""Random contexts, and their concepts straight from the definition."""

import numpy as np
from hypothesis import strategies as st


@st.composite
def contexts(draw, max_objects=12, max_attributes=8, min_objects=0, min_attributes=0):
    shape = (
        draw(st.integers(min_objects, max_objects)),
        draw(st.integers(min_attributes, max_attributes)),
    )
    density = draw(st.sampled_from([0.1, 0.3, 0.5, 0.7, 0.9]))
    return np.random.default_rng(draw(st.integers(0, 2**32))).random(shape) < density


def extent_of(matrix, attributes):
    return frozenset(np.flatnonzero(matrix[:, sorted(attributes)].all(axis=1)).tolist())


def intent_of(matrix, objects):
    return extent_of(matrix.T, objects)


def all_concepts(matrix, min_support=0):
    """The set of (extent, intent). The intents are the intersections of rows."""
    intents = {frozenset(range(matrix.shape[1]))}
    for row in as_sets(matrix):
        intents |= {intent & row for intent in intents}
    concepts = {(extent_of(matrix, intent), intent) for intent in intents}
    return {concept for concept in concepts if len(concept[0]) >= min_support}


def as_sets(rows):
    return [frozenset(np.flatnonzero(row).tolist()) for row in rows]
