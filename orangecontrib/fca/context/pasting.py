"""Cells on the clipboard, as spreadsheets put them there: separated by tabs and line ends."""

import csv
import io
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from Orange.data import DiscreteVariable, Domain, Table

from ..core.limits import Refusal
from ..tables.columns import column_readings
from ..tables.marks import BLANKS, KNOWN, spelling
from ..tables.names import numbered
from ..tables.text import listing


class Block(NamedTuple):
    names: tuple[list[str] | None, list[str] | None]  # of the rows and of the columns, if given
    crosses: np.ndarray
    n_gaps: int


def write_block(
    crosses: np.ndarray, names: tuple[Sequence[str], Sequence[str]] | None = None
) -> str:
    rows = np.where(crosses, "x", "").tolist()
    if names is not None:
        rows = [["", *names[1]], *([name, *row] for name, row in zip(names[0], rows, strict=True))]
    text = io.StringIO()
    csv.writer(text, "excel-tab", lineterminator="\n").writerows(rows)
    return text.getvalue()


def read_block(text: str) -> Block:
    r"""A first row or column that holds words, and not marks, names the columns or the rows.

    >>> block = read_block("\tflies\tswims\nduck\tx\tx\nbat\tx\t\n")
    >>> block.names, block.crosses.tolist()
    ((['duck', 'bat'], ['flies', 'swims']), [[True, True], [True, False]])
    """
    try:
        lines = list(csv.reader(io.StringIO(text, newline=""), "excel-tab"))
    except csv.Error as error:
        raise Refusal(f"The clipboard does not hold a spreadsheet's cells: {error}.") from error
    if not lines:
        raise Refusal("The clipboard holds no cells.")
    width = max(1, *map(len, lines))
    firsts = [line[0].strip() for line in lines[1:] if line]
    if (
        len(lines[0]) == width - 1
        and all(lines[0])
        and (_are_names(lines[0]) or _are_names(firsts))
    ):
        lines[0].insert(0, "")  # R writes no corner cell, nor do people who type
    cells = np.full((len(lines), width), "", object)
    for row, line in zip(cells, lines, strict=True):
        row[: len(line)] = [" ".join(cell.split()) for cell in line]
    top, left = _margins(cells)
    if left:
        cells = cells[(cells != "").any(axis=1)]
    if top:
        cells = cells[:, (cells != "").any(axis=0)]
    objects = _names(cells[top:, 0]) if left else None
    attributes = _names(cells[0, left:]) if top else None
    return Block((objects, attributes), *_read_marks(cells[top:, left:], attributes))


def _margins(cells: np.ndarray) -> tuple[int, int]:
    """The number of rows, and of columns, that hold names: 0 or 1."""
    corner, (height, width) = cells[0, 0], cells.shape
    top, left = _are_names(cells[0, 1:]), _are_names(cells[1:, 0])
    if not corner and min(height, width) > 1 and (top or left):
        return int(any(cells[0])), int(any(cells[:, 0]))
    if not top and not left and _are_names([corner]):
        top = width == 1 and height > 1
        left = not top
    return int(top), int(left)


def _are_names(cells: Sequence[str] | np.ndarray) -> bool:
    """One stray word among marks is a mistake, which `_read_marks` names."""
    filled = [cell for cell in cells if cell]
    n_words = sum(spelling(cell) not in KNOWN for cell in filled)
    return n_words > 0 and 2 * n_words >= len(filled)


def _names(cells: np.ndarray) -> list[str]:
    unique = iter(numbered(filter(None, cells)))
    return [cell and next(unique) for cell in cells]


def _read_marks(cells: np.ndarray, attributes: list[str] | None) -> tuple[np.ndarray, int]:
    """The crosses and the number of unknown cells, by the rule that reads a table's columns."""
    variables, codes = [], np.empty(cells.shape, int)
    for place, column in enumerate(cells.T):
        values, codes[:, place] = np.unique(column, return_inverse=True)
        variables.append(DiscreteVariable(str(place), values.tolist()))
    readings = column_readings(Table.from_numpy(Domain(variables), codes.astype(float)))
    meanings = np.empty(cells.shape)
    for place, (variable, reading) in enumerate(zip(variables, readings, strict=True)):
        values = variable.values
        if not reading.is_yes_no:
            strays = [value for value in values if spelling(value) not in KNOWN] or values
            name = repr(attributes[place]) if attributes else place + 1
            raise Refusal(
                f"Nothing was pasted: column {name} holds {listing(strays, 3)}, which is not a "
                "mark for yes or no. To scale such columns, connect the table to the input."
            )
        read = [0 if spelling(value) in BLANKS else reading.meaning(value) for value in values]
        meanings[:, place] = np.array(read)[codes[:, place]]
    return meanings == 1, int(np.isnan(meanings).sum())
