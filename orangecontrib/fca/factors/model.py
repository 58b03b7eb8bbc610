"""Fitted factors: their variables, the maps to and from them, and their description."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from Orange.data import Domain, Table, Variable

from ..core import bitset
from ..core.context import Context, as_context
from ..core.factorization.search import Factorization
from ..core.limits import Refusal
from ..scaling.fitted import FittedScaling, table_matrix
from ..scaling.packed import class_extents, describe_sets
from ..tables.derived import SharedTransform, boolean_variables, with_features
from ..tables.results import class_columns, result_table, unique_names
from ..tables.text import joined

NAME_LENGTH = 48  # of the attributes in a factor's name: about what a tree's node can show


class FactorMap(SharedTransform):
    """The map g from raw rows. It holds no extents, so saved models stay small."""

    def __init__(self, scaling: FittedScaling, intents: np.ndarray) -> None:
        super().__init__(scaling.source.attributes, scaling.digest, intents)
        self.scaling = scaling
        self.intents = intents

    def context_of_features(self, features: Any) -> Context:
        scaled = self.scaling.context_of_features(features)
        return Context(scaled.extents_of(self.intents), scaled.n_objects)

    def compute(self, features: Any) -> np.ndarray:
        return self.context_of_features(features).to_array()


class FactorModel:
    """The factors of a table. Call it on any table with the same columns to get their values."""

    def __init__(
        self, domain: Domain, scaling: FittedScaling, factors: Factorization, reads_class: bool
    ) -> None:
        self._domain = domain
        self._scaling = scaling
        self._factors = factors
        self._reads_class = reads_class

    def __len__(self) -> int:
        return len(self._factors)

    @property
    def object_factors(self) -> np.ndarray:
        """A: training rows by factors."""
        return self._factors.object_factors

    @property
    def factor_attributes(self) -> np.ndarray:
        """B: factors by attributes."""
        return self._factors.factor_attributes

    @property
    def attribute_names(self) -> list[str]:
        return list(self._scaling.attribute_names)

    @property
    def intents(self) -> list[list[str]]:
        """The names of each factor's attributes."""
        return describe_sets(self._factors._intents, self._scaling.attribute_names)

    @property
    def coverage(self) -> float:
        """The share of the training ones that the factors cover."""
        return self._factors.coverage

    @property
    def lower_bound(self) -> int | None:
        """No exact cover has fewer factors. Known only for `algorithm="fewest"`."""
        return self._factors.lower_bound

    @property
    def n_ones(self) -> int:
        """The number of ones in the scaled training table."""
        return self._factors.n_ones

    @property
    def cumulative_coverage(self) -> np.ndarray:
        """The share of the training ones that is covered after each factor."""
        return np.cumsum(self._factors.new_coverage) / max(self.n_ones, 1)

    @property
    def reads_class(self) -> bool:
        """Whether the class had a say. If so, do not cross-validate the training rows' factors."""
        return self._reads_class

    def count_gaps(self, data: Table) -> int:
        """The number of missing cells, which have none of their column's attributes."""
        return self._scaling.count_gaps(data)

    def __call__(self, data: Table) -> Table:
        """The map g: the table of factors, with the classes and metas of `data`."""
        factors = self._map.context_of_features(self._map.checked_features_of(data))
        return with_features(data, self._variables, table_matrix(factors, self._scaling.sparse))

    def inverse_transform(self, factors: Table) -> Table:
        """The map h: from a table of these factors to the table of Boolean attributes."""
        if not all(variable in factors.domain for variable in self._variables):
            raise Refusal("The table lacks some of this model's factors.")
        values = factors.transform(Domain(self._variables)).X
        attributes = as_context(self._factors.inverse_transform(values))
        matrix = table_matrix(attributes, self._scaling.sparse)
        return with_features(factors, self._scaling.variables, matrix)

    def describe(self, data: Table) -> Table:
        """A row for each factor: its intent, its scores in training, and its rows in `data`."""
        extents = self._map.context_of_features(self._map.features_of(data))
        factors, intents = self._factors, self.intents
        columns = [
            ("Rows", extents.supports, 0),
            ("Attributes", bitset.sizes(factors._intents), 0),
            ("New coverage", factors.new_coverage, 0),
            ("Cumulative coverage", self.cumulative_coverage, 3),
            ("Decision ability", factors.decision_ability, 3),
            *class_columns(data, bitset.overlaps(extents.columns, class_extents(data))),
        ]
        labels = [f"F{number}" for number in range(1, len(self) + 1)]
        texts = {"Factor": labels, "Intent": [", ".join(intent) for intent in intents]}
        table = result_table("Factors", columns, texts)
        table.attributes["intents"] = dict(zip(labels, intents, strict=True))
        return table

    def cut(self, coverage: float = 1.0, max_factors: int | None = None) -> "FactorModel":
        """The first factors, as the search would have found them with these options."""
        factors = self._factors.cut(coverage, max_factors)
        return FactorModel(self._domain, self._scaling, factors, self._reads_class)

    def rows_of(self, factors: Sequence[int]) -> np.ndarray:
        """The training rows that have any of the factors."""
        union = np.bitwise_or.reduce(self._factors._extents[list(factors)])
        return np.flatnonzero(bitset.unpack(union, self._factors._shape[0]))

    def _row_groups(self) -> np.ndarray:
        """A number for each training row, shared by the rows that have the same factors."""
        rows = bitset.transpose(self._factors._extents, self._factors._shape[0])
        keys = rows.view(f"V{8 * rows.shape[1]}").ravel()
        return np.unique(keys, return_inverse=True)[1]

    @cached_property
    def _map(self) -> FactorMap:
        return FactorMap(self._scaling, self._factors._intents)

    @cached_property
    def _variables(self) -> list[Variable]:
        intents = self.intents
        names = [f"F{number}: {_abridged(intent)}" for number, intent in enumerate(intents, 1)]
        taken = [variable.name for variable in (*self._domain.variables, *self._domain.metas)]
        variables = boolean_variables(self._map, unique_names(names, taken), self._scaling.sparse)
        for variable, intent in zip(variables, intents, strict=True):
            variable.attributes["intent"] = ", ".join(intent)
        return variables


def _abridged(intent: Sequence[str]) -> str:
    lengths = np.cumsum([len(name) + 2 for name in intent])
    shown = max(int(np.searchsorted(lengths, NAME_LENGTH + 2, "right")), 1)
    # Tree Viewer reads a name as HTML and would swallow what follows "<", so use its look-alike.
    return joined(intent, shown).replace("<", "\N{MODIFIER LETTER LEFT ARROWHEAD}")
