"""Reports in which users' text stays text: Orange's own report helpers do not escape it."""

from collections.abc import Iterable
from html import escape
from typing import Any

from Orange.widgets.widget import OWWidget

from .records import RecordsView


def report_items(widget: OWWidget, title: str, items: Iterable[tuple[str, Any]]) -> None:
    widget.report_items(title, [(escape(name), escape(str(value))) for name, value in items])


def report_cells(
    widget: OWWidget, title: str, header: Iterable[str], rows: Iterable[Iterable[str]]
) -> None:
    lines = ["".join(f"<th>{escape(cell)}</th>" for cell in header)]
    lines += ["".join(f"<td>{escape(cell)}</td>" for cell in row) for row in rows]
    widget.report_raw(title, "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>")


def report_records(widget: OWWidget, title: str, view: RecordsView) -> None:
    header, *rows = view.report_rows()
    if not rows:
        return
    report_cells(widget, title, header, rows)
    if len(rows) < view.model().rowCount():
        widget.report_caption(f"The first {len(rows)} of {view.model().rowCount():,} rows.")
