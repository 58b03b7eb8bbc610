"""What both factor widgets say about a result."""

from math import ceil, floor

import numpy as np

from ..tables.text import counted
from .model import FactorModel
from .settings import BooleanFactors, ClassGuidedFactors

ALGORITHM_NAMES = {
    "grecond": "GreConD",
    "grecon": "GreCon",
    "fewest": "Fewest factors",
    "tolerant": "Tolerant of noise",
}
_LONG_COVER = 10  # factors
_TAIL_SHARE = 0.25  # of the ones, for the smaller half of the factors


def describe_result(model: FactorModel) -> str:
    if model.approximate:
        return _describe_tolerant(model)
    percent = floor(round(1000 * model.coverage, 6)) / 10  # never round up to 100
    subject = "1 factor covers" if len(model) == 1 else f"{len(model):,} factors cover"
    text = f"{subject} {percent:g} % of the {_crosses(model.n_ones)}."
    if model.lower_bound is None or model.coverage < 1:
        return text
    if model.lower_bound == len(model):
        return f"{text} Proven smallest: no exact cover has fewer."
    return f"{text} An exact cover needs at least {model.lower_bound:,}."


def _describe_tolerant(model: FactorModel) -> str:
    if not len(model):
        return "No factors."
    subject = "1 factor gets" if len(model) == 1 else f"{len(model):,} factors get"
    if not model.error:
        return f"{subject} every known cell right."
    percent = ceil(round(1000 * model.error, 6)) / 10  # never round down to 0
    return (
        f"{subject} {percent:g} % of the known cells wrong: {_crosses(model.n_added)} added, "
        f"{model.n_unexplained:,} unexplained. Tolerant factors need not be concepts of the data."
    )


def _crosses(count: int) -> str:
    return counted(count, "cross", "crosses")


def describe_no_factors(model: FactorModel) -> str:
    if model.n_ones:
        return "No pattern stands out from noise. Set a number of factors to get some anyway."
    return "No row has any attribute, so there are no factors."


def has_long_tail(model: FactorModel) -> bool:
    """Whether half of an exact cover's many factors cover little, as they do in noisy data."""
    if model.approximate or model.coverage < 1 or len(model) < _LONG_COVER:
        return False
    shares = np.sort(np.diff(model.cumulative_coverage, prepend=0))
    return bool(shares[: len(model) // 2].sum() < _TAIL_SHARE)


def describe_settings(factorizer: BooleanFactors) -> list[tuple[str, str]]:
    if factorizer.algorithm == "tolerant":
        most = f", at most {factorizer.max_factors:,}" if factorizer.max_factors else ""
        number = str(factorizer.n_factors or f"automatic{most}")
        return [("Algorithm", ALGORITHM_NAMES["tolerant"]), ("Number of factors", number)]
    stops = [f"{100 * factorizer.coverage:g} % of the crosses"] if factorizer.coverage < 1 else []
    stops += [f"{factorizer.max_factors:,} factors"] if factorizer.max_factors else []
    fallback = ", or 1 with no categorical class" * isinstance(factorizer, ClassGuidedFactors)
    return [
        ("Algorithm", ALGORITHM_NAMES[factorizer.algorithm]),
        ("Cover weight", f"{factorizer.cover_weight:g}{fallback}"),
        ("Stop at", " or ".join(stops) or "exact cover"),
    ]
