"""The options of a search for factors, and their limits."""

import numpy as np

from ..limits import LimitError, Refusal, check_whole

ALGORITHMS = ("grecond", "grecon", "fewest", "tolerant")
MAX_TOLERANT_FACTORS = 500


def check_options(
    algorithm: str = "grecond",
    cover_weight: float = 1.0,
    coverage: float = 1.0,
    max_factors: int | None = None,
    n_factors: int | None = None,
    seed: int = 0,
) -> None:
    if algorithm not in ALGORITHMS:
        raise Refusal(f"Unknown algorithm {algorithm!r}. Choose from {', '.join(ALGORITHMS)}.")
    if not 0 <= cover_weight <= 1:
        raise Refusal(f"cover_weight must be from 0 to 1, not {cover_weight}.")
    if not 0 < coverage <= 1:
        raise Refusal(f"coverage is a share above 0 and at most 1, not {coverage}.")
    for name, count in (("max_factors", max_factors), ("n_factors", n_factors)):
        if count is not None:
            check_whole(name, count, 1)
    check_whole("seed", seed, 0)
    if algorithm == "tolerant":
        _check_tolerant(cover_weight, coverage, max_factors, n_factors)
    elif n_factors is not None:
        raise Refusal(f"n_factors is for the tolerant search. Stop {algorithm} with max_factors.")


def _check_tolerant(
    cover_weight: float, coverage: float, max_factors: int | None, n_factors: int | None
) -> None:
    if cover_weight < 1:
        raise Refusal("The tolerant search does not read the class. Leave cover_weight at 1.")
    if coverage < 1:
        raise Refusal("The tolerant search does not stop at a coverage. Give it n_factors.")
    if n_factors is not None and max_factors is not None and n_factors > max_factors:
        raise Refusal(f"n_factors ({n_factors}) is above max_factors ({max_factors}).")
    if (n_factors or max_factors or 0) > MAX_TOLERANT_FACTORS:
        raise LimitError(
            f"The tolerant search finds at most {MAX_TOLERANT_FACTORS:,} factors. "
            "Ask for fewer, or use GreConD."
        )


def ones_to_cover(coverage: float, n_ones: int) -> int:
    return int(np.ceil(round(coverage * n_ones, 6)))  # 0.07 * 100 is a little over 7
