"""The rules that hold between a table's attributes, found or explored."""

from .exploration import AttributeExploration
from .rules import Implications

__all__ = ["AttributeExploration", "Implications"]
