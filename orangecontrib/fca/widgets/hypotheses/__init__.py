"""Parts of the hypothesis widgets."""
