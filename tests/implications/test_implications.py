import numpy as np
import pytest
from Orange.data import Table

from orangecontrib.fca import Implications, Scaling
from orangecontrib.fca.core.implications import basis
from orangecontrib.fca.implications import rules as implications


def test_rules_agree_with_their_rows():
    zoo = Table("zoo")
    rules, scaled = Implications(zoo, basis="both", min_confidence=0.8), Scaling()(zoo)

    def having(names):
        return np.all([np.ones(len(zoo)), *map(scaled.get_column, names)], axis=0)

    for rule, row in enumerate(rules.to_table()):
        premise, conclusion = having(rules.premise(rule)), having(rules.conclusion(rule))
        assert rules.matching(rule).tolist() == np.flatnonzero(premise & conclusion).tolist()
        exceptions = np.flatnonzero(premise & ~conclusion)
        assert rules.counterexamples(rule).tolist() == exceptions.tolist()
        assert row["Support"] == (premise & conclusion).sum()
        assert row["Counterexamples"] == len(exceptions)
        assert row["Confidence"] == (conclusion[premise].mean() if premise.any() else 1)
        assert (row["Conclusion"] == "⊥") == (not premise.any())
    assert 0.8 <= rules.confidences.min() < 1
    assert rules.where(premise="milk", conclusion="hair").tolist() == [
        rule
        for rule in range(len(rules))
        if "milk" in rules.premise(rule) and "hair" in rules.conclusion(rule)
    ]


@pytest.mark.parametrize("limit", [(implications, "QUICK_CONCEPTS", 300), (basis, "MAX_RULES", 50)])
def test_support_is_raised_until_the_basis_fits(limit, monkeypatch):
    zoo = Table("zoo")
    whole = Implications(zoo)
    monkeypatch.setattr(*limit)
    rules = Implications(zoo, raise_support=True)
    assert 0 < len(rules) == np.sum(whole.supports >= rules.min_support) < len(whole)
