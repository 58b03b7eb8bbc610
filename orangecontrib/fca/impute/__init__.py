"""Imputation by matrix factorization."""

from .._moved import former_names
from .settings import MFImputer

__all__ = ["MFImputer"]
__getattr__ = former_names(__name__)
