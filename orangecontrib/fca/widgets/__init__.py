"""Formal Concept Analysis"""

# The canvas imports this module at every start: it must stay light, and free of numba.
from pathlib import Path

NAME = "FCA"
DESCRIPTION = "Formal Concept Analysis"
ICON = "icons/Category.svg"
BACKGROUND = "#CFE6D8"
PRIORITY = 100

WIDGET_HELP_PATH = ((str(Path(__file__).parents[1] / "help" / "index.html"), None),)
