"""What the Concept Lattice widget computes off the GUI thread."""

import hashlib
from dataclasses import dataclass
from functools import partial

import numpy as np
from Orange.data import Table

from ...core.progress import Callback, stage
from ...lattice.concept_lattice import ConceptLattice
from ...lattice.sizing import readable_lattice
from ...scaling.settings import Scaling
from ...tables.columns import object_names

MAX_NODES = 3_000
FULL_NAMES = 40  # that a full label could hold
AUTOMATIC, ALL, SUPPORT, STABILITY = "automatic", "all", "support", "stability"


@dataclass(frozen=True)
class Found:
    lattice: ConceptLattice
    mode: str
    total: int | None  # concepts in the whole lattice, if they were counted
    places: np.ndarray
    concepts: Table
    objects: list[str]
    own_attributes: list[list[str]]
    own_objects: list[list[str]]
    first_objects: list[list[str]]
    n_gaps: int

    @property
    def is_whole(self) -> bool:
        return len(self.lattice) == self.total

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.places.tobytes() + self.lattice.edges.tobytes()).hexdigest()


def find(
    data: Table, scaling: Scaling, mode: str, min_support: int, top: int, callback: Callback
) -> Found:
    build = partial(ConceptLattice, data, scaling, min_support, callback=stage(callback, 0, 0.3))
    if mode == AUTOMATIC:
        lattice = readable_lattice(data, scaling, min_support, stage(callback, 0, 0.35))
    else:
        lattice = build(top=MAX_NODES) if mode == ALL else build(top=top, by=mode)
    total = lattice.count_all(callback=stage(callback, 0.35, 0.45))
    concepts = lattice.to_table(callback=stage(callback, 0.45, 0.55))
    places = lattice.layout(callback=stage(callback, 0.55, 0.95))
    objects, first_objects = object_names(data), []
    for concept in range(len(lattice)):
        first_objects.append([objects[row] for row in lattice.extent(concept)[:FULL_NAMES]])
        callback(0.95)
    return Found(
        lattice, mode, total, places, concepts, objects, lattice.attribute_labels(),
        lattice.object_labels(), first_objects, lattice.count_gaps(data),
    )  # fmt: skip
