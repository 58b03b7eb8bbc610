"""Parts of Conceptual Scaling."""
