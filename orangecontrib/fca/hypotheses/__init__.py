"""Classification by interval hypotheses."""

from .learner import IntervalHypothesisTreeLearner
from .model import IntervalHypothesisTreeModel

__all__ = ["IntervalHypothesisTreeLearner", "IntervalHypothesisTreeModel"]
