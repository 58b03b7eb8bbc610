"""scikit-learn's interface to the imputer, the factors and the learners."""

from .classifiers import HypothesisForestClassifier, HypothesisListClassifier
from .factorizers import BooleanFactorizer, HypothesisFeatures
from .imputer import FactorizationImputer

__all__ = [
    "BooleanFactorizer",
    "FactorizationImputer",
    "HypothesisFeatures",
    "HypothesisForestClassifier",
    "HypothesisListClassifier",
]
