"""Concept precision and recall of a completed table."""

from .experiment import hide_and_complete
from .hiding import hide_cells
from .precision_recall import concept_precision_recall

__all__ = ["concept_precision_recall", "hide_and_complete", "hide_cells"]
