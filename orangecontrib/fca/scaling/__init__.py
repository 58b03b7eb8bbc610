"""Conceptual scaling: from a table with any features to a formal context."""

from .._moved import former_names
from .scales import Scale
from .settings import Scaling

__all__ = ["Scale", "Scaling"]
__getattr__ = former_names(__name__)
