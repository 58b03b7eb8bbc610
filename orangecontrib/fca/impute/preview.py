"""A fitted imputer and its report in a notebook."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ..tables.display import html_table
from ..tables.text import counted, joined

if TYPE_CHECKING:
    from .model import MFModel
    from .report import ColumnReport


def imputer_html(model: "MFModel", report: "ColumnReport") -> str:
    """`report` is that of the training table."""
    settings = ", ".join(f"{name}={value:g}" for name, value in model.settings.items())
    notes = [f"Settings: {settings}.", *model.warnings]
    if model.mark_columns:
        notes.append(f'An empty cell means "no" in: {joined(model.mark_columns)}.')
    if model.reads_class:
        notes.append("It reads the class: do not cross-validate the table that it completes.")
    return report_html(report, notes, "training gap")


def report_html(report: "ColumnReport", notes: Iterable[str] = (), noun: str = "gap") -> str:
    order, verdicts = report.order, report.verdicts
    columns: list[tuple[str, Iterable[Any]]] = [
        ("Column", (report.names[index] for index in order)),
        ("Modelled as", (report.scales[index] for index in order)),
        ("Gaps", report.gaps[order]),
        ("Filled", report.filled[order]),
    ]
    measured = "No errors were measured. For those, fit with assessed=True."
    if report.held_out.any():
        columns += [
            ("Held out", report.held_out[order]),
            ("Error", report.errors[order]),
            ("Median or mode", report.baseline_errors[order]),
            ("Verdict", (verdicts[index] for index in order)),
        ]
        measured = "Errors on held-out cells: the mean absolute one, or the share that is wrong."
    headline = f"The imputer fills {report.filled.sum():,} of {counted(report.gaps.sum(), noun)}"
    return html_table(headline, columns, len(order), "column", [measured, *notes])
