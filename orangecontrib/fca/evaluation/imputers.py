"""The imputers of an experiment: their names, their runs, and their errors on the hidden cells."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
import scipy.sparse as sp
from Orange.data import Table
from Orange.preprocess import Impute, PreprocessorList

from ..core.limits import Refusal
from ..core.progress import Callback, stage
from ..scaling.settings import Scaling
from ..tables.columns import Kind, column_kinds
from ..tables.derived import with_features
from ..tables.results import unique_names
from .foreign import for_tables
from .matching import match_tables

BASELINE = "Mode or mean"
Imputer = Callable[[Table], Table]


class ImputerFailed(Refusal):
    """The imputer raised an error."""


class NoImputer(ImputerFailed):
    """It did something else than fill gaps."""


def named_imputers(
    imputers: Mapping[str, Imputer] | Iterable[Imputer],
    source: tuple[pd.DataFrame, Table] | None = None,
) -> dict[str, Imputer]:
    """The baseline comes first. `source` is the DataFrame that was given, if any, and its table."""
    if callable(imputers) or hasattr(imputers, "fit_transform"):
        imputers = [imputers]  # type: ignore[list-item]
    if isinstance(imputers, Mapping):
        names, given = list(imputers), list(imputers.values())
    else:
        given = list(imputers)
        names = [_imputer_name(imputer) for imputer in given]
    if any(isinstance(imputer, Scaling) for imputer in given):
        raise Refusal("A Scaling is not an imputer. Give it as the scaling.")
    names = [BASELINE, *unique_names(names, [BASELINE])]
    given = [for_tables(imputer, source) for imputer in given]
    return dict(zip(names, [_mode_or_mean, *given], strict=True))


def complete(name: str, imputer: Imputer, hidden: Table, callback: Callback) -> np.ndarray:
    """The features, filled. Whatever the callback raises passes through."""
    cancelled = []

    def report(fraction: float) -> None:
        cancelled.append(True)
        callback(fraction)
        cancelled.pop()

    try:
        completed = _apply([imputer], hidden.copy(), report)
    except Exception as error:
        if cancelled:
            raise
        cause = error if isinstance(error, Refusal) else f"{type(error).__name__}: {error}"
        raise ImputerFailed(f"{name} failed. {cause}") from error
    if not isinstance(completed, Table):
        raise NoImputer(f"{name} did not return a table.")
    try:
        features = match_tables(hidden, completed).features
    except Refusal as error:
        raise NoImputer(f"{name} did not complete the table. {error}") from error
    features = features.toarray() if sp.issparse(features) else features
    changed = ~np.isnan(hidden.X) & ~np.isclose(features, hidden.X)
    if changed.any():
        column = hidden.domain.attributes[int(changed.any(axis=0).argmax())]
        raise NoImputer(
            f"{name} changed known cells of '{column.name}'. Give a preprocessor that only imputes."
        )
    return np.where(np.isnan(hidden.X), features, hidden.X)


class CellJudge:
    """Scores estimates of a dense table's hidden cells."""

    def __init__(self, data: Table) -> None:
        self._truth, self._is_known = data.X, np.isfinite(data.X)
        self._is_numeric = np.array([kind is Kind.NUMERIC for kind in column_kinds(data)], bool)
        self._is_rounded = ~self._is_numeric & [v.is_continuous for v in data.domain.attributes]
        sizes = np.abs(data.X, where=self._is_known, out=np.zeros(data.X.shape)).max(0)
        self._sizes = np.where(sizes > 0, sizes, 1)  # or squares might overflow
        known = np.ma.array(np.where(self._is_known, data.X, 0) / self._sizes, mask=~self._is_known)
        self._means, self._deviations = known.mean(0).filled(0), known.std(0).filled(0)

    def __call__(self, found: np.ndarray, hidden: np.ndarray) -> tuple[float | None, float | None]:
        """The share of right categories, and the mean absolute error in standard deviations.

        A category that stays missing is wrong, and a number counts as its column's mean.
        """
        hidden = hidden & self._is_known
        answers = np.where(self._is_rounded, found.round().clip(0, 1), found)
        right = (answers == self._truth)[hidden & ~self._is_numeric]
        cells = np.nonzero(hidden & self._is_numeric & (self._deviations > 0))
        sizes, columns = self._sizes[cells[1]], cells[1]
        numbers = np.where(np.isnan(found[cells]), self._means[columns], found[cells] / sizes)
        errors = np.abs(numbers - self._truth[cells] / sizes) / self._deviations[columns]
        accuracy, error = (float(own.mean()) if len(own) else None for own in (right, errors))
        return accuracy, error


def _imputer_name(imputer: Imputer) -> str:
    if isinstance(imputer, PreprocessorList):
        return " + ".join(map(_imputer_name, imputer.preprocessors)) or "No imputation"
    if isinstance(imputer, Impute):
        return f"Impute ({type(imputer.method).__name__})"
    return getattr(imputer, "__name__", type(imputer).__name__)


def _mode_or_mean(data: Table) -> Table:
    """Unlike Orange's Impute, give a numeric column of zeros and ones its mode: a fair baseline."""
    features = data.X.copy()
    for column, kind in zip(features.T, column_kinds(data), strict=True):
        known = column[np.isfinite(column)]
        if len(known):
            fill = known.mean() if kind is Kind.NUMERIC else np.bincount(known.astype(int)).argmax()
            column[np.isnan(column)] = fill
    return with_features(data, data.domain.attributes, features)


def _apply(steps: Sequence[Imputer], data: Table, callback: Callback) -> Table:
    """Run a chain of preprocessors; those that take a callback can be cancelled meanwhile."""
    for index, step in enumerate(steps):
        report = stage(callback, index / len(steps), (index + 1) / len(steps))
        if isinstance(step, PreprocessorList):
            data = _apply(list(step.preprocessors), data, report)
        elif "callback" in inspect.signature(step).parameters:
            data = step(data, callback=report)  # type: ignore[call-arg]
        else:
            data = step(data)
        report(1)
    return data
