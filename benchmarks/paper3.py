"""The third paper's experiment: hide cells, complete them, and score the concepts."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from orangecontrib.fca import MFImputer, Scaling
from orangecontrib.fca.evaluation.experiment import hide_and_complete

from .measure import print_table
from .tables import available, complete_rows

# In rows. Soybean has millions of concepts, so only those of half of its 562 rows count.
MIN_SUPPORT = {"zoo": 0, "vote": 0, "soybean": 281}
SEEDS = 5
WAYS = ("concepts", "extents", "intents")


def run(folder: Path | None) -> None:
    imputers = {"Paper's method": MFImputer(method="paper"), "MF Imputer": MFImputer()}
    experiments = {
        name: hide_and_complete(
            complete_rows(data),
            imputers,
            Scaling(negations=True),
            repeats=SEEDS,
            min_support=MIN_SUPPORT[name],
        )
        for name, data in available(MIN_SUPPORT, folder)
    }

    def intent_f1() -> Iterator[list[Any]]:
        for name, experiment in experiments.items():
            means = experiment.scores("intents", "f1").mean(axis=2)
            cells = experiment.cell_scores("accuracy").mean(axis=2)
            for rate, scores, right in zip(experiment.rates, means.T, cells.T, strict=True):
                pairs = (f"{f1:.3f} ({own:.3f})" for f1, own in zip(scores, right, strict=True))
                yield [name, MIN_SUPPORT[name], f"{rate:.0%}", *pairs]

    def three_ways() -> Iterator[list[Any]]:
        for name, experiment in experiments.items():
            means = [
                [
                    experiment.scores(way, measure).mean(axis=2)
                    for measure in ("precision", "recall")
                ]
                for way in WAYS
            ]
            for at, rate in enumerate(experiment.rates):
                for by, imputer in enumerate(experiment.imputers):
                    pairs = (f"{p[by, at]:.3f} / {r[by, at]:.3f}" for p, r in means)
                    yield [name, f"{rate:.0%}", imputer, *pairs]

    print_table(
        f"Intent F1 (and cell accuracy) after imputation (complete rows, mean of {SEEDS} seeds)",
        ["table", "minimum support", "hidden", "mode", "paper's method", "MF Imputer"],
        intent_f1(),
    )
    print_table(
        "Precision / recall after imputation (the same runs)",
        ["table", "hidden", "imputer", *WAYS],
        three_ways(),
    )
