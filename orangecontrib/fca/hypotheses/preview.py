"""Fitted lists and forests in a notebook."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ..tables.display import html_table
from ..tables.text import counted
from .text import substitutes_text

if TYPE_CHECKING:
    from .forest_model import VotingModel, WeightedRulesModel
    from .model import IntervalHypothesisTreeModel

Columns = list[tuple[str, Iterable[Any]]]
_TRAINING = "Support and purity are those of the training rows."


def list_html(model: "IntervalHypothesisTreeModel") -> str:
    rules, counts = model.rules, model.class_counts
    labels = list(map(model.domain.class_var.values.index, model.predictions))
    rest = counts[-1].sum()
    purity = counts[-1, labels[-1]] / rest if rest else float("nan")
    columns: Columns = [
        ("", range(1, len(labels) + 1)),
        ("If", [*(" and ".join(rule.conditions) for rule in rules), "otherwise"]),
        ("Then", model.predictions),
        ("Support", map(_weight, counts.sum(axis=1))),
        ("Purity", [*(rule.purity for rule in rules), purity]),
        ("Probability", model.probabilities[range(len(labels)), labels]),
    ]
    headline = f"{counted(len(rules), 'rule')}: the first that applies decides"
    if not rules:
        headline = f"No rules: every row is given {model.default_class}"
    notes = [_TRAINING, _substitutes(model.substitutes)]
    return html_table(headline, columns, len(labels), "line", notes)


def weighted_html(model: "WeightedRulesModel", weights_text: Callable[..., str]) -> str:
    rules = model.rules
    columns: Columns = [
        ("", range(1, len(rules) + 1)),
        ("If", (" and ".join(rule.conditions) for rule in rules)),
        ("Then add", (weights_text(rule.weights) for rule in rules)),
        ("Speaks for", (rule.prediction for rule in rules)),
        ("Support", (_weight(rule.support) for rule in rules)),
        ("Purity", (rule.purity for rule in rules)),
    ]
    headline = f"{counted(len(rules), 'rule')}: each that applies adds to the classes' scores"
    notes = [f"Start with {weights_text(model.base)}.", _TRAINING, _substitutes(model.substitutes)]
    return html_table(headline, columns, len(rules), "rule", notes)


def vote_html(model: "VotingModel") -> str:
    shares = dict(sorted(model.importances.items(), key=lambda pair: -pair[1]))
    columns: Columns = [("Feature", shares), ("Importance", shares.values())]
    note = "For rules that can be read, fit with max_rules."
    return html_table(str(model).capitalize(), columns, len(shares), "feature", [note])


def _weight(rows: float) -> float:
    return int(rows) if float(rows).is_integer() else rows


def _substitutes(values: Mapping[str, str]) -> str:
    return f"Where missing, take {substitutes_text(values, 12)}." if values else ""
