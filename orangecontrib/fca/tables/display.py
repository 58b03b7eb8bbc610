"""Results as HTML for a notebook. Users' text stays text, and what is cut short says so."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import islice
from math import isnan
from numbers import Integral
from typing import Any

from .text import NOT_IN_XML, counted

MAX_ROWS = 30
_MAX_LETTERS = 400  # in one cell or note


def html_text(text: str) -> str:
    if len(text) > _MAX_LETTERS:
        text = f"{text[:_MAX_LETTERS]}… ({counted(len(text) - _MAX_LETTERS, 'more character')})"
    return escape(NOT_IN_XML.sub("\N{REPLACEMENT CHARACTER}", text))


def html_block(headline: str, body: str, notes: Iterable[str] = ()) -> str:
    """`body` is HTML already. The classes keep MathJax from reading "$5 to $9" as a formula."""
    below = "".join(f"<p><small>{html_text(note)}</small></p>" for note in notes if note)
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{html_text(headline)}</b></p>'
        f'<div style="overflow-x:auto">{body}</div>{below}</div>'
    )


def html_table(
    headline: str,
    columns: Sequence[tuple[str, Iterable[Any]]],
    total: int,
    noun: str,
    notes: Iterable[str] = (),
    *,
    align: str = "left",
) -> str:
    """The first of `total` rows, each of which is a `noun`. Only those are read from `columns`.

    A column is a title and its cells. Numbers go right, and texts after the first column `align`.
    """
    rows = list(zip(*(islice(cells, MAX_ROWS) for _, cells in columns), strict=True))
    if not rows:
        return html_block(headline, "", notes)
    sides = [align if isinstance(cell, str) else "right" for cell in rows[0]]
    sides[0] = "left"

    def line(tag: str, cells: Iterable[Any]) -> str:
        parts = (
            f'<{tag} style="text-align:{side}">{html_text(_cell_text(cell))}</{tag}>'
            for side, cell in zip(sides, cells, strict=True)
        )
        return f"<tr>{''.join(parts)}</tr>"

    head = line("th", [title for title, _ in columns])
    body = "\n".join(line("td", row) for row in rows)
    table = f"<table><thead>{head}</thead><tbody>\n{body}\n</tbody></table>"
    return html_block(headline, table, [first_of(len(rows), total, noun), *notes])


def first_of(shown: int, total: int, noun: str) -> str:
    """The note on a list that is cut short, and nothing for a whole one."""
    return f"Showing the first {shown:,} of {counted(total, noun)}." if shown < total else ""


def _cell_text(cell: Any) -> str:
    """A share that is not quite 0 or 1 never shows as that."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, Integral):
        return f"{cell:,}"
    if isnan(cell):
        return ""
    if 0 < abs(cell) < 0.001:
        return f"{cell:.1e}"
    return "0.999" if 0.999 < cell < 1 - 1e-12 else f"{cell:,.3f}"
