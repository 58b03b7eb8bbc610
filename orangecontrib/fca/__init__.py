"""Formal Concept Analysis for Orange. The names in `__all__`, here and in `core`, are public."""

from ._after_import import import_after
from ._lazy import lazy_getattr

_MODULES = {
    "Scale": "scaling",
    "Scaling": "scaling",
    "BooleanFactors": "factors",
    "FactorExtend": "factors",
    "FactorReplace": "factors",
    "MFImputer": "impute",
    "concept_precision_recall": "evaluation",
    "hide_and_complete": "evaluation",
    "hide_cells": "evaluation",
    "IntervalHypothesisTreeLearner": "hypotheses",
    "ConceptLattice": "lattice",
    "Implications": "implications",
}

__all__ = list(_MODULES)
__getattr__ = lazy_getattr(__name__, _MODULES)

# The file formats need Orange, and Orange may load Qt, which a user of `core` alone does not want.
import_after("Orange", f"{__name__}.io")
