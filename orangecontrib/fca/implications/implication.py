"""One rule with names, and rules in a notebook."""

from collections.abc import Sequence
from typing import NamedTuple

from ..tables.display import html_table
from ..tables.text import counted, joined
from .text import IMPOSSIBLE, percent_text, rule_text

_MAX_NAMES = 12  # on one side


class Implication(NamedTuple):
    """What indexing `Implications` gives. Their methods take its `number`."""

    number: int
    premise: list[str]
    conclusion: list[str]
    support: int
    confidence: float
    lift: float | None  # None at a support of 0

    def __repr__(self) -> str:
        text = rule_text(self.premise, self.conclusion if self.support else [IMPOSSIBLE])
        share = f", {percent_text(self.confidence)}" if self.confidence < 1 else ""
        return f"<Rule {self.number}: {text} ({counted(self.support, 'row')}{share})>"


def rules_html(first: Sequence[Implication], total: int, min_support: int) -> str:
    headline = counted(total, "rule")
    if min_support:
        headline += f", minimum support {min_support:,}"
    conclusions = [joined(r.conclusion, _MAX_NAMES) if r.support else IMPOSSIBLE for r in first]
    columns: list[tuple[str, Sequence[object]]] = [
        ("", [rule.number for rule in first]),
        ("Premise", [joined(rule.premise, _MAX_NAMES) or "∅" for rule in first]),
        ("Conclusion", conclusions),
        ("Support", [rule.support for rule in first]),
        ("Confidence", [rule.confidence for rule in first]),
        ("Lift", [rule.lift or float("nan") for rule in first]),
    ]
    notes = [f"{IMPOSSIBLE}: no row has the premise."] * (IMPOSSIBLE in conclusions)
    return html_table(headline, columns, total, "rule", notes)
