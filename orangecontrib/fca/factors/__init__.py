"""Boolean factors, and their use as features."""

from .._moved import former_names
from .model import FactorModel
from .preprocess import FactorExtend, FactorReplace
from .settings import BooleanFactors

__all__ = ["BooleanFactors", "FactorExtend", "FactorModel", "FactorReplace"]
__getattr__ = former_names(__name__)
