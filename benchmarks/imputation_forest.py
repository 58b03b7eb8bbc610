"""MF Imputer beside missForest's method: errors and processor time, and two hard columns."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from Orange.data import Table
from threadpoolctl import threadpool_limits

from orangecontrib.fca import MFImputer

from .imputation import Imputer, hide, of_orange, thirteen
from .measure import print_table
from .miss_forest import miss_forest

HARD_COLUMNS = {"sick": "TSH", "colic": "total_protein"}
MEASURES = ("accuracy", "absolute error", "RMSE", "CPU seconds")


def timed(impute: Imputer, data: Table) -> tuple[np.ndarray, float]:
    """Processor time adds up the threads, so it compares as at one thread each."""
    start = time.process_time()
    with threadpool_limits(1):
        return impute(data), time.process_time() - start


def errors(data: Table, filled: np.ndarray, hidden: np.ndarray) -> list[float]:
    """Accuracy on categories; mean absolute error and RMSE of numbers, in standard deviations."""
    is_category = np.array([feature.is_discrete for feature in data.domain.attributes])
    deviations = np.nanstd(data.X, 0)
    right = (filled == data.X)[hidden & is_category]
    units = np.where(deviations > 0, deviations, np.nan)
    misses = ((filled - data.X) / units)[hidden & ~is_category & (deviations > 0)]
    accuracy, absolute, squared = (
        float(own.mean()) if len(own) else np.nan for own in (right, np.abs(misses), misses**2)
    )
    return [accuracy, absolute, squared**0.5]


def run(folder: Path | None) -> None:
    imputers, hard = (miss_forest, of_orange(MFImputer())), []
    MFImputer()(Table("heart_disease"))  # compiles

    def rows() -> Iterator[list[Any]]:
        found = []
        for name, data in thirteen(folder):
            gappy = hide(data, 0)
            hidden = np.isnan(gappy.X) & ~np.isnan(data.X)
            runs = [timed(impute, gappy) for impute in imputers]
            both = [[*errors(data, filled, hidden), seconds] for filled, seconds in runs]
            found.append(np.ravel(both, "F"))
            yield [name, *("" if np.isnan(x) else f"{x:.3f}" for x in found[-1])]
            if name in HARD_COLUMNS:
                at = data.domain.index(HARD_COLUMNS[name])
                guesses = [np.nanmedian(gappy.X[:, at]), *(filled[:, at] for filled, _ in runs)]
                misses = (np.abs(guess - data.X[:, at])[hidden[:, at]] for guess in guesses)
                hard.append([f"{name}: {HARD_COLUMNS[name]}", *map(np.median, misses)])
        yield ["mean", *(f"{x:.3f}" for x in np.nanmean(found, 0))]

    header = [f"{measure}, {who}" for measure in MEASURES for who in ("forest", "ours")]
    print_table("Beside missForest's method (20% hidden, one seed)", ["table", *header], rows())
    print_table("Median absolute error", ["column", "its median", "forest", "MF Imputer"], hard)
