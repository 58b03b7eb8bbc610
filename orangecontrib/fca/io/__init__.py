"""Context files. Importing this adds their formats to `Table(path)`, File and Save Data."""

# The canvas imports this package at every start: it must stay light, and free of numba.
from Orange.data.io import FileFormat

from . import burmeister, conexp, fimi, galicia  # noqa: F401

# Orange lists the formats once, when it first opens a file.
type(FileFormat)._ext_to_attr_if_attr2.cache_clear()
