"""The concept lattice of a table."""

from .concept_lattice import ConceptLattice

__all__ = ["ConceptLattice"]
