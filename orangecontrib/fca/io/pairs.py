"""A line for each cross: an order and an item, or a user and a permission."""

import re
from collections import Counter
from collections.abc import Collection, Iterator

from Orange.data import Table
from Orange.data.io import FileFormat

from ..tables.marks import GAPS
from ..tables.text import excerpt, is_number, look_alikes
from ._grid import TOP, GridFormat, Row
from ._lines import broken
from ._tables import context_table, crosses_of

_HEADING = re.compile(
    r"(object|attribute|name|id|order|item|product|user|permission|role|group|customer|basket"
    r"|transaction|invoice|document|term|tag|feature|property|description|category|key|value)"
    r"s?[ _.]?(id|no|nr|number|name|code)?\.?",
    re.IGNORECASE,
)


class PairsFormat(GridFormat, FileFormat):
    DESCRIPTION = "Object-attribute pairs"

    def table_of(self, rows: list[Row], notes: list[str]) -> tuple[Table, list[Row]]:
        if all(row.n_filled < 2 for row in rows):
            raise broken(rows[0].number, "there is only one column. Put commas between cells")
        header, body = _split(rows, notes)
        body = [row for row in body if not header or row.cells != header[0].cells]
        intents: dict[str, list[int]] = {}
        columns: dict[str, int] = {}
        for row in body:
            if any(row.cells[2:]):
                cause = f"a pair has two cells, but {excerpt(next(filter(None, row.cells[2:])))}"
                raise broken(row.number, f"{cause} follows. Delete the other columns")
            if not row.cells[0]:
                raise broken(row.number, "the object's name is empty. Write it in every line")
            intent = intents.setdefault(row.cells[0], [])
            if attribute := row.cell(1):
                intent.append(columns.setdefault(attribute, len(columns)))
        notes += [*_doubts(intents), *_doubts(columns)]
        crosses = crosses_of(list(intents.values()), len(columns))
        return context_table(self.filename, list(intents), list(columns), crosses), header + body


def _doubts(names: Collection[str]) -> Iterator[str]:
    if twins := look_alikes(names):
        yield f"{' and '.join(map(excerpt, twins))} count as two names."
    if gap := next((name for name in names if name.casefold() in GAPS), None):
        yield f"{excerpt(gap)} counts as a name."


def _split(rows: list[Row], notes: list[str]) -> tuple[list[Row], list[Row]]:
    """The header, if there is one, and the pairs. Titles stand above both."""
    objects = Counter(row.cells[0] for row in rows)
    attributes = Counter(row.cell(1) for row in rows)

    def is_alone(row: Row) -> bool:
        return objects[row.cells[0]] == 1 and (not row.cell(1) or attributes[row.cell(1)] == 1)

    for position, row in enumerate(rows[:TOP]):
        if all(_HEADING.fullmatch(row.cell(column)) for column in (0, 1)):
            return [row], rows[position + 1 :]
        if not is_alone(row):
            break
    start = next(i for i, row in enumerate(rows) if row.n_filled > 1 or not is_alone(row))
    first, *others = rows[start:]
    if not is_alone(first) or is_number(first.cells[0]) or is_number(first.cell(1)):
        return [], rows[start:]
    if others and any(all(is_number(row.cell(column)) for row in others) for column in (0, 1)):
        return [first], others
    # Neither of its cells comes again. That marks a header only where it is rare among the pairs.
    pair = f"Line {first.number}, {excerpt(first.cells[0])} and {excerpt(first.cell(1))},"
    if 10 * sum(map(is_alone, others)) < len(others):
        notes.append(f"{pair} is taken for the header. If it is a pair, add 'object,attribute'.")
        return [first], others
    notes.append(f"{pair} is taken for a pair. If it is the header, write 'object,attribute'.")
    return [], rows[start:]
