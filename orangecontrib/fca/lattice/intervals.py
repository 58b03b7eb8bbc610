"""Intents in which the bounds on a column read as one interval."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from ..scaling.fitted import FittedScaling


class _Bounded(NamedTuple):
    """A column whose attributes are all bounds. Either kind is in rising order."""

    name: str
    at_most: list[int]
    at_least: list[int]
    ends: dict[int, str]  # the value of each


class IntervalWriter:
    """False unless the scaling has an ordinal or interordinal column."""

    def __init__(self, scaling: FittedScaling) -> None:
        self._names = scaling.attribute_names
        self._columns: dict[int, _Bounded] = {}  # by attribute
        first = 0
        for variable, scale in zip(scaling.source.attributes, scaling.scales, strict=True):
            column = _Bounded(variable.name.strip(), [], [], {})
            for attribute, name in enumerate(scale.names, first):
                for sign, bounds in ("≤", column.at_most), ("≥", column.at_least):
                    if name.startswith(start := f"{column.name} {sign} "):
                        bounds.append(attribute)
                        column.ends[attribute] = name.removeprefix(start)
            if len(column.ends) == len(scale.names) > 1:
                self._columns |= dict.fromkeys(column.ends, column)
            first += len(scale.names)

    def __bool__(self) -> bool:
        return bool(self._columns)

    def write(self, intent: np.ndarray, part: np.ndarray | None = None) -> list[str]:
        """The words for a Boolean row, or for just those of its columns that `part` touches."""
        words, last = [], None
        for attribute in np.flatnonzero(intent if part is None else part).tolist():
            column = self._columns.get(attribute)
            if column is None:
                words.append(self._names[attribute])
            elif column is not last:
                words.append(self._interval(column, intent))
            last = column
        return words

    def _interval(self, column: _Bounded, intent: np.ndarray) -> str:
        highs = list(compress(column.at_most, intent[column.at_most]))
        lows = list(compress(column.at_least, intent[column.at_least]))
        if not (highs and lows):
            return self._names[highs[0] if highs else lows[-1]]
        length = column.at_most.index(highs[0]) - column.at_least.index(lows[-1])
        low, high = column.ends[lows[-1]], column.ends[highs[0]]
        if length < 0:
            return f"{column.name} ∈ ∅"
        return f"{column.name} ∈ [{low}, {high}]" if length else f"{column.name} = {low}"
