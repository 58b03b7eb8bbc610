"""The signs that a file was not read as its author meant, each with its cause and its cure."""

from .check import Findings, MisreadWarning, ReadingWarning, check_table, warn_if_misread

__all__ = ["Findings", "MisreadWarning", "ReadingWarning", "check_table", "warn_if_misread"]
