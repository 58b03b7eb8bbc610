"""Hide cells of a table, complete them, and score the concepts that come back."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import scipy.sparse as sp
from Orange.data import ContinuousVariable, DiscreteVariable, Table
from Orange.preprocess import Impute, PreprocessorList

from ..core.comparison.pairing import compare_concepts, refusal_for_all
from ..core.concepts.finding import MAX_CONCEPTS, check_support, find_concepts
from ..core.limits import LimitError, Refusal, TooManyConcepts
from ..core.progress import Callback, stage
from ..scaling.fitted import MAX_DENSE_CELLS
from ..scaling.settings import Scaling, fit_scaling
from ..tables.columns import Kind, column_kinds, true_codes
from ..tables.derived import with_features
from ..tables.results import unique_names
from .matching import match_tables
from .scores import Score, Similarities, equality_scores, named_scores, score_table, similarities_of

BASELINE = "Mode or mean"
Imputer = Callable[[Table], Table]


@dataclass(frozen=True)
class Trial:
    """One imputer's scores on one draw of hidden cells."""

    imputer: str
    rate: float
    repeat: int
    concepts: Score
    extents: Score
    intents: Score
    similarity: Similarities | None


@dataclass(frozen=True)
class Experiment:
    """What `hide_and_complete` returns. The first of `imputers` is "Mode or mean"."""

    imputers: tuple[str, ...]
    rates: tuple[float, ...]
    trials: tuple[Trial, ...]  # by imputer, then rate, then repeat
    reference_gaps: int

    def scores(self, compared: str = "intents", measure: str = "f1") -> np.ndarray:
        """An array of imputers by rates by repeats.

        compared
            "concepts", "extents", "intents", "extent similarity" or "intent similarity".
        measure
            "precision", "recall" or "f1".
        """
        named = [named_scores(trial, trial.similarity) for trial in self.trials]
        if compared not in named[0]:
            raise Refusal(f"The experiment scored {', '.join(named[0])}; not {compared!r}.")
        values = [getattr(scores[compared], measure) for scores in named]
        return np.reshape(values, (len(self.imputers), len(self.rates), -1))

    def to_table(self) -> Table:
        """A row for each score of each trial."""
        keys = [
            DiscreteVariable("Imputer", self.imputers),
            ContinuousVariable("Hidden (%)"),
            ContinuousVariable("Repeat", 0),
        ]
        rows = [
            ((self.imputers.index(trial.imputer), 100 * trial.rate, trial.repeat + 1), *named)
            for trial in self.trials
            for named in named_scores(trial, trial.similarity).items()
        ]
        return score_table(rows, keys)


def hide_cells(data: Table, rate: float, *, seed: int = 0) -> Table:
    """A copy of `data` with a share `rate` of its known feature cells made missing.

    With one seed, a higher rate hides the same cells and more. An empty cell of a cross table is
    a known "no", so such columns come back with the values 0 and 1.
    """
    _check_rate(rate)
    data = _spelled_out(data)
    features = np.array(data.X, float, order="C")
    known = np.random.default_rng(seed).permutation(np.flatnonzero(~np.isnan(features)))
    features.flat[known[: round(rate * len(known))]] = np.nan
    return with_features(data, data.domain.attributes, features)


def hide_and_complete(
    data: Table,
    imputers: Mapping[str, Imputer] | Iterable[Imputer] = (),
    scaling: Scaling | None = None,
    *,
    rates: Iterable[float] = (0.1, 0.2, 0.3),
    repeats: int = 3,
    seed: int = 0,
    min_support: int = 0,
    similarity: bool = False,
    max_concepts: int = MAX_CONCEPTS,
    callback: Callback | None = None,
) -> Experiment:
    """Hide cells of `data`, let each imputer complete them, and score the concepts.

    imputers
        Preprocessors, or functions from table to table; by name if in a mapping. Mode or mean
        imputation always runs too.
    rates, repeats, seed
        Repeat `r` gives every imputer `hide_cells(data, rate, seed=seed + r)`.
    similarity
        Also compute `ConceptScores.similarity`.

    Cells that `data` itself lacks have no truth to compare with, so they stay missing throughout.

    >>> hide_and_complete(Table("zoo"), repeats=2).scores("intents", "f1").shape
    (1, 3, 2)
    """
    rates = tuple(sorted(set(map(float, rates))))
    if not rates or repeats < 1:
        raise Refusal("The experiment needs at least one rate and one repeat.")
    for rate in rates:
        _check_rate(rate)
    check_reference(data, min_support)
    data, named = _spelled_out(data), _named(imputers)
    fitted = fit_scaling(scaling, data, stage(callback, 0, 0))
    truth, was_missing = fitted.context(data), np.isnan(data.X)

    def completed(name: str, rate: float, repeat: int, report: Callback) -> np.ndarray:
        features = _complete(name, named[name], hide_cells(data, rate, seed=seed + repeat), report)
        return np.where(was_missing, np.nan, features)

    # The highest rate tends to give the most concepts, so it goes first: refusals come early.
    plan = list(product(reversed(rates), range(repeats), named))
    trials, report = {}, stage(callback, 0, 0)
    try:
        reference = find_concepts(truth, min_support, max_concepts=max_concepts, callback=report)
        for step, (rate, repeat, name) in enumerate(plan):
            report = stage(callback, step / len(plan), (step + 1) / len(plan))
            estimate = fitted.context_of_features(
                completed(name, rate, repeat, stage(report, 0, 0.4))
            )
            found = find_concepts(
                estimate, min_support, max_concepts=max_concepts, callback=stage(report, 0.4, 0.6)
            )
            comparison = compare_concepts(reference, found, stage(report, 0.6, 0.7))
            near = similarities_of(comparison, seed, stage(report, 0.7, 1)) if similarity else None
            concepts, extents, intents = equality_scores(comparison)
            trials[name, rate, repeat] = Trial(name, rate, repeat, concepts, extents, intents, near)
    except TooManyConcepts as refusal:
        report = stage(report, 1, 1)
        baselines = (
            fitted.context_of_features(completed(BASELINE, rates[-1], repeat, report))
            for repeat in range(repeats)
        )
        raise refusal_for_all(refusal, baselines, report) from None
    in_order = tuple(trials[key] for key in product(named, rates, range(repeats)))
    return Experiment(tuple(named), rates, in_order, fitted.count_gaps(data))


def check_reference(data: Table, min_support: int) -> None:
    """Refuse a table on which every score would be an empty 1, or 0/0."""
    check_support(min_support)
    if not len(data) or not data.domain.attributes:
        raise Refusal(f"The reference table has no {'features' if len(data) else 'rows'}.")
    if min_support > len(data):
        raise Refusal(
            f"No concept has a support of {min_support:,}: there are only {len(data):,} rows."
        )


def _check_rate(rate: float) -> None:
    if not 0 <= rate < 1:
        raise Refusal(f"A rate is a share of the cells, from 0 to below 1, not {rate}.")


def _spelled_out(data: Table) -> Table:
    """`data`, dense, and with 0 for the empty cells of mark columns: a gap must differ from no."""
    marks = [index for index, kind in enumerate(column_kinds(data)) if kind is Kind.MARK]
    if not marks and not sp.issparse(data.X):
        return data
    if data.X.shape[0] * data.X.shape[1] > MAX_DENSE_CELLS:
        raise LimitError(
            f"Cells are hidden in tables of at most {MAX_DENSE_CELLS:,} cells. Sample the rows."
        )
    features = data.X.toarray().astype(float) if sp.issparse(data.X) else data.X.astype(float)
    variables = [v.copy() if v.sparse else v for v in data.domain.attributes]
    for variable in variables:
        variable.sparse = False
    for index in marks:
        crosses = true_codes(variables[index]) if variables[index].is_discrete else []
        features[:, index] = np.isin(features[:, index], crosses)
        variables[index] = DiscreteVariable(variables[index].name, ("0", "1"))
    return with_features(data, variables, features)


def _named(imputers: Mapping[str, Imputer] | Iterable[Imputer]) -> dict[str, Imputer]:
    if callable(imputers):
        imputers = [imputers]
    if isinstance(imputers, Mapping):
        names, given = list(imputers), list(imputers.values())
    else:
        given = list(imputers)
        names = [_imputer_name(imputer) for imputer in given]
    if any(isinstance(imputer, Scaling) for imputer in given):
        raise Refusal("A Scaling is not an imputer. Give it as the scaling.")
    names = [BASELINE, *unique_names(names, [BASELINE])]
    return dict(zip(names, [_mode_or_mean, *given], strict=True))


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


def _complete(name: str, imputer: Imputer, hidden: Table, callback: Callback) -> np.ndarray:
    try:
        features = match_tables(hidden, _apply([imputer], hidden.copy(), callback)).features
    except LimitError:
        raise
    except Refusal as error:
        raise Refusal(f"{name} did not complete the table. {error}") from error
    features = features.toarray() if sp.issparse(features) else features
    changed = ~np.isnan(hidden.X) & ~np.isclose(features, hidden.X)
    if changed.any():
        column = hidden.domain.attributes[int(changed.any(axis=0).argmax())]
        raise Refusal(
            f"{name} changed known cells of '{column.name}'. Give a preprocessor that only imputes."
        )
    return np.where(np.isnan(hidden.X), features, hidden.X)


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
