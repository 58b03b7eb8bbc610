"""Parts of Implications and Attribute Exploration."""
