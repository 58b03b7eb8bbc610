"""The two file types that no extension tells apart, for scripts."""

import os

from Orange.data import Table
from Orange.data.io import FileFormat

from ..core.limits import Refusal
from .burmeister import BurmeisterContextFormat
from .conexp import ConExpContextFormat
from .cross import CrossTableFormat
from .fimi import FimiContextFormat
from .galicia import GaliciaContextFormat
from .pairs import PairsFormat

_LAYOUTS = {"cross": CrossTableFormat, "pairs": PairsFormat}
_OWN_LAYOUT = (
    BurmeisterContextFormat,
    ConExpContextFormat,
    FimiContextFormat,
    GaliciaContextFormat,
)


def read_context(
    path: str | os.PathLike[str], layout: str = "cross", *, sheet: str | None = None
) -> Table:
    """Read a context from separated values or an Excel workbook, or from any context file.

    layout
        "cross": a row for each object, with its name in the first column. "pairs": a row for each
        object and attribute that it has. A context file, such as .cxt, is read by its extension.
    sheet
        Of a workbook or a ConExp file. If None, the first that holds a table.

    Lines that are left out, such as titles and totals, are named in a warning.
    """
    if layout not in _LAYOUTS:
        raise Refusal(f"Unknown layout {layout!r}. Choose from {', '.join(_LAYOUTS)}.")
    filename = os.fspath(path)
    own = [kind for kind in _OWN_LAYOUT if filename.lower().endswith(kind.EXTENSIONS)]
    reader: FileFormat = (own[0] if own and layout == "cross" else _LAYOUTS[layout])(filename)
    reader.select_sheet(sheet)
    return reader.read()
