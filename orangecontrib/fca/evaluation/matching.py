"""Line up the rows and columns of an estimated table with those of its reference."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import scipy.sparse as sp
from Orange.data import Table, Variable

from ..core.limits import Refusal
from ..tables.columns import name_column, object_names, spelling
from ..tables.text import listing


@dataclass(frozen=True)
class Matched:
    features: Any  # the estimated cells in the reference's rows, columns and value codes
    rows_matched_by: str
    extra_columns: tuple[str, ...]


def match_tables(reference: Table, estimated: Table) -> Matched:
    features = _match_columns(reference, estimated)
    order, how = _match_rows(reference, estimated)
    names = (variable.name for variable in estimated.domain.attributes)
    extra = tuple(name for name in names if name not in reference.domain)
    return Matched(features[order], how, extra)


def _match_rows(reference: Table, estimated: Table) -> tuple[np.ndarray, str]:
    if (order := _order(reference.ids.tolist(), estimated.ids.tolist())) is not None:
        return order, "row ids"
    names = object_names(reference), object_names(estimated)
    if name_column(reference) is not None and name_column(estimated) is not None:
        if (order := _order(*names)) is not None:
            return order, "object names"
        if not set(names[0]).isdisjoint(names[1]):
            own, other = map(Counter, names)
            raise _different_rows(list((own - other).elements()), list((other - own).elements()))
    if len(reference) != len(estimated):
        raise Refusal(
            f"The reference has {len(reference):,} rows and the estimated table has "
            f"{len(estimated):,}. Both must hold the same rows."
        )
    shared = np.isin(reference.ids, estimated.ids), np.isin(estimated.ids, reference.ids)
    if shared[0].any():  # two samples of one table: by position, different rows would be paired
        raise _different_rows(*(list(compress(names[side], ~shared[side])) for side in (0, 1)))
    return np.arange(len(reference)), "position"


def _order(keys: Sequence[Hashable], others: Sequence[Hashable]) -> np.ndarray | None:
    """Where each key is among the `others`, if both hold the same. Repeats pair up in order."""
    if keys == others:
        return np.arange(len(keys))
    if Counter(keys) != Counter(others):
        return None
    places: dict[Hashable, list[int]] = {}
    for place in reversed(range(len(others))):
        places.setdefault(others[place], []).append(place)
    return np.array([places[key].pop() for key in keys], int)


def _different_rows(only_reference: list[str], only_estimated: list[str]) -> Refusal:
    sides = {"reference": only_reference, "estimated table": only_estimated}
    parts = [f"Only in the {side}: {listing(rows)}." for side, rows in sides.items() if rows]
    return Refusal(" ".join(["The tables hold different rows.", *parts]))


def _match_columns(reference: Table, estimated: Table) -> Any:
    # Not `transform`: an imputer's variables are new ones, which it would take for absent.
    wanted, domain = reference.domain.attributes, estimated.domain
    if absent := [variable.name for variable in wanted if variable.name not in domain]:
        raise Refusal(f"The estimated table lacks columns of the reference: {listing(absent)}.")
    given = [domain[variable.name] for variable in wanted]
    indices = [domain.index(variable) for variable in given]
    are_features = all(0 <= index < len(domain.attributes) for index in indices)
    if are_features and all(map(_same_coding, wanted, given)):
        return (estimated.X.tocsr() if sp.issparse(estimated.X) else estimated.X)[:, indices]
    features = np.empty((len(estimated), len(wanted)), order="F")
    for column, own, other in zip(features.T, wanted, given, strict=True):
        column[:] = _recoded(estimated.get_column(other), own, other)
    return features


def _same_coding(own: Variable, other: Variable) -> bool:
    if own.is_discrete:
        return other.is_discrete and own.values == other.values
    return other.is_continuous


def _recoded(cells: np.ndarray, own: Variable, other: Variable) -> np.ndarray:
    """The cells of `other` as values of `own`; NaN for a category that `own` lacks.

    Orange reads a column of a few small numbers as categorical, so the types may differ.
    """
    if not other.is_primitive():
        raise Refusal(f"Column '{own.name}' holds text in the estimated table.")
    cells = cells.astype(float)
    if _same_coding(own, other):
        return cells
    known = ~np.isnan(cells)
    distinct, inverse = np.unique(cells[known], return_inverse=True)
    texts = [other.values[int(cell)] if other.is_discrete else str(cell) for cell in distinct]
    if own.is_discrete:
        exact = {value: code for code, value in enumerate(own.values)}
        loose = {_meaning(value): code for value, code in exact.items()}
        codes = [exact.get(text, loose.get(_meaning(text), np.nan)) for text in texts]
    else:
        codes = [value if isinstance(value, float) else np.nan for value in map(_meaning, texts)]
    strangers = [text for text, code in zip(texts, codes, strict=True) if np.isnan(code)]
    if strangers and (len(strangers) == len(texts) or own.is_discrete != other.is_discrete):
        held = f"the values {listing(own.values)}" if own.is_discrete else "numbers"
        raise Refusal(
            f"Column '{own.name}' holds {held} in the reference, but {listing(strangers)} in the "
            "estimated table."
        )
    cells[known] = np.array(codes, float)[inverse]
    return cells


def _meaning(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return spelling(text)
