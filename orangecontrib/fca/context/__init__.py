"""A formal context to ask, edit and publish."""

from .formal_context import FormalContext

__all__ = ["FormalContext"]
