"""Mine either basis or both, at the support that was asked for or at one that is quick."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import expit, logit

from ..concepts.finding import check_support
from ..context import Context
from ..limits import Refusal, TooManyConcepts
from ..progress import Callback, stage
from .basis import Basis, TooManyRules, canonical_basis, check_premise
from .budget import Meter, OverBudget, allowed_work, has_few_concepts, support_for_few_rules
from .luxenburger import check_confidence, luxenburger_basis

BASES = ("canonical", "luxenburger", "both")
_PROBES_PER_BUDGET = 3
_SLACK = 0.1  # how far the support may stay above the lowest one that fits
_TOO_LARGE = (TooManyConcepts, TooManyRules, OverBudget)


@dataclass(frozen=True)
class Search:
    basis: str
    min_support: int
    min_confidence: float
    max_premise: int | None

    def __post_init__(self) -> None:
        check_support(self.min_support)
        check_confidence(self.min_confidence)
        check_premise(self.max_premise)
        if self.basis not in BASES:
            raise Refusal(f"Unknown basis {self.basis!r}. Choose from {', '.join(BASES)}.")

    def run(self, context: Context, callback: Callback, meter: Meter | None = None) -> list[Basis]:
        support, largest, parts = self.min_support, self.max_premise, []
        middle = {"canonical": 1, "luxenburger": 0, "both": 0.5}[self.basis]
        if meter and self.basis != "canonical":
            meter.spend_on_covers(context, int(support), stage(callback, 0, 0))
        if self.basis != "luxenburger":
            report = stage(callback, 0, middle)
            report = meter.watching(report) if meter else report
            parts.append(canonical_basis(context, support, max_premise=largest, callback=report))
        if self.basis != "canonical":
            mine = partial(luxenburger_basis, min_confidence=self.min_confidence)
            report = stage(callback, middle, 1)
            parts.append(mine(context, support, max_premise=largest, callback=report))
        return parts

    def run_within(
        self, context: Context, effort: float, callback: Callback
    ) -> tuple["Search", list[Basis]]:
        """The search with about the lowest support that fits the budget, and its result."""
        work, lowest = allowed_work(context, effort), int(self.min_support)
        if self.basis != "luxenburger":
            lowest = support_for_few_rules(context, lowest, self.max_premise, work)
        visits_all = self.min_support <= 1 and (self.basis != "canonical" or not self.max_premise)
        if not visits_all or has_few_concepts(context, work, stage(callback, 0, 0.05)):
            search = replace(self, min_support=lowest)
            with suppress(*_TOO_LARGE):
                return search, search.run(context, stage(callback, 0.05, 0.3), Meter(work))
            lowest += 1
        return self._bisect(context, lowest, work // _PROBES_PER_BUDGET, stage(callback, 0.3, 1))

    def _bisect(
        self, context: Context, lowest: int, work: int, callback: Callback
    ) -> tuple["Search", list[Basis]]:
        """Halve the range of supports by short searches, and keep the last that came to its end."""
        search = replace(self, min_support=max(context.n_objects, lowest))
        best, n_rows = (search, search.run(context, stage(callback, 0, 0))), context.n_objects
        too_low, fits, done = lowest - 1, search.min_support, 0.0
        while fits - too_low > max(1, _SLACK * min(fits, n_rows - fits)):
            # In log odds, since the work changes fastest near no rows and near all of them.
            middle = n_rows * expit(logit((np.array([too_low, fits]) + 1.5) / (n_rows + 2)).mean())
            search = replace(self, min_support=int(np.clip(middle, too_low + 1, fits - 1)))
            report, done = stage(callback, done, (1 + 3 * done) / 4), (1 + 3 * done) / 4
            try:
                best, fits = (search, search.run(context, report, Meter(work))), search.min_support
            except _TOO_LARGE:
                too_low = search.min_support
        return best
