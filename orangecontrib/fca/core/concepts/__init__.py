"""Formal concepts: finding them, their order, and their stability."""

from ..._moved import former_names

__getattr__ = former_names(__name__)
