"""MF Imputer against the mode or mean and scikit-learn's imputers: accuracy, speed and scaling."""

import time
import tracemalloc
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.preprocess import Impute
from sklearn.exceptions import ConvergenceWarning
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer

from orangecontrib.fca import MFImputer

from .measure import Measured, measure, print_table
from .tables import available, complete_rows, load

CATEGORICAL = ("zoo", "vote", "breast-cancer", "soybean", "mushroom")
NUMERIC = ("wine", "diabetes", "ionosphere", "vehicle", "sonar", "segment")
HIDDEN_SHARE, MOST_ROWS, SEEDS = 0.2, 2500, 3

Imputer = Callable[[Table], np.ndarray]


def hide(data: Table, seed: int) -> Table:
    hidden = np.random.default_rng(seed).random(data.X.shape) < HIDDEN_SHARE
    return Table.from_numpy(Domain(data.domain.attributes), np.where(hidden, np.nan, data.X))


def one_hot(peer: Any) -> Imputer:
    """A scikit-learn imputer on indicators of the categories; the largest one wins."""

    def impute(data: Table) -> np.ndarray:
        values = [np.unique(column[~np.isnan(column)]) for column in data.X.T]
        blocks = [
            np.where(np.isnan(column[:, None]), np.nan, column[:, None] == own)
            for column, own in zip(data.X.T, values, strict=True)
        ]
        ends = np.cumsum([len(own) for own in values])[:-1]
        filled = np.split(peer.fit_transform(np.hstack(blocks)), ends, axis=1)
        return np.column_stack([own[b.argmax(1)] for own, b in zip(values, filled, strict=True)])

    return impute


def standardised(peer: Any) -> Imputer:
    def impute(data: Table) -> np.ndarray:
        mean, deviation = np.nanmean(data.X, 0), np.nanstd(data.X, 0)
        deviation[deviation == 0] = 1
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            return peer.fit_transform((data.X - mean) / deviation) * deviation + mean

    return impute


def of_orange(preprocessor: Any) -> Imputer:
    return lambda data: preprocessor(data).X


def accuracy(truth: np.ndarray, filled: np.ndarray, hidden: np.ndarray) -> float:
    return float((filled == truth)[hidden].mean())


def relative_rmse(truth: np.ndarray, filled: np.ndarray, hidden: np.ndarray) -> float:
    varies = truth.std(0) > 0
    errors = (filled - truth)[:, varies] / truth.std(0)[varies]
    return float(np.sqrt((errors[hidden[:, varies]] ** 2).mean()))


def scores(
    names: tuple[str, ...],
    folder: Path | None,
    imputers: list[Imputer],
    score: Callable[..., float],
) -> Iterator[list[Any]]:
    rows = []
    for name, data in list(available(names, folder)):
        data = complete_rows(data)[:MOST_ROWS]
        copies = [hide(data, seed) for seed in range(SEEDS)]
        rows.append(
            [
                np.mean([score(data.X, impute(copy), np.isnan(copy.X)) for copy in copies])
                for impute in imputers
            ]
        )
        yield [name, *(f"{value:.3f}" for value in rows[-1])]
    if rows:
        yield ["mean", *(f"{value:.3f}" for value in np.mean(rows, 0))]


def generated(n_rows: int, n_features: int = 20, rank: int = 5) -> Table:
    """A noisy table of low rank, with every other column cut into four categories."""
    rng = np.random.default_rng(0)
    columns = rng.normal(size=(rank, n_features))
    matrix = rng.normal(size=(n_rows, rank)) @ columns + rng.normal(0, 0.5, (n_rows, n_features))
    matrix[:, ::2] = np.digitize(matrix[:, ::2], (-1.5, 0, 1.5))
    features = [
        ContinuousVariable(f"x{i}") if i % 2 else DiscreteVariable(f"x{i}", tuple("abcd"))
        for i in range(n_features)
    ]
    return Table.from_numpy(Domain(features), matrix)


def measure_once(job: Callable[[], Any]) -> Measured:
    """For a job too slow to run twice. Tracing costs little when it allocates few, large arrays."""
    tracemalloc.start()
    start = time.perf_counter()
    result = job()
    seconds, peak = time.perf_counter() - start, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return Measured(result, seconds, peak / 1e6)


def speed(data: Table) -> Iterator[list[Any]]:
    gappy = hide(data, 0)
    hidden = np.isnan(gappy.X) & ~np.isnan(data.X)
    peer = None
    for name, impute in (
        ("KNNImputer, one-hot", one_hot(KNNImputer())),
        ("MF Imputer, fixed settings", of_orange(MFImputer(search=False))),
        ("MF Imputer, with the search", of_orange(MFImputer())),
    ):
        run = (measure if peer else measure_once)(lambda impute=impute: impute(gappy))
        peer = peer or run
        right = accuracy(data.X, run.result, hidden)
        yield [name, run.seconds, peer.seconds / run.seconds, run.megabytes, right]


def scaling() -> Iterator[list[Any]]:
    imputer = MFImputer(search=False, passes=8)
    for n_rows in (6_250, 62_500, 625_000):
        gappy = hide(generated(n_rows), 0)
        known = int((~np.isnan(gappy.X)).sum())
        run = measure(lambda gappy=gappy: imputer(gappy))
        each = 1e6 / known
        yield [known, run.seconds, run.seconds * each, run.megabytes, run.megabytes * each]


def run(folder: Path | None) -> None:
    ours, simple = of_orange(MFImputer()), of_orange(Impute())
    hidden = (
        f"{HIDDEN_SHARE:.0%} hidden, mean of {SEEDS} seeds, at most {MOST_ROWS:,} complete rows"
    )
    print_table(
        f"Imputing categories: accuracy ({hidden})",
        ["table", "mode", "KNNImputer", "MF Imputer"],
        scores(CATEGORICAL, folder, [simple, one_hot(KNNImputer()), ours], accuracy),
    )
    peers = [standardised(KNNImputer()), standardised(IterativeImputer(random_state=0))]
    print_table(
        f"Imputing numbers: RMSE in standard deviations ({hidden})",
        ["table", "mean", "KNNImputer", "IterativeImputer", "MF Imputer"],
        scores(NUMERIC, folder, [simple, *peers, ours], relative_rmse),
    )
    name, data = "mushroom", load("mushroom", folder)
    if data is None:
        name, data = "generated categories", generated(8124, 44)[:, ::2]
    print_table(
        f"Imputing {name}, {len(data):,} rows with {HIDDEN_SHARE:.0%} hidden",
        ["imputer", "seconds", "times as fast as KNNImputer", "MB", "accuracy"],
        speed(data),
    )
    print_table(
        "MF Imputer on generated tables of 20 features (fixed settings, 8 passes)",
        ["known cells", "seconds", "µs a cell", "MB", "bytes a cell"],
        scaling(),
    )
