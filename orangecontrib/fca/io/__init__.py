"""Context files. Importing this adds their formats to `Table(path)`, File and Save Data."""

# The canvas imports this package at every start: it must stay light, and free of numba.
from contextlib import suppress

from Orange.data.io import FileFormat

from . import burmeister, conexp, fimi, galicia  # noqa: F401
from .reading import read_context

__all__ = ["read_context"]

# Orange lists the formats once, when it first opens a file, and has no public way to list anew.
with suppress(AttributeError):
    type(FileFormat)._ext_to_attr_if_attr2.cache_clear()
