"""What is written at each concept of a diagram."""

from typing import TYPE_CHECKING

import numpy as np

from ..core import bitset
from ..core.concepts.navigation import first_objects
from ..core.limits import Refusal
from ..core.progress import Callback
from ..tables.columns import object_names
from .labels import label_lines

if TYPE_CHECKING:
    from .concept_lattice import ConceptLattice

REDUCED, FULL, COUNTS, NONE = LABEL_MODES = "reduced", "full", "counts", "none"
_FULL_NAMES = 40  # that a full label could hold
_FULL_LABEL = 10, 22  # lines, and letters in each
_CENTRE_LABEL, _NEIGHBOUR_LABEL = (10, 44), (4, 18)

Lines = list[list[str]]  # for each concept


def own_attributes(lattice: "ConceptLattice") -> np.ndarray:
    """For each concept, the packed set of its attributes that no concept above it has."""
    intents = lattice.packed.packed_intents
    own = intents.copy()
    np.bitwise_and.at(own, lattice.edges[:, 1], ~intents[lattice.edges[:, 0]])
    return own


def own_objects(lattice: "ConceptLattice") -> Lines:
    found, names = lattice.packed, object_names(lattice.data)
    labels: Lines = [[] for _ in range(len(found))]
    if lattice.centre is None:
        concepts = {row.tobytes(): index for index, row in enumerate(found.packed_intents)}
        for name, row in zip(names, found.context.rows, strict=True):
            if (concept := concepts.get(row.tobytes())) is not None:
                labels[concept].append(name)
        return labels
    named = np.array(names, object)
    for concept in range(len(found)):
        family = [concept, *lattice.lower_neighbours(concept)]
        extents = found.context.extents_of(found.packed_intents[family])
        own = extents[0] & ~np.bitwise_or.reduce(extents[1:])
        labels[concept] = named[bitset.unpack(own, len(names))].tolist()
    return labels


class Labelling:
    """The names that take time to gather, from which any kind of label is quickly made."""

    def __init__(self, lattice: "ConceptLattice", callback: Callback | None = None) -> None:
        self.lattice, found = lattice, lattice.packed
        own = own_attributes(lattice)
        self._own_attributes = [
            lattice.intervals.write(
                found.intents(at), bitset.unpack(part, found.context.n_attributes)
            )
            for at, part in enumerate(own)
        ]
        self._own_objects = lattice.object_labels() if lattice.names_objects else None
        self._first_objects = first_objects(found, _FULL_NAMES, callback)
        likely = np.isin(found.context.rows[:, 0], found.packed_intents[:, 0], kind="sort")
        rows = {row.tobytes() for row in found.context.rows[likely]}
        is_row = [intent.tobytes() in rows for intent in found.packed_intents]
        self.introduces = np.array([own.any(axis=1), is_row], bool)

    def lines(self, attribute_mode: str, object_mode: str) -> tuple[list[Lines], list[str]]:
        """The lines above and below each node, and notes that say what numbers there count."""
        for mode in attribute_mode, object_mode:
            if mode not in LABEL_MODES:
                raise Refusal(f"Labels are 'reduced', 'full', 'counts' or 'none', not {mode!r}.")
        if object_mode == REDUCED and self._own_objects is None:
            object_mode = COUNTS
        notes = ["above a node: its attributes"] * (attribute_mode == COUNTS)
        notes += ["number: rows in the concept"] * (object_mode == COUNTS)
        concepts = range(len(self.lattice))
        above = [self._above(concept, attribute_mode) for concept in concepts]
        return [above, [self._below(concept, object_mode) for concept in concepts]], notes

    def _above(self, concept: int, mode: str) -> list[str]:
        lattice = self.lattice
        if mode in (REDUCED, FULL) and concept == lattice.centre:
            return label_lines(lattice.describe(concept), *_CENTRE_LABEL)
        if mode == REDUCED and lattice.centre is not None:
            return label_lines(self._beside_centre(concept, lattice.centre), *_NEIGHBOUR_LABEL)
        if mode == REDUCED:
            return label_lines(self._own_attributes[concept])
        if mode == FULL:
            return label_lines(lattice.describe(concept), *_FULL_LABEL)
        return [f"{lattice.packed.intents(concept).sum():,}"] if mode == COUNTS else []

    def _beside_centre(self, concept: int, centre: int) -> list[str]:
        """Above the centre: what a concept lacks of it, if that is less to say than what it has."""
        lattice = self.lattice
        if concept > centre:
            return self._own_attributes[concept]
        kept, whole = lattice.describe(concept), lattice.describe(centre)
        shared = set(kept)
        lost = [name for name in whole if name not in shared]
        if lattice.intervals or not 0 < len(lost) < len(kept):
            return kept
        return [f"without {lost[0]}", *lost[1:]]

    def _below(self, concept: int, mode: str) -> list[str]:
        support = int(self.lattice.supports[concept])
        if mode == REDUCED and self._own_objects is not None:
            return label_lines(self._own_objects[concept], 6)
        if mode == FULL:
            names = [self.lattice.object_names[row] for row in self._first_objects[concept]]
            return label_lines(names, *_FULL_LABEL, support)
        return [f"{support:,}"] if mode == COUNTS else []
