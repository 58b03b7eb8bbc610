"""Boolean matrix factorization."""

from ..._moved import former_names

__getattr__ = former_names(__name__)
