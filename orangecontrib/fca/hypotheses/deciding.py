"""The column that says why a row got its class."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from Orange.data import DiscreteVariable, Domain, Table, Variable
from Orange.data.util import get_unique_names

from ..tables.derived import SharedColumn, SharedTransform


class DecidingRule(SharedTransform):
    """The index of each row's rule. Through it, Apply Domain brings the column to new rows."""

    def __init__(
        self, features: Sequence[Variable], decide: Callable[[Any], np.ndarray], model_text: str
    ) -> None:
        super().__init__(features, model_text)
        self.decide = decide

    def compute(self, features: Any) -> np.ndarray:
        return self.decide(features)[:, None]


def with_rule_column(data: Table, transform: DecidingRule, names: Sequence[str]) -> Table:
    transform.checked_features_of(data)
    domain = data.domain
    column = DiscreteVariable(get_unique_names(domain, "Rule"), names, SharedColumn(transform, 0))
    return data.transform(Domain(domain.attributes, domain.class_vars, [*domain.metas, column]))
