"""The implications and partial rules between the attributes of a table."""

from collections.abc import Iterable
from functools import partial

import numpy as np
from Orange.data import Table

from ..core import bitset
from ..core.concepts.finding import MAX_CONCEPTS, check_support
from ..core.concepts.selection import count_concepts, most_frequent
from ..core.implications.basis import Basis, TooManyRules, canonical_basis
from ..core.implications.luxenburger import check_confidence, luxenburger_basis
from ..core.limits import Refusal, TooManyConcepts
from ..core.progress import Callback, stage
from ..scaling.packed import describe_sets
from ..scaling.settings import Scaling, fit_scaling
from ..tables.results import result_table

BASES = ("canonical", "luxenburger", "both")
QUICK_CONCEPTS = 500_000  # `raise_support` keeps the basis whole up to here
IMPOSSIBLE = "⊥"  # the conclusion of a premise that no row has: every attribute follows
_CHUNK = 256  # rules whose rows are held at once


class Implications:
    """A basis of the rules that hold in a scaled table, numbered from the most supported.

    min_support
        Mine only rules that at least this many rows match. At 0, the canonical basis is complete.
    basis
        "canonical" for the implications without exception (Duquenne-Guigues), "luxenburger" for
        the partial rules with at least `min_confidence`, or "both".
    max_premise
        Mine only rules with at most this many attributes in the premise.
    raise_support
        If there are too many concepts or rules, raise the minimum support instead of refusing.

    Attributes: `attribute_names`, `supports`, `confidences`, and the `min_support` that was used.
    Row weights are not used.

    >>> rules = Implications(Table("zoo"), min_support=60)
    >>> rules.premise(0), rules.conclusion(0), int(rules.supports[0])
    (['toothed'], ['backbone'], 61)
    """

    def __init__(
        self,
        data: Table,
        scaling: Scaling | None = None,
        min_support: int = 0,
        *,
        basis: str = "canonical",
        min_confidence: float = 0.9,
        max_premise: int | None = None,
        raise_support: bool = False,
        callback: Callback | None = None,
    ) -> None:
        check_support(min_support)
        check_confidence(min_confidence)
        if basis not in BASES:
            raise Refusal(f"Unknown basis {basis!r}. Choose from {', '.join(BASES)}.")
        self._scaling = fit_scaling(scaling, data, stage(callback, 0, 0.05))
        self._context = context = self._scaling.context(data, stage(callback, 0.05, 0.1))
        self.attribute_names = list(self._scaling.attribute_names)
        self.min_support = int(min_support)

        miners = [] if basis == "luxenburger" else [partial(canonical_basis)]
        if basis != "canonical":
            miners.append(partial(luxenburger_basis, min_confidence=min_confidence))
        cap = QUICK_CONCEPTS if raise_support else MAX_CONCEPTS

        def mine() -> list[Basis]:
            report = stage(callback, 0.2, 1)
            return [
                miner(
                    context, self.min_support, max_premise=max_premise, max_concepts=cap,
                    callback=stage(report, index / len(miners), (index + 1) / len(miners)),
                )
                for index, miner in enumerate(miners)
            ]  # fmt: skip

        # Counting concepts is much faster than mining until there prove to be too many.
        visits_all, prepare = max_premise is None or basis != "canonical", stage(callback, 0.1, 0.2)
        fits = (
            not (raise_support and visits_all)
            or count_concepts(context, prepare, self.min_support, cap) is not None
        )
        parts, fewer = None, cap
        while parts is None:
            if not fits:
                fewer = max(fewer // 5, 1)
                _, self.min_support = most_frequent(context, self.min_support + 1, fewer, prepare)
            try:
                parts = mine()
            except (TooManyConcepts, TooManyRules):
                if not raise_support:
                    raise
                fits = False

        premises, conclusions, supports, premise_supports = (
            np.concatenate([getattr(part, field) for part in parts])
            for field in ("packed_premises", "packed_conclusions", "supports", "premise_supports")
        )
        order = np.lexsort((bitset.sizes(premises), premise_supports, -supports))
        self._premises, self._conclusions = premises[order], conclusions[order]
        self.supports, self._premise_supports = supports[order], premise_supports[order]
        self.confidences = np.where(
            self._premise_supports, self.supports / np.maximum(self._premise_supports, 1), 1.0
        )

    def __len__(self) -> int:
        return len(self.supports)

    def premise(self, rule: int) -> list[str]:
        return describe_sets(self._premises[[rule]], self.attribute_names)[0]

    def conclusion(self, rule: int) -> list[str]:
        """The attributes that follow, without those of the premise."""
        return describe_sets(self._conclusions[[rule]], self.attribute_names)[0]

    def where(self, *, premise: str | None = None, conclusion: str | None = None) -> np.ndarray:
        """The indices of the rules that have the named attribute on that side."""
        kept = np.ones(len(self), bool)
        for name, sets in ((premise, self._premises), (conclusion, self._conclusions)):
            if name is not None:
                if name not in self.attribute_names:
                    raise Refusal(f"There is no attribute named {name!r}.")
                word, place = divmod(self.attribute_names.index(name), 64)
                kept &= sets[:, word] & np.uint64(1 << place) != 0
        return np.flatnonzero(kept)

    def matching(self, rules: int | Iterable[int]) -> np.ndarray:
        """The indices of the rows that have both sides of a rule, or of any of several."""
        return self._rows(rules, hold=True)

    def counterexamples(self, rules: int | Iterable[int]) -> np.ndarray:
        """The indices of the rows that have the premise but not all of the conclusion."""
        return self._rows(rules, hold=False)

    def count_gaps(self, data: Table) -> int:
        """The number of missing cells, which have none of their column's attributes."""
        return self._scaling.count_gaps(data)

    def to_table(self, *, callback: Callback | None = None) -> Table:
        """A row for each rule. A premise that no row has gets the conclusion ⊥."""
        premises, conclusions, report = [], [], stage(callback)
        for first in range(0, len(self), _CHUNK):
            chunk = slice(first, first + _CHUNK)
            possible = self._conclusions[chunk] * (self.supports[chunk, None] > 0)
            for names in describe_sets(self._premises[chunk], self.attribute_names):
                premises.append(", ".join(names) or "∅")
            for names in describe_sets(possible, self.attribute_names):
                conclusions.append(", ".join(names) or IMPOSSIBLE)
            report(first / len(self))
        numbers = [
            ("Support", self.supports, 0),
            ("Confidence", self.confidences, 3),
            ("Counterexamples", self._premise_supports - self.supports, 0),
            ("Premise size", bitset.sizes(self._premises), 0),
        ]
        return result_table("Rules", numbers, {"Premise": premises, "Conclusion": conclusions})

    def _rows(self, rules: int | Iterable[int], hold: bool) -> np.ndarray:
        chosen = list(rules) if isinstance(rules, Iterable) else [rules]
        context = self._context
        rows = np.zeros(bitset.word_count(context.n_objects), np.uint64)
        for first in range(0, len(chosen), _CHUNK):
            chunk = chosen[first : first + _CHUNK]
            conclusion = context.extents_of(self._conclusions[chunk])
            premise = context.extents_of(self._premises[chunk])
            rows |= np.bitwise_or.reduce(premise & (conclusion if hold else ~conclusion))
        return np.flatnonzero(bitset.unpack(rows, context.n_objects))
