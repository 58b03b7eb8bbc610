"""Judge each fit on the cells that it has not seen yet, and correct the predictor by them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .latent import Checkpoint, LatentModel
from .lookup import Lookup, fit_lookup, lookup_keys
from .predictor import Predictor, sharpened

_LEVEL = 0.9
_POWERS = (0.25, 0.4, 0.6, 0.8, 1.0, 1.25, 1.5, 2.0, 3.0)
_BORROWED_CELLS = 30  # the weight of the other columns in a column's correction
_STRETCHES = (0.85, 5.0)  # it also narrows the draws of rows that say little, so not by much
_FACTORS = -1  # in place of the key of a lookup


class _Verdict(NamedTuple):
    """For each hidden cell of a column."""

    losses: np.ndarray  # the absolute error, or the Brier score
    # The stretch at which the interval would just hold the truth, or the log loss at each power.
    misfits: np.ndarray


class Calibration:
    def __init__(self, cells: np.ndarray, starts: np.ndarray) -> None:
        self._widths = np.diff(starts)
        self._keys = lookup_keys(cells, self._widths)
        # By feature, then by the key of the lookup that was asked: one verdict for each fit.
        self._verdicts: dict[int, dict[int, list[_Verdict]]] = defaultdict(
            lambda: defaultdict(list)
        )

    def judge(
        self, model: LatentModel, training: np.ndarray, truth: np.ndarray, check: Checkpoint
    ) -> None:
        """`model` was fitted on `training`, which lacks some cells of `truth`."""
        hidden, ones = np.isnan(training) & ~np.isnan(truth), np.ones(len(self._widths))
        self._note(_FACTORS, Predictor((model,), ones, {}), training, truth, hidden, check)
        for key in self._keys:
            lookup = fit_lookup(training, self._widths, key, check)
            if lookup.partners:
                served = dict.fromkeys([key, *lookup.partners], lookup)
                own = hidden & np.isin(np.arange(len(ones)), list(served))
                self._note(key, Predictor((model,), ones, served), training, truth, own, check)

    def predictor(
        self, members: Sequence[LatentModel], cells: np.ndarray, check: Checkpoint
    ) -> Predictor:
        fitted: dict[int, Lookup] = {}
        lookups, numeric, categorical = {}, {}, {}
        for feature, verdicts in self._verdicts.items():
            if (key := _best_source(verdicts)) != _FACTORS:
                if key not in fitted:
                    fitted[key] = fit_lookup(cells, self._widths, key, check)
                lookups[feature] = fitted[key]
            misfits = np.concatenate([verdict.misfits for verdict in verdicts[key]])
            (numeric if self._widths[feature] == 1 else categorical)[feature] = misfits
        corrections = np.ones(len(self._widths))
        corrections[list(numeric)] = _stretches(list(numeric.values()), cells[:, list(numeric)])
        corrections[list(categorical)] = _powers(list(categorical.values()))
        return Predictor(tuple(members), corrections, lookups)

    def _note(
        self,
        key: int,
        predictor: Predictor,
        training: np.ndarray,
        truth: np.ndarray,
        hidden: np.ndarray,
        check: Checkpoint,
    ) -> None:
        numeric = hidden & predictor.is_numeric
        levels = np.tile([(1 - _LEVEL) / 2, (1 + _LEVEL) / 2], (numeric.sum(), 1))
        medians, lows, highs = predictor.quantiles(training, numeric, levels, check).T
        errors = truth[numeric] - medians
        needed = np.abs(errors) / (np.where(errors < 0, medians - lows, highs - medians) + 1e-12)
        order = np.argsort(np.nonzero(numeric)[1], kind="stable")
        for feature, own in enumerate(np.split(order, np.cumsum(numeric.sum(0))[:-1])):
            if len(own):
                self._verdicts[feature][key].append(_Verdict(np.abs(errors[own]), needed[own]))
        for feature, rows, shares in predictor.probabilities(training, hidden, check):
            true = np.arange(len(rows)), truth[rows, feature].astype(np.intp)
            briers = (shares**2).sum(1) - 2 * shares[true] + 1
            chances = np.column_stack([sharpened(shares, power)[true] for power in _POWERS])
            self._verdicts[feature][key].append(_Verdict(briers, -np.log(chances + 1e-3)))


def _best_source(verdicts: dict[int, list[_Verdict]]) -> int:
    """The factors, unless a lookup beats them by more than chance would."""
    if len(verdicts) == 1:
        return _FACTORS
    losses = {key: np.concatenate([v.losses for v in own]) for key, own in verdicts.items()}
    usual = losses.pop(_FACTORS)
    gains = {_FACTORS: 0.0}
    for key, own in losses.items():
        if len(own) == len(usual) > 3:  # else it failed to be a partner in some fit
            saved = usual - own
            # One fit is compared here, and the mean of several is somewhat better.
            gains[key] = saved.mean() - saved.std() / np.sqrt(len(saved)) - 0.05 * usual.mean()
    return max(gains, key=gains.__getitem__)


def _stretches(needed: list[np.ndarray], columns: np.ndarray) -> list[float]:
    if not needed:
        return []
    pooled = np.log(np.clip(np.quantile(np.concatenate(needed), _LEVEL), *_STRETCHES))
    stretches = []
    for own, column in zip(needed, columns.T, strict=True):
        enough = np.sort(own)[min(int(_LEVEL * (len(own) + 1)), len(own) - 1)]
        trust = len(own) / (len(own) + _BORROWED_CELLS)
        stretch = np.exp(trust * np.log(np.clip(enough, *_STRETCHES)) + (1 - trust) * pooled)
        # Where most cells share one value, a narrower interval would never draw any other.
        stretches.append(max(stretch, 1.0) if stretch < 1 and _is_tied(column) else stretch)
    return stretches


def _is_tied(column: np.ndarray) -> bool:
    ordered = np.sort(column[~np.isnan(column)])
    return bool(2 * (ordered == ordered[len(ordered) // 2]).sum() > len(ordered))


def _powers(losses: list[np.ndarray]) -> list[float]:
    if not losses:
        return []
    borrowed = _BORROWED_CELLS * np.concatenate(losses).mean(0) + np.abs(np.log(_POWERS))
    return [_POWERS[int((own.sum(0) + borrowed).argmin())] for own in losses]
