"""Parts of Context Editor."""
