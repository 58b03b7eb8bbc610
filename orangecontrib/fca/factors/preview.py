"""Fitted factors in a notebook."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ..tables.display import html_table
from ..tables.text import counted, joined
from .model import FactorModel
from .text import describe_no_factors, describe_result

if TYPE_CHECKING:
    from .by_hypotheses import HypothesisFactorModel

_MAX_NAMES = 12  # of one intent
_READS_CLASS = "The class had a say: do not cross-validate the training rows' factors."


def factors_html(model: FactorModel) -> str:
    numbers = range(len(model))
    columns: list[tuple[str, Iterable[Any]]] = [
        ("Factor", (f"F{number + 1}" for number in numbers)),
        ("Intent", (joined(intent, _MAX_NAMES) for intent in model.intents)),
        ("Training rows", (len(model.rows_of([number])) for number in numbers)),
        ("Cumulative coverage", model.cumulative_coverage),
    ]
    if model.approximate:
        columns.append(("Fullness", model.fullness))
    headline = describe_result(model) if len(model) else describe_no_factors(model)
    return html_table(headline, columns, len(model), "factor", [_READS_CLASS] * model.reads_class)


def hypothesis_factors_html(model: "HypothesisFactorModel") -> str:
    columns: list[tuple[str, Iterable[Any]]] = [
        ("Factor", (f"H{number + 1}" for number in range(len(model)))),
        ("Intent", map(" and ".join, model.intents)),
        ("Speaks for", model.predictions),
    ]
    return html_table(counted(len(model), "factor"), columns, len(model), "factor", [_READS_CLASS])
