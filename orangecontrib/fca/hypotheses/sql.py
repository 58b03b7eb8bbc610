"""A decision list as an SQL CASE expression."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from Orange.data import Variable

from ..core.intervals.patterns import Interval
from ..core.intervals.rules import Path
from ..tables.text import is_number, number_text


def case_sql(
    paths: Sequence[Path],
    results: Sequence[str],
    features: Sequence[Variable],
    substitutes: Mapping[int, float],
) -> str:
    """`results` has a text for each path, and a last one for the default."""
    if not paths:
        return _literal(results[-1])
    lines = [
        f"  WHEN {path_sql(path, features, substitutes)} THEN {_literal(result)}"
        for path, result in zip(paths, results, strict=False)
    ]
    return "\n".join(["CASE", *lines, f"  ELSE {_literal(results[-1])}", "END"])


def path_sql(path: Path, features: Sequence[Variable], substitutes: Mapping[int, float]) -> str:
    """True for the rows that pass. For the others it is false or NULL, which WHEN takes alike."""
    clauses = []
    for clause in path:
        options = [
            option
            for test in clause
            for option in _options(test, features[test.feature], substitutes.get(test.feature))
        ]
        clauses.append(options[0] if len(options) == 1 else f"({' OR '.join(options)})")
    return " AND ".join(clauses) or "1 = 1"


def _options(test: Interval, variable: Variable, substitute: float | None) -> list[str]:
    """Conditions of which one holds for each value that passes the test."""
    name = '"' + variable.name.replace('"', '""') + '"'
    takes_gaps = test.holds(np.array([np.nan if substitute is None else substitute]))[0]
    gaps = [f"{name} IS NULL"] if takes_gaps else []
    if variable.is_discrete:
        passing = test.categories or frozenset()
        # The model takes a value that it does not know for a gap, so name the other side.
        named = set(range(len(variable.values))) - passing if gaps else passing
        if not named:
            return ["1 = 1" if gaps else "1 = 0"]
        return [_among(name, (variable.values[i] for i in sorted(named)), bool(gaps)), *gaps]
    if not test.has_values:
        return gaps or ["1 = 0"]
    bounds = []
    if test.has_low:
        bounds.append(f"{name} {'>' if test.low_strict else '>='} {_number(variable, test.low)}")
    if test.has_high:
        bounds.append(f"{name} {'<' if test.high_strict else '<='} {_number(variable, test.high)}")
    return [" AND ".join(bounds) or f"{name} IS NOT NULL", *gaps]


def _among(name: str, values: Iterable[str], is_negated: bool) -> str:
    literals = list(map(_literal, values))
    if len(literals) == 1:
        return f"{name} {'<>' if is_negated else '='} {literals[0]}"
    return f"{name} {'NOT IN' if is_negated else 'IN'} ({', '.join(literals)})"


def _number(variable: Variable, value: float) -> str:
    if math.isinf(value):
        return "9e999" if value > 0 else "-9e999"
    text = number_text(variable, value)
    return text if is_number(text) else _literal(text)


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
