"""The columns of one table as those of another, whatever types and spellings a reader chose."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from Orange.data import Domain, Instance, Table, Variable

from .columns import Reading, texts_of
from .text import is_number

Coder = Callable[[str], float]  # from a cell's text, which is empty if it is missing, to its value


def recoded(data: Table, variable: Variable, coder: Coder) -> np.ndarray:
    """The cells of a column of any type, by their texts."""
    if variable.is_string:
        positions, texts = pd.factorize(np.array(texts_of(data, variable), object))
    else:
        positions, cells = pd.factorize(data.get_column(variable).astype(float))
        texts = [variable.values[int(c)] if variable.is_discrete else str(c) for c in cells]
    return np.array([*map(coder, texts), coder("")], float)[positions]


def plain_coder(variable: Variable) -> Coder | None:
    """Go by a value's name, without stray spaces, or by its number. Orange converts times."""
    if variable.is_discrete:
        return _by_name(variable.values)
    return None if variable.is_time else lambda text: float(text) if is_number(text) else np.nan


def _by_name(values: Sequence[str]) -> Coder:
    def key(text: str) -> str | float:
        return float(text) if is_number(text) else text.strip()

    exact = {value: code for code, value in enumerate(values)}
    loose = {key(value): code for value, code in exact.items()}
    return lambda text: exact.get(text, loose.get(key(text), np.nan))


def matrix_of(
    data: Table,
    features: Sequence[Variable],
    coder: Callable[[int], Coder | None] | None = None,
) -> Any:
    """The X of `data` in the given features. Unlike `transform`, it keeps a sparse table sparse,
    and finds a column that has another type. `coder(index)` reads a column that differs."""
    domain = data.domain
    own = {variable.name: (index, variable) for index, variable in enumerate(domain.attributes)}
    kept, read, computed = {}, {}, []
    for index, feature in enumerate(features):
        position, given = own.get(feature.name, (None, None))
        if _is_same(feature, given):
            kept[index] = position
        elif (source := _namesake(domain, feature)) is not None and (
            code := coder(index) if coder else plain_coder(feature)
        ):
            read[index] = source, code
        else:
            computed.append(index)
    if len(kept) == len(features) == len(own) and all(a == b for a, b in kept.items()):
        return data.X
    blocks = [data.transform(Domain([features[i] for i in computed])).X] if computed else []
    cells = (recoded(data, *pair)[:, None] for pair in read.values())
    order = [*computed, *read, *kept]
    if sp.issparse(data.X):
        blocks = [*map(sp.csc_matrix, blocks), *map(sp.csc_matrix, cells)]
        blocks.append(data.X.tocsc()[:, list(kept.values())])
        return sp.hstack(blocks, format="csc", dtype=float)[:, np.argsort(order)].tocsr()
    matrix = np.empty((len(data), len(features)), order="F")
    for block in blocks:
        matrix[:, computed] = block.toarray() if sp.issparse(block) else block
    for index, column in zip(read, cells, strict=True):
        matrix[:, [index]] = column
    for index, position in kept.items():
        matrix[:, index] = data.X[:, position]
    return matrix


def _is_same(feature: Variable, given: Variable | None) -> bool:
    return feature is given or (
        feature == given and getattr(feature, "values", None) == getattr(given, "values", None)
    )


def _namesake(domain: Domain, feature: Variable) -> Variable | None:
    """The column to read a feature from by its texts, unless the feature has to be computed."""
    if feature.name not in domain or domain[feature.name].is_time:
        return None
    given = domain[feature.name]
    if feature == given:
        return given if feature.is_discrete else None
    is_raw = feature.compute_value is None or text_source(feature) is not None
    is_retyped = type(given) is not type(feature) or feature.compute_value is not None
    return given if is_raw and is_retyped and given.compute_value is None else None


@dataclass(frozen=True)
class Respelled:
    """The `compute_value` of a tidied column. With a `reading`, values go by their meaning."""

    variable: Variable
    values: tuple[str, ...]
    reading: Reading | None = None

    def __call__(self, data: Table | Instance) -> Any:
        if isinstance(data, Instance):
            return self(Table.from_list(data.domain, [data]))[0]
        if self.variable.compute_value is not None and self.variable not in data.domain:
            data = data.transform(Domain([self.variable]))
        if self.variable.name not in data.domain:
            return np.full(len(data), np.nan)
        return recoded(data, data.domain[self.variable.name], self._coder())

    def _coder(self) -> Coder:
        if (reading := self.reading) is None:
            return _by_name(self.values)
        codes = {reading.meaning(value): code for code, value in enumerate(self.values)}
        return lambda text: codes.get(reading.meaning(text), np.nan)


def text_source(feature: Variable) -> Variable | None:
    """The text meta that a feature was made from."""
    source = feature.compute_value
    return source.variable if isinstance(source, Respelled) and source.variable.is_string else None
