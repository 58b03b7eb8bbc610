"""Galicia's format: `[Lattice]`, two counts, `[Objects]`, `[Attributes]` and `[Relation]`."""

import numpy as np
from Orange.data import Table
from Orange.data.io import FileFormat

from ..tables.text import excerpt
from ._lines import Line, broken, filled, read_lines
from ._tables import context_table

_HEADINGS = ("[Lattice]", "[Objects]", "[Attributes]", "[Relation]")


class GaliciaContextFormat(FileFormat):
    EXTENSIONS = (".slf", ".SLF")
    DESCRIPTION = "Galicia context"

    def read(self) -> Table:
        header, objects, attributes, relation = _sections(read_lines(self.filename))
        _check_length(header, 2)
        n_objects, n_attributes = header[1].count_of("objects"), header[2].count_of("attributes")
        _check_length(objects, n_objects)
        _check_length(attributes, n_attributes)
        _check_length(relation, n_objects if n_attributes else 0)
        cells = "".join(_row(line, n_attributes) for line in relation[1:])
        crosses = np.frombuffer(cells.encode(), np.uint8) == ord("1")
        return context_table(
            self.filename,
            [line.text.strip() for line in objects[1:]],
            [line.text.strip() for line in attributes[1:]],
            crosses.reshape(n_objects, n_attributes),
        )


def _sections(lines: list[Line]) -> list[list[Line]]:
    """The lines of each section, its heading first."""
    sections: list[list[Line]] = []
    headings = [heading.lower() for heading in _HEADINGS]
    for line in filled(lines):
        if line.text.strip().lower() in headings[len(sections) : len(sections) + 1]:
            sections.append([])
        elif not sections:
            raise line.unexpected("'[Lattice]', which starts a Galicia file")
        sections[-1].append(line)
    if len(sections) < len(_HEADINGS):
        raise broken(len(lines), f"the file ends without a section {_HEADINGS[len(sections)]}")
    return sections


def _check_length(section: list[Line], expected: int) -> None:
    heading, length = section[0], len(section) - 1
    if length != expected:
        cause = f"{heading.text.strip()} should have {expected:,} lines, but has {length:,}"
        raise broken(heading.number, cause)


def _row(line: Line, n_attributes: int) -> str:
    cells = line.text.split()
    if strays := set(cells) - {"0", "1"}:
        cause = f"a row holds only 0 and 1, but this one has {excerpt(min(strays))}"
        raise broken(line.number, cause)
    if len(cells) != n_attributes:
        cause = f"the row has {len(cells):,} cells, but there are {n_attributes:,} attributes"
        raise broken(line.number, cause)
    return "".join(cells)
