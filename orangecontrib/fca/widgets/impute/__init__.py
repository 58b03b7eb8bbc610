"""Parts of MF Imputer."""
