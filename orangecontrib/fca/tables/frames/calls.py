"""Entry points that take a DataFrame wherever they take a table."""

import inspect
import warnings
from collections.abc import Callable, Hashable
from enum import Enum
from functools import wraps
from typing import Any, TypeVar, cast

import pandas as pd
from Orange.data import Domain, Table

from ..columns import name_column, texts_of
from ..misread.check import ReadingWarning, callers_level
from ..text import listing
from .reading import FREE_TEXT, as_table, column_names
from .writing import as_frame, rows_as_frame

Function = TypeVar("Function", bound=Callable[..., Any])


class Returns(Enum):
    """What the rows of a returned table are."""

    DERIVED = "the same rows, with new columns"
    FILLED = "the same rows and columns, with some cells changed"
    OTHER = "something else, such as factors"


def takes_frames(
    returns: Returns | None = None, like: Callable[[Any], Domain] | None = None
) -> Callable[[Function], Function]:
    """Let the first argument, after `self`, be a DataFrame, and add the keyword `target` for it.

    returns
        The rows of the table, or list of tables, that the call returns: DataFrames, for one.
    like
        For a method of something fitted: from `self` to the domain that it was fitted on.
    """

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        names = list(signature.parameters)
        place = int(names[0] == "self")

        @wraps(function)
        def call(*args: Any, target: Hashable | None = None, **options: Any) -> Any:
            is_positional = len(args) > place
            frame = args[place] if is_positional else options.get(names[place])
            if not isinstance(frame, pd.DataFrame):
                as_table(frame, target)  # refuses a target
                return function(*args, **options)
            table = read_frame(frame, target, like=like(args[0]) if like else None)
            if is_positional:
                args = (*args[:place], table, *args[place + 1 :])
            else:
                options[names[place]] = table
            result = function(*args, **options)
            if returns in (None, Returns.OTHER):
                return as_frame(result) if returns else result
            if isinstance(result, list):
                return [
                    rows_as_frame(own, frame, table, returns is Returns.FILLED) for own in result
                ]
            return rows_as_frame(result, frame, table, returns is Returns.FILLED)

        keyword = inspect.Parameter("target", inspect.Parameter.KEYWORD_ONLY, default=None)
        parameters = [*signature.parameters.values(), keyword]
        call.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        return cast(Function, call)

    return decorate


def read_frame(data: Table | pd.DataFrame, target: Hashable | None = None, **options: Any) -> Table:
    """`as_table`, with a warning of free text that is not a first column of names."""
    table = as_table(data, target, **options)
    if table is data or options.get("like") is not None:
        return table
    aside = [meta for meta in table.domain.metas if FREE_TEXT in meta.attributes]
    if options.get("index", True) and aside and aside[0].name == column_names(data)[0]:
        is_names = aside[0] is name_column(table) and "" not in texts_of(table, aside[0])
        aside = aside[1:] if is_names else aside
    if aside:
        warnings.warn(
            f"Text that differs in most rows is no feature: {listing(aside)}. "
            'To use such a column, give it the dtype "category".',
            ReadingWarning,
            stacklevel=callers_level(),
        )
    return table
