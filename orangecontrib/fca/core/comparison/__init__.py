"""What the concepts of two contexts have in common."""

from ..._moved import former_names

__getattr__ = former_names(__name__)
