"""Tables as people type them, and the three ways by which they reach a widget."""

import csv
import warnings

import numpy as np
import pandas as pd
from Orange.data import Table
from Orange.data.pandas_compat import table_from_frame
from Orange.widgets.data import owcsvimport

OBJECTS = ["bee", "cat", "emu", "fly", "cod", "pig"]
ATTRIBUTES = ["wings", "fur", "legs", "eggs"]
CROSSES = np.array(
    [[1, 1, 0, 1], [0, 1, 1, 0], [0, 0, 1, 1], [1, 0, 0, 0], [0, 1, 0, 1], [0, 0, 1, 0]]
)


def typed(yes=("x",), no=("",), objects=OBJECTS, separator=",", repeats=1):
    """The cross table as text. Each column takes the marks in turn."""
    lines = [["name", *ATTRIBUTES]]
    for row, cells in enumerate(np.tile(CROSSES, (repeats, 1))):
        marks = [yes if cell else no for cell in cells]
        name = objects[row % 6] + (str(row) if row >= 6 else "")
        lines.append([name, *(m[(row + c) % len(m)] for c, m in enumerate(marks))])
    return "".join(separator.join(line) + "\n" for line in lines)


def _csv_import(path):
    header = [(range(0, 1), owcsvimport.RowSpec.Header)]
    options = owcsvimport.Options("utf-8", csv.excel(), [], header)
    return owcsvimport.pandas_to_table(owcsvimport.load_csv(path, options))


ROUTES = {
    "File": Table,
    "CSV File Import": _csv_import,
    "pandas": lambda path: table_from_frame(pd.read_csv(path)),
}


def opened(folder, text, route="File"):
    path = folder / "typed.csv"
    path.write_text(text, "utf-8-sig" if route == "File" and not text.isascii() else "utf-8")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the readers' own
        return ROUTES[route](str(path))
