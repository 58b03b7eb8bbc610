"""Completing a matrix from a factorization of its known cells."""

from ..._moved import former_names

__getattr__ = former_names(__name__)
