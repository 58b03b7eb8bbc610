"""Concepts and rules as names and as tables."""

from collections.abc import Mapping, Sequence

import numpy as np
from Orange.data import ContinuousVariable, Domain, StringVariable, Table

from .core import bitset
from .scaling import unique_names

_CHUNK = 1024  # sets that are unpacked at once


def describe_sets(sets: np.ndarray, names: Sequence[str]) -> list[list[str]]:
    """The names in each packed set."""
    named, described = np.array(names, object), []
    for first in range(0, len(sets), _CHUNK):
        chunk = bitset.unpack(sets[first : first + _CHUNK], len(names))
        described += [named[row].tolist() for row in chunk]
    return described


def result_table(
    name: str, numbers: Sequence[tuple[str, np.ndarray, int]], texts: Mapping[str, Sequence[str]]
) -> Table:
    """`numbers` holds the title, values and decimals of each feature; `texts` become metas."""
    titles, columns, decimals = zip(*numbers, strict=True)
    features = map(ContinuousVariable, unique_names(titles, list(texts)), decimals)
    domain = Domain(list(features), None, [StringVariable(title) for title in texts])
    metas = np.column_stack([np.array(column, object) for column in texts.values()])
    table = Table.from_numpy(domain, np.column_stack(columns).astype(float), metas=metas)
    table.name = name
    return table


def class_extents(data: Table) -> np.ndarray:
    """The packed rows of each class. There are none unless the class is categorical."""
    if not data.domain.has_discrete_class:
        return bitset.pack(np.empty((0, len(data)), bool))
    class_var = data.domain.class_var
    return bitset.pack(data.get_column(class_var) == np.arange(len(class_var.values))[:, None])


def class_columns(data: Table, counts: np.ndarray) -> list[tuple[str, np.ndarray, int]]:
    """Counts by `class_extents`, as numbers for `result_table`."""
    class_var = data.domain.class_var
    return [(f"{class_var.name}={class_var.values[c]}", rows, 0) for c, rows in enumerate(counts.T)]
