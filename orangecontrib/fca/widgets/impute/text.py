"""MF Imputer's headline, and its list of columns."""

from collections.abc import Collection

import numpy as np

from ...impute.report import ColumnReport
from ...tables.text import counted
from ..common.records import Column


def headline(report: ColumnReport) -> str:
    """It counts only the columns whose gaps are filled."""
    if not report.gaps.any():
        return "There are no gaps."
    text = f"Gaps filled: {report.filled.sum():,} of {report.gaps.sum():,}."
    if not report.filled.any():
        return text
    if np.isnan(report.relative_error):
        return f"{text} There are no held-out cells to measure their error by."
    return (
        f"{text} In the {counted(int(report.counted.sum()), 'column')} with gaps, the error on "
        f"{counted(int(report.held_out[report.counted].sum()), 'held-out cell')} is "
        f"{report.relative_error:.0%} of that of the median or mode."
    )


def list_columns(report: ColumnReport, left: Collection[str]) -> list[Column]:
    """A record for each feature, in the report's order."""
    order, notes = report.order, []
    for name, verdict, filled in zip(report.names, report.verdicts, report.filled, strict=True):
        is_flagged = filled and verdict == "worse"
        notes.append("left" if name in left else "⚠ worse" if is_flagged else "")
    forms = ["{:.0%} wrong" if scale == "categories" else "± {:.3g}" for scale in report.scales]

    def worded(errors: np.ndarray) -> list[str]:
        return ["" if np.isnan(errors[i]) else forms[i].format(errors[i]) for i in order]

    return [
        Column("Column", [report.names[i] for i in order], stretch=True),
        Column("Gaps", report.gaps[order], "{:,}"),
        Column("Error", worded(report.errors)),
        Column("Median/mode", worded(report.baseline_errors)),
        Column("Ratio", report.ratios[order], lambda r: "∞" if np.isinf(r) else f"{r:.2f}"),
        Column("Note", [notes[i] for i in order]),
    ]
