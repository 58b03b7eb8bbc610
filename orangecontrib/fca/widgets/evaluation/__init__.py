"""Parts of Concept Precision/Recall."""
