"""The first paper's experiment: accuracy with factors over accuracy without."""

import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from Orange.data import Table
from Orange.evaluation import CrossValidation
from Orange.modelling import KNNLearner

from benchmarks.measure import print_table
from benchmarks.tables import CATEGORICAL_SIX, available, complete_rows, orange_tree
from orangecontrib.fca import BooleanFactors, FactorExtend, FactorReplace, Scaling

WEKA = Path("/usr/share/java/weka.jar")  # from Debian's weka package
TRAINING_SAMPLE = 100  # rows of each fold on which training accuracy is taken; IB1 is quadratic

Scorer = Callable[[Table, Table, Table], list[float]]


def variants() -> dict[str, Callable[[Table], Table]]:
    scaling = Scaling(negations=True)
    found = {"original": lambda data: data, "one-hot alone": scaling}
    for name, preprocessor in (("Replace", FactorReplace), ("Extend", FactorExtend)):
        for weight in (1, 0.5, 0):
            factors = BooleanFactors(cover_weight=weight, scaling=scaling)
            found[f"{name}, w = {weight}"] = preprocessor(factors)
    return found


def run(folder: Path | None) -> None:
    with weka() as score_weka:
        scorers = [score_weka, score_orange] if score_weka else [score_orange]
        accuracy = {
            name: cross_validate(complete_rows(data), scorers)
            for name, data in available(CATEGORICAL_SIX, folder)
        }
    learners = (["Id3", "J48", "IB1"] if score_weka else []) + ["Tree", "kNN"]
    scores = np.array(list(accuracy.values()))  # tables, variants, learners, (training, test)
    ratios = scores / scores[:, :1]
    print_table(
        f"Paper 1: mean ratio of accuracy, training / test, on {', '.join(accuracy)}",
        ["features", *learners],
        (
            [variant, *(f"{seen:.3f} / {test:.3f}" for seen, test in row)]
            for variant, row in list(zip(variants(), ratios.mean(axis=0), strict=True))[1:]
        ),
    )
    replace = list(variants()).index("Replace, w = 0")
    print_table(
        "Paper 1: test accuracy, original → Replace at w = 0",
        ["table", *learners],
        (
            [name, *(f"{a:.3f} → {b:.3f}" for a, b in table[[0, replace], :, 1].T)]
            for name, table in accuracy.items()
        ),
    )


def cross_validate(data: Table, scorers: list[Scorer]) -> np.ndarray:
    """Ten folds, three times over on small tables. Both accuracies use the true labels."""
    folds = []
    for seed in range(3 if len(data) < 1000 else 1):
        for train, test in CrossValidation(k=10, random_state=seed).get_indices(data):
            folds.append([])
            for preprocess in variants().values():
                fitted = preprocess(data[train])
                seen = data[train[:TRAINING_SAMPLE]].transform(fitted.domain)
                unseen = data[test].transform(fitted.domain)
                folds[-1].append([x for score in scorers for x in score(fitted, seen, unseen)])
    return np.mean(folds, axis=0).reshape(len(folds[0]), -1, 2)


def score_orange(train: Table, seen: Table, test: Table) -> list[float]:
    models = [learner(train) for learner in (orange_tree(), KNNLearner())]
    return [np.mean(model(rows) == rows.Y) for model in models for rows in (seen, test)]


@contextmanager
def weka() -> Iterator[Scorer | None]:
    if not WEKA.exists() or not shutil.which("javac"):
        print("(Id3, J48 and IB1 are skipped: they need `apt-get install weka default-jdk`)")
        yield None
        return
    command = ["java", "-cp", str(WEKA), str(Path(__file__).with_name("WekaFolds.java"))]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        tempfile.TemporaryDirectory() as place,
        subprocess.Popen(command, text=True, **pipes) as java,
    ):

        def score(*tables: Table) -> list[float]:
            for name, table in zip(("train", "seen", "test"), tables, strict=True):
                write_arff(table, Path(place, f"{name}.arff"))
            print(place, file=java.stdin, flush=True)
            return [float(word) for word in java.stdout.readline().split()]

        yield score


def write_arff(data: Table, path: Path) -> None:
    """Write a complete categorical table, with a letter for each value."""
    header = ["@relation fold"]
    for index, variable in enumerate(data.domain.variables):
        letters = ",".join(chr(ord("a") + code) for code in range(len(variable.values)))
        header.append(f"@attribute c{index} {{{letters}}}")
    text = np.full((len(data), 2 * len(data.domain.variables)), ord(","), np.uint8)
    text[:, ::2] = np.column_stack([data.X, data.Y]) + ord("a")
    text[:, -1] = ord("\n")
    path.write_bytes("\n".join([*header, "@data\n"]).encode() + text.tobytes())
