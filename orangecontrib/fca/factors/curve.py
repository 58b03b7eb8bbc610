"""A search that runs past its cut, so that the cut can move without searching again."""

import numpy as np
from Orange.data import Table

from ..core.progress import Callback
from .model import FactorModel
from .settings import BooleanFactors

CURVE_LENGTH = 2_000  # factors found beyond the cut


def search_past_cut(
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
