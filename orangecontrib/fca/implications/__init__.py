"""The rules that hold between a table's attributes."""

from .rules import Implications

__all__ = ["Implications"]
