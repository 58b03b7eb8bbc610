"""How much of a lattice makes a diagram that can be read."""

from functools import partial

from Orange.data import Table

from ..core.progress import Callback, stage
from ..scaling.settings import Scaling
from .concept_lattice import ConceptLattice
from .drawing import AUTOMATIC_TOP, READABLE_EDGES, READABLE_NODES


def readable_lattice(
    data: Table, scaling: Scaling | None, min_support: int, callback: Callback | None = None
) -> ConceptLattice:
    """The whole lattice if it is small, and else its most frequent concepts."""
    build = partial(ConceptLattice, data, scaling, min_support)
    lattice = build(top=READABLE_NODES, callback=stage(callback, 0, 0.85))
    if lattice.min_support == min_support and len(lattice.edges) <= READABLE_EDGES:
        return lattice
    fewer = build(top=AUTOMATIC_TOP, callback=stage(callback, 0.85, 1))
    return fewer if len(fewer) >= AUTOMATIC_TOP // 3 else lattice  # ties can leave few
