"""From a table to what a context file holds, and to a file that is whole or not there."""

import errno
import os
import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO
from uuid import uuid4

import numpy as np
import scipy.sparse as sp
from Orange.data import Table

from ..core.limits import Refusal
from ..tables.columns import Kind, column_kinds, name_column, object_names, stored_cells, true_codes
from ..tables.tidy import tidied
from ._tables import numbered_aloud


class NotWritable(OSError, Refusal):
    """The table does not fit the format. Save Data shows the message of an OSError only."""


@contextmanager
def replacing(filename: str) -> Iterator[TextIO]:
    """Write UTF-8 beside the file, and take its place only when all is written."""
    target = Path(filename).resolve()
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(filename))
    draft = target.with_name(f".{uuid4().hex}.part")
    try:
        with open(draft, "x", encoding="utf-8", newline="\n") as file:
            yield file
        if target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(filename)) from error  # not the draft's name
    finally:
        draft.unlink(missing_ok=True)


def context_of(data: Table) -> tuple[list[str], list[str], list[np.ndarray]]:
    """The names of the objects and of the attributes, and each object's attributes."""
    data = tidied(data)
    features, extents = data.domain.attributes, [np.empty(0, int)]
    for variable, kind, (rows, values) in zip(
        features, column_kinds(data), stored_cells(data.X), strict=True
    ):
        if kind not in (Kind.BOOLEAN, Kind.MARK):
            raise _needs_scaling(f"Column '{variable.name}' is not Boolean")
        if kind is Kind.BOOLEAN and np.isnan(values).any():
            raise _needs_scaling(f"Column '{variable.name}' has missing cells")
        if rows is not None:
            values = np.bincount(rows, values, len(data))
        true = true_codes(variable) if variable.is_discrete else [1]
        extents.append(np.flatnonzero(np.isin(values, true)))
    others = [*data.domain.class_vars, *data.domain.metas]
    if left_out := [other.name for other in others if other is not name_column(data)]:
        warnings.warn(
            f"A context file holds only features and object names. Not written: {left_out}.",
            stacklevel=2,
        )
    rows = np.concatenate(extents)
    starts = np.cumsum([len(extent) for extent in extents])
    shape = len(data), len(features)
    matrix = sp.csc_matrix((np.ones(len(rows), bool), rows, starts), shape).tocsr()
    intents = np.split(matrix.indices, matrix.indptr[1:])[:-1]
    # Readers drop the spaces around a name, and other programs refuse or merge equal names.
    objects = [name.strip() for name in object_names(data)]
    attributes = [variable.name.strip() for variable in features]
    return (
        numbered_aloud(objects, "Objects", warnings.warn),
        numbered_aloud(attributes, "Attributes", warnings.warn),
        intents,
    )


def _needs_scaling(cause: str) -> NotWritable:
    return NotWritable(
        f"{cause}, and a context file holds only yes and no. "
        "Pass the table through Conceptual Scaling first."
    )
