"""A cross table as LaTeX."""

from collections.abc import Callable, Sequence

import numpy as np

from ..core.context import Context
from ..core.limits import LimitError
from ..tables.latex import escape_latex, latex_document

MAX_CELLS = 200_000
_ACROSS = 20  # attributes that fit a page; more go on in further tables
_LONG_NAME = 22  # letters; a longer name of an object is wrapped
_MARKS = np.array(["", r"$\swarrow$", r"$\nearrow$", r"\rlap{$\swarrow$}$\nearrow$", r"$\times$"])


def context_latex(
    objects: Sequence[str],
    attributes: Sequence[str],
    context: Context,
    arrows: Callable[[], tuple[np.ndarray, np.ndarray]] | None,
    standalone: bool,
) -> str:
    if (n_cells := len(objects) * len(attributes)) > MAX_CELLS:
        raise LimitError(
            f"LaTeX is written for at most {MAX_CELLS:,} cells, and there are {n_cells:,}. "
            "Reduce the context, or save it as a context file."
        )
    codes = 4 * context.to_array()
    if arrows is not None:
        down, up = arrows()
        codes += down + 2 * up
    tables = [
        _table(objects, attributes[first : first + _ACROSS], codes[:, first : first + _ACROSS])
        for first in range(0, max(len(attributes), 1), _ACROSS)
    ]
    return latex_document("\n".join(tables), ["array", "graphicx", "longtable"], standalone)


def _table(objects: Sequence[str], attributes: Sequence[str], codes: np.ndarray) -> str:
    # Widths are fixed, since longtable needs a second run to align others with the header.
    letters = min(max(map(len, objects), default=0), _LONG_NAME)
    names = rf">{{\raggedright\arraybackslash}}p{{{1 + 0.55 * letters:.1f}em}}"
    upright = (rf"\rotatebox{{90}}{{{escape_latex(name)}\,}}" for name in attributes)
    header = ["", *(rf"\makebox[1em]{{{name}}}" for name in upright)]
    lines = [
        r"{\setlength{\tabcolsep}{3pt}",
        rf"\begin{{longtable}}{{|{names}||{'c|' * len(attributes)}}}",
        r"\hline",
        " & ".join(header) + r" \\ \hline\hline",
        r"\endhead",
    ]
    for name, marks in zip(objects, _MARKS[codes].tolist(), strict=True):
        lines.append(" & ".join([escape_latex(name), *marks]) + r" \\ \hline")
    return "\n".join([*lines, r"\end{longtable}}"])
