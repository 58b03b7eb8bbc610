"""A context in a notebook: its cross table."""

from typing import TYPE_CHECKING

import numpy as np

from ..core import bitset
from ..tables.display import MAX_ROWS, first_of, html_table
from ..tables.text import counted

if TYPE_CHECKING:
    from .formal_context import FormalContext

_MAX_COLUMNS = 30


def context_html(context: "FormalContext") -> str:
    n_objects, names = len(context.objects), context.attributes[:_MAX_COLUMNS]
    crosses = bitset.unpack(context.packed.columns[: len(names)], min(n_objects, MAX_ROWS))
    columns = [("", context.objects), *zip(names, np.where(crosses, "×", "").tolist(), strict=True)]
    notes = [first_of(len(names), len(context.attributes), "attribute")]
    if context.n_gaps:
        notes.append(f"The table has {counted(context.n_gaps, 'missing cell')}, with no cross.")
    return html_table(context.size, columns, n_objects, "object", notes, align="center")
