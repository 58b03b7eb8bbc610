"""A DataFrame as a table.

Orange's `table_from_frame` types a text column by its number of rows, so folds would disagree. It
also takes words such as "May" for dates, and nullable columns for text.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from copy import deepcopy
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
    TimeVariable,
    Variable,
)
from pandas.api import types

from ...core.limits import Refusal
from ..conversion import Respelled
from ..derived import with_features
from ..marks import answer_words
from ..names import unknown_name
from ..results import unique_names
from ..text import excerpt, is_number, listing

CELLS = "pandas cells"  # in a variable's attributes: the cell behind each value that was no string
FREE_TEXT = "free text"  # in a meta's attributes: it was set aside, and nobody asked for that
INDEX = "pandas index"  # in a meta's attributes: it holds the index
EPOCH, SECOND = pd.Timestamp(0), pd.Timedelta(seconds=1)
_FEW_TEXTS = 20  # so many are categories in a table of any length
_MOST_NUMBERED_CLASSES = 100
_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")

Column = tuple[Variable, np.ndarray]


def as_table(
    data: Table | pd.DataFrame,
    target: Hashable | None = None,
    *,
    like: Domain | None = None,
    index: bool = True,
) -> Table:
    """A DataFrame as a table, as all tools read it. A table is returned as it is.

    target
        The label of the column that is the class.
    like
        A domain whose columns keep their types and roles, however few rows there are.
    index
        Whether the index names the rows. One of whole numbers yields to a column of names.

    >>> frame = pd.DataFrame({"legs": [2, 4], "eats": ["fish", "fish"]}, ["gull", "otter"])
    >>> as_table(frame, target="eats").domain
    [legs | eats] {Object}
    """
    if not isinstance(data, pd.DataFrame):
        if target is not None:
            raise Refusal("target names a column of a DataFrame. A Table has its own target.")
        return data
    names = column_names(data)
    if target is not None and target not in list(data.columns):
        raise unknown_name(str(target), names, "column")
    if target is not None:
        class_names = {names[list(data.columns).index(target)]}
    else:
        class_names = set() if like is None else {variable.name for variable in like.class_vars}
    is_numbered = types.is_integer_dtype(data.index) or not len(data)
    features: list[Column] = []
    classes: list[Column] = []
    metas: list[Column] = []
    for place, (name, (_, cells)) in enumerate(zip(names, data.items(), strict=True)):
        if like is not None and name in like:
            column = _like(like[name], cells)
        elif name in class_names:
            column = _class(name, cells)
        elif like is not None and _holds_text(cells):
            column = _text(name, cells)
        else:
            column = _typed(name, cells, may_name=place == 0 and is_numbered and len(names) > 1)
        is_meta = column[0].is_string or like is not None and column[0] in like.metas
        (metas if is_meta else classes if name in class_names else features).append(column)
    if index and not (is_numbered and any(meta.is_string for meta, _ in metas)):
        metas.insert(0, _index(data.index, names))
    own, *others = ([variable for variable, _ in part] for part in (features, classes, metas))
    arrays = (
        np.empty((len(data), 0)),
        _matrix(classes, len(data)),
        _matrix(metas, len(data), object),
    )
    # `from_numpy` would turn infinite features into gaps.
    table = with_features(
        Table.from_numpy(Domain([], *others), *arrays), own, _matrix(features, len(data))
    )
    table.attributes = deepcopy(data.attrs)
    return table


def column_names(frame: pd.DataFrame) -> list[str]:
    names = [_label_text(label) or f"Unnamed: {at}" for at, label in enumerate(frame.columns)]
    if twins := [name for name, count in Counter(names).items() if count > 1]:
        raise Refusal(f"Several columns are named {listing(twins)}. Rename them.")
    return names


def cell_text(cell: Any) -> str:
    """One text for 3 and 3.0, since a gap turns a column's whole numbers into floats."""
    is_float = isinstance(cell, float | np.floating)
    return str(int(cell)) if is_float and cell.is_integer() else str(cell)


def _label_text(label: Hashable) -> str:
    return " ".join(map(str, label)).strip() if isinstance(label, tuple) else str(label)


def _holds_numbers(cells: pd.Series) -> bool:
    if types.is_object_dtype(cells):
        return types.infer_dtype(cells.dropna()) in _NUMBERS
    return types.is_numeric_dtype(cells) and not types.is_bool_dtype(cells)


def _holds_times(cells: pd.Series) -> bool:
    if types.is_object_dtype(cells):
        return types.infer_dtype(cells.dropna()) in ("date", "datetime")
    return cells.dtype.kind == "M"


def _holds_text(cells: pd.Series) -> bool:
    if isinstance(cells.dtype, pd.CategoricalDtype) or cells.dtype.kind in "bm":
        return False
    return not (_holds_numbers(cells) or _holds_times(cells) or _holds_truths(cells))


def _holds_truths(cells: pd.Series) -> bool:
    if types.is_object_dtype(cells):
        return types.infer_dtype(cells.dropna()) == "boolean"
    return cells.dtype.kind == "b"


def _typed(name: str, cells: pd.Series, may_name: bool = False) -> Column:
    if _holds_times(cells):
        return _times(name, cells)
    if _holds_numbers(cells) or cells.dtype.kind == "m":
        decimals = 0 if cells.dtype.kind in "iu" else None
        return ContinuousVariable(name, decimals), _numbers(name, cells)
    codes, texts, originals = _coded(cells)
    if _holds_text(cells) and answer_words(texts) is None:
        n_known = int((codes >= 0).sum())
        if len(texts) > max(_FEW_TEXTS, n_known / 2) or may_name and len(texts) == len(cells) > 1:
            variable, values = _text(name, cells)
            variable.attributes[FREE_TEXT] = True
            return variable, values
    return _categories(name, codes, texts, originals)


def _class(name: str, cells: pd.Series) -> Column:
    if _holds_numbers(cells):
        distinct = np.unique(_numbers(name, cells.dropna()))
        if len(distinct) > _MOST_NUMBERED_CLASSES or (distinct != distinct.round()).any():
            return _typed(name, cells)
    return _categories(name, *_coded(cells))


def _like(variable: Variable, cells: pd.Series) -> Column:
    """The variable itself where it can hold the cells, and else a raw one of its name."""
    name = variable.name
    if variable.is_string:
        return variable, _text(name, cells)[1]
    if variable.is_time and cells.notna().any() and not _holds_numbers(cells):
        return variable, _times(name, cells)[1]
    if variable.is_continuous:
        return variable, _numbers(name, cells)
    codes, texts, originals = _coded(cells)
    if _holds_truths(cells) and set(variable.values) <= {"0", "1"}:
        texts = ["0", "1"]
    places = {value: code for code, value in enumerate(variable.values)}
    if isinstance(variable.compute_value, Respelled) or not places.keys() >= set(texts):
        return _categories(name, codes, texts, originals)
    return variable, np.array([*(places[text] for text in texts), np.nan])[codes]


def _numbers(name: str, cells: pd.Series) -> Any:
    if types.is_complex_dtype(cells):
        raise Refusal(f"Complex data not supported: column {excerpt(name)} holds complex numbers.")
    if isinstance(cells.dtype, pd.SparseDtype) and cells.dtype.fill_value == 0:
        return cells.array.astype(pd.SparseDtype(float, 0.0))
    if cells.dtype.kind == "m":
        cells = cells / SECOND
    elif not types.is_numeric_dtype(cells):
        cells = cells.astype(object).where(cells.notna(), np.nan)
        for cell in cells:
            if not (isinstance(cell, Real | np.bool_) or is_number(str(cell))):
                raise Refusal(
                    f"Column {excerpt(name)} was numeric in training, but holds "
                    f"{excerpt(str(cell))}. Empty or correct that cell."
                )
    return cells.to_numpy(float, na_value=np.nan)


def _times(name: str, cells: pd.Series) -> Column:
    try:
        moments = pd.to_datetime(cells, utc=True).dt.tz_localize(None)
    except (TypeError, ValueError) as error:
        raise Refusal(f"Column {excerpt(name)} cannot be read as dates: {error}") from error
    seconds = _numbers(name, moments - EPOCH)
    have_time = bool(np.nansum(seconds % 86_400))
    return TimeVariable(name, have_date=1, have_time=int(have_time)), seconds


def _coded(cells: pd.Series) -> tuple[np.ndarray, list[str], list[Any]]:
    """For each cell a code, or -1 for a gap; and for each code its text and its cell."""
    if _holds_truths(cells):
        codes = np.where(cells.notna(), cells.to_numpy(object, na_value=False).astype(int), -1)
        return codes, ["False", "True"], [False, True]
    if isinstance(cells.dtype, pd.CategoricalDtype):
        codes, distinct = cells.cat.codes.to_numpy(), list(cells.cat.categories)
        order: Sequence[int] = range(len(distinct))
    else:
        try:
            codes, found = pd.factorize(cells)
        except TypeError:  # lists and dictionaries go by their texts
            codes, found = pd.factorize(cells.map(str, na_action="ignore"))
        distinct = list(found)
        keys = distinct if _holds_numbers(cells) else list(map(cell_text, distinct))
        order = sorted(range(len(keys)), key=keys.__getitem__)
    texts, first = list(map(cell_text, distinct)), {}  # type: ignore[var-annotated]
    for code in order:
        first.setdefault(texts[code], distinct[code])
    places = {text: place for place, text in enumerate(first)}
    renumbered = np.array([*(places[text] for text in texts), -1])
    return renumbered[codes], list(first), list(first.values())


def _categories(name: str, codes: np.ndarray, texts: list[str], originals: list[Any]) -> Column:
    variable = DiscreteVariable(name, texts)
    if not all(isinstance(cell, str) for cell in originals):
        variable.attributes[CELLS] = dict(zip(texts, originals, strict=True))
    return variable, np.where(codes < 0, np.nan, codes)


def _text(name: str, cells: pd.Series) -> Column:
    texts = np.array([cell_text(cell) for cell in cells], object)
    texts[cells.isna().to_numpy(bool)] = ""
    return StringVariable(name), texts


def _index(labels: pd.Index, taken: list[str]) -> Column:
    variable = StringVariable(*unique_names(["Object"], taken))
    variable.attributes[INDEX] = True
    return variable, np.array([_label_text(label) for label in labels], object)


def _matrix(columns: list[Column], n_rows: int, dtype: type = float) -> Any:
    arrays: list[Any] = [values for _, values in columns]
    if dtype is float and arrays and all(isinstance(a, pd.arrays.SparseArray) for a in arrays):
        return sp.csr_matrix(pd.DataFrame(dict(enumerate(arrays))).sparse.to_coo())
    matrix: np.ndarray = np.empty((n_rows, len(arrays)), dtype, order="F")
    for place, values in enumerate(arrays):
        matrix[:, place] = values
    return matrix
