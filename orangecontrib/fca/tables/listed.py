"""Indexing and iteration for results whose items are numbered."""

from collections.abc import Iterable, Iterator, Sequence
from numbers import Integral
from typing import Any, Generic, TypeVar

import numpy as np

Item = TypeVar("Item")
_CHUNK = 256  # items that are made at once


class Listed(Generic[Item]):
    """Takes a number for one item; a slice, numbers or a mask for a list of them; or names."""

    # To NumPy and pandas it stays one object, so that an array or a cell can hold it.
    ndim = 0

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        holder = np.empty((), object)
        holder[()] = self
        return holder

    def __len__(self) -> int:
        raise NotImplementedError

    def _items(self, numbers: Sequence[int]) -> list[Item]:
        raise NotImplementedError

    def _named(self, names: list[str]) -> Any:
        raise NotImplementedError

    def __iter__(self) -> Iterator[Item]:
        for first in range(0, len(self), _CHUNK):
            yield from self[first : first + _CHUNK]

    def __contains__(self, item: Any) -> bool:
        number = getattr(item, "number", None)
        if not isinstance(number, Integral):
            raise TypeError(f"'in' takes an item of a {type(self).__name__}, not {item!r}.")
        return int(number) < len(self) and self[number] == item

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return self._items(range(len(self))[key])
        if isinstance(key, str):
            return self._named([key])
        if not isinstance(key, Iterable):
            return self._items([self._place(key)])[0]
        keys = list(key)
        if keys and all(isinstance(name, str) for name in keys):
            return self._named(keys)
        if keys and all(isinstance(flag, bool | np.bool_) for flag in keys):
            if len(keys) != len(self):
                raise IndexError(f"The mask has {len(keys):,} entries, not {len(self):,}.")
            keys = np.flatnonzero(keys).tolist()
        return self._items([self._place(number) for number in keys])

    def _place(self, number: Any) -> int:
        if not isinstance(number, Integral):
            raise TypeError(f"Index by whole numbers or by attributes' names, not by {number!r}.")
        if not -len(self) <= int(number) < len(self):
            raise IndexError(f"There is no number {number} among {len(self):,}.")
        return int(number) % len(self)
