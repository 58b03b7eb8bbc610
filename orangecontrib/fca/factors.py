"""Boolean factors as features.

J. Outrata, "Preprocessing input data for machine learning by FCA", CLA 2010.
"""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from Orange.data import Table
from Orange.preprocess import Preprocess
from Orange.util import Reprable

from ._derived import with_features
from ._factor_model import FactorModel
from .core.factorization import check_options, factorize
from .core.progress import Callback, stage
from .scaling import Scaling, fit_scaling

__all__ = ["BooleanFactors", "FactorExtend", "FactorModel", "FactorReplace"]

SUGGESTED_COUNT = 50  # of factors to extend by; chosen by benchmarks/defaults.py


class BooleanFactors(Reprable):
    """Settings for finding factors. Calling them on a table returns a `FactorModel`.

    algorithm
        "grecond" grows one good concept a round; "grecon" takes the best of all concepts;
        "fewest" looks for the smallest exact cover.
    cover_weight
        The paper's w. At 1 a concept scores for the ones that it covers; at 0, for how well it
        tells the classes apart. Below 1 it needs a categorical class.
    coverage, max_factors
        Stop at this share of the ones, or at this many factors, whichever comes first.
    scaling
        How the features become Boolean attributes; by default, `Scaling()`.

    >>> model = BooleanFactors(max_factors=5)(Table("zoo"))
    >>> model.object_factors.shape, model.factor_attributes.shape
    ((101, 5), (5, 21))
    """

    def __init__(
        self,
        algorithm: str = "grecond",
        cover_weight: float = 1.0,
        coverage: float = 1.0,
        max_factors: int | None = None,
        scaling: Scaling | None = None,
    ) -> None:
        check_options(algorithm, cover_weight, coverage, max_factors)
        self.algorithm = algorithm
        self.cover_weight = cover_weight
        self.coverage = coverage
        self.max_factors = max_factors
        self.scaling = scaling

    def __call__(self, data: Table, callback: Callback | None = None) -> FactorModel:
        scaling = fit_scaling(self.scaling, data, stage(callback, 0, 0.05))
        factorization = factorize(
            scaling.context(data, stage(callback, 0.05, 0.1)),
            self.algorithm,
            classes=_classes(data),
            cover_weight=self.cover_weight,
            coverage=self.coverage,
            max_factors=self.max_factors,
            callback=stage(callback, 0.1, 1),
        )
        reads_class = self.cover_weight < 1 or scaling.reads_class
        return FactorModel(data.domain, scaling, factorization, reads_class)


class ClassGuidedFactors(BooleanFactors):
    """Cover weight 0 where a table has a categorical class, and 1 elsewhere: a widget's default."""

    def __init__(self, max_factors: int | None) -> None:
        super().__init__(cover_weight=0, max_factors=max_factors)

    def __call__(self, data: Table, callback: Callback | None = None) -> FactorModel:
        classes = _classes(data)
        weight = 1 if classes is None or np.isnan(classes).all() else 0
        return BooleanFactors(cover_weight=weight, max_factors=self.max_factors)(data, callback)


@dataclass(frozen=True)
class Preprocessed:
    """A preprocessor's table, and how it came about."""

    table: Table
    model: FactorModel
    n_relabelled: int = 0


class _FactorPreprocess(Preprocess):
    def __init__(self, factorizer: BooleanFactors | None = None) -> None:
        if factorizer is not None and not isinstance(factorizer, BooleanFactors):
            raise TypeError("factorizer must be unfitted BooleanFactors, so that folds refit it.")
        self.factorizer = factorizer

    def __call__(self, data: Table) -> Table:
        return self._preprocess(data).table

    def _preprocess(self, data: Table, callback: Callback | None = None) -> Preprocessed:
        return self._apply((self.factorizer or BooleanFactors())(data, callback), data)

    def _apply(self, model: FactorModel, data: Table) -> Preprocessed:
        raise NotImplementedError


class FactorExtend(_FactorPreprocess):
    """Add factors to the features. They are found anew in each table that this is called with."""

    def _apply(self, model: FactorModel, data: Table) -> Preprocessed:
        factors = model(data)
        if sp.issparse(data.X) or sp.issparse(factors.X):
            matrix = sp.hstack([sp.csr_matrix(data.X), sp.csr_matrix(factors.X)], format="csr")
        else:
            matrix = np.hstack([data.X, factors.X])
        features = data.domain.attributes + factors.domain.attributes
        return Preprocessed(with_features(data, features, matrix), model)


class FactorReplace(_FactorPreprocess):
    """Keep only factors as features. They are found anew in each table that this is called with.

    With `relabel`, rows that have the same factors all get their majority class. That touches
    only the table given here: rows that a model converts later keep their labels.
    """

    def __init__(self, factorizer: BooleanFactors | None = None, relabel: bool = True) -> None:
        super().__init__(factorizer)
        self.relabel = relabel

    def _apply(self, model: FactorModel, data: Table) -> Preprocessed:
        table, classes = model(data), _classes(data)
        if not self.relabel or classes is None:
            return Preprocessed(table, model)
        known = np.flatnonzero(~np.isnan(classes))
        weights = data.W[known] if data.has_weights() else np.ones(len(known))
        relabelled = classes.copy()
        if len(known):
            groups = model._row_groups()[known]
            relabelled[known] = _majority(groups, classes[known].astype(int), weights)
        with table.unlocked_reference():
            table.Y = relabelled
        return Preprocessed(table, model, int(np.sum(relabelled[known] != classes[known])))


def _classes(data: Table) -> np.ndarray | None:
    return data.get_column(data.domain.class_var) if data.domain.has_discrete_class else None


def _majority(groups: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The heaviest label in each row's group. A tie goes to the one that is heavier overall."""
    pairs, pair_of_row = np.unique(np.stack([groups, labels]), axis=1, return_inverse=True)
    in_group = np.bincount(pair_of_row.ravel(), weights)
    overall = np.bincount(labels, weights)[pairs[1]]
    ranked = pairs[:, np.lexsort((-overall, -in_group, pairs[0]))]
    voters, first = np.unique(ranked[0], return_index=True)
    return ranked[1, first][np.searchsorted(voters, groups)]
