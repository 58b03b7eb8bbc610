"""Parts of Concept Lattice."""
