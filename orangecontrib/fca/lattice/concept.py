"""One concept of a lattice, with names."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from ..tables.text import counted, joined

if TYPE_CHECKING:
    from .concept_lattice import ConceptLattice


@dataclass(frozen=True)
class Concept:
    """What indexing a lattice gives. The lattice's methods take its `number`."""

    lattice: "ConceptLattice" = field(repr=False)
    number: int

    @property
    def intent(self) -> list[str]:
        """The names of its attributes."""
        return self.lattice.intent(self.number)

    @property
    def extent(self) -> list[str]:
        """The names of its objects."""
        names = self.lattice.object_names
        return [names[row] for row in self.rows.tolist()]

    @property
    def rows(self) -> np.ndarray:
        """The places of its objects in the table."""
        return self.lattice.extent(self.number)

    @property
    def support(self) -> int:
        return int(self.lattice.supports[self.number])

    def __repr__(self) -> str:
        intent = joined(self.lattice.describe(self.number), 8) or "∅"
        return f"<Concept {self.number}: {intent} ({counted(self.support, 'object')})>"
