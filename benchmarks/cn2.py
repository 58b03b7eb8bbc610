"""The Interval Hypothesis Tree against Orange's CN2, which is too slow for ten folds."""

from pathlib import Path

from benchmarks.classification import MIXED, compare
from benchmarks.tables import NUMERIC_EIGHT


def run(folder: Path | None) -> None:
    compare("Numeric tables", NUMERIC_EIGHT, folder, "CN2", 1, k=3)
    compare("Mixed columns and gaps", MIXED, folder, "CN2", 1, k=3)
