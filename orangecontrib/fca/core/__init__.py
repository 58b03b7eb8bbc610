"""The algorithms: arrays in, arrays out. Only the names in `__all__` are public."""

from .._lazy import lazy_getattr

_MODULES = {
    "LimitError": "limits",
    "TooManyConcepts": "limits",
    "find_concepts": "concepts",
    "factorize": "factorization",
    "cover_relation": "covers",
    "canonical_basis": "basis",
    "IntervalPatterns": "intervals.patterns",
    "meet": "intervals.patterns",
    "is_subsumed": "intervals.patterns",
    "minimal_hypotheses": "intervals.minimal",
    "luxenburger_basis": "luxenburger",
}

__all__ = list(_MODULES)
__getattr__ = lazy_getattr(__name__, _MODULES)
