"""A search that runs past its cut, so that the cut can move without searching again."""

import numpy as np
from Orange.data import Table

from ..core.progress import Callback, stage
from .model import FactorModel
from .settings import BooleanFactors

CURVE_LENGTH = 2_000  # factors found beyond the cut


def search_and_cut(
    data: Table, factorizer: BooleanFactors, uncut: FactorModel | None, callback: Callback
) -> tuple[FactorModel, FactorModel]:
    """The model that draws the curve, to pass back as `uncut`, and the one that was asked for."""
    if factorizer.algorithm == "tolerant":
        return _choose_and_search(data, factorizer, uncut, callback)
    uncut = _search_past_cut(data, factorizer, uncut, callback)
    return uncut, uncut.cut(factorizer.coverage, factorizer.max_factors)


def _choose_and_search(
    data: Table, factorizer: BooleanFactors, chosen: FactorModel | None, callback: Callback
) -> tuple[FactorModel, FactorModel]:
    """Tolerant factors are found together, so each number of them takes a search of its own."""
    done = 0.0
    if chosen is None:
        done = 1.0 if factorizer.n_factors is None else 0.5
        choosing = BooleanFactors("tolerant", scaling=factorizer.scaling, seed=factorizer.seed)
        chosen = choosing(data, stage(callback, 0, done))
    if factorizer.n_factors is None:
        return chosen, chosen
    return chosen, factorizer(data, stage(callback, done, 1))


def _search_past_cut(
    data: Table, factorizer: BooleanFactors, uncut: FactorModel | None, callback: Callback
) -> FactorModel:
    """A cut only shortens a greedy search, so `uncut` serves again if it is long enough."""
    if uncut is None:
        algorithm, weight = factorizer.algorithm, factorizer.cover_weight
        longer = BooleanFactors(algorithm, weight, 1, CURVE_LENGTH, factorizer.scaling)
        uncut = longer(data, callback)
    if uncut.coverage < factorizer.coverage and len(uncut) < (factorizer.max_factors or np.inf):
        uncut = factorizer(data, callback)
    return uncut
