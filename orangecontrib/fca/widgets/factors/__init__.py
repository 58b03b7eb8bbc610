"""Parts of the factor widgets."""
