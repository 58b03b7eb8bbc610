"""What both factor widgets say about a result."""

from math import floor

from .model import FactorModel
from .settings import BooleanFactors, ClassGuidedFactors

ALGORITHM_NAMES = {"grecond": "GreConD", "grecon": "GreCon", "fewest": "Fewest factors"}


def describe_result(model: FactorModel) -> str:
    percent = floor(round(1000 * model.coverage, 6)) / 10  # never round up to 100
    subject = "1 factor covers" if len(model) == 1 else f"{len(model):,} factors cover"
    text = f"{subject} {percent:g} % of {model.n_ones:,} ones."
    if model.lower_bound is None or model.coverage < 1:
        return text
    if model.lower_bound == len(model):
        return f"{text} No exact cover has fewer."
    return f"{text} An exact cover needs at least {model.lower_bound:,}."


def describe_settings(factorizer: BooleanFactors) -> list[tuple[str, str]]:
    stops = [f"{100 * factorizer.coverage:g} % of the ones"] if factorizer.coverage < 1 else []
    stops += [f"{factorizer.max_factors:,} factors"] if factorizer.max_factors else []
    fallback = ", or 1 with no categorical class" * isinstance(factorizer, ClassGuidedFactors)
    return [
        ("Algorithm", ALGORITHM_NAMES[factorizer.algorithm]),
        ("Cover weight", f"{factorizer.cover_weight:g}{fallback}"),
        ("Stop at", " or ".join(stops) or "exact cover"),
    ]
