"""Weka's rule learners, JRip and PART, at their defaults."""

import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from Orange.data import Table

WEKA = Path("/usr/share/java/weka.jar")  # from Debian's weka package
NAMES = ("JRip", "PART")

# For each learner, its test rows' probabilities, its rules and its tests.
Fit = Callable[[Table, Table], dict[str, tuple[np.ndarray, float, float]]]


@contextmanager
def weka_rules() -> Iterator[Fit]:
    if not WEKA.exists() or not shutil.which("javac"):
        print("(JRip and PART are skipped: they need `apt-get install weka default-jdk`)")
        yield lambda train, test: {}
        return
    command = ["java", "-cp", str(WEKA), str(Path(__file__).with_name("WekaRules.java"))]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        tempfile.TemporaryDirectory() as place,
        subprocess.Popen(command, text=True, **pipes) as java,
    ):

        def fit(train: Table, test: Table) -> dict[str, tuple[np.ndarray, float, float]]:
            Path(place, "train.arff").write_text(arff(train))
            Path(place, "test.arff").write_text(arff(test))
            print(place, file=java.stdin, flush=True)
            lines = {name: np.array(java.stdout.readline().split(), float) for name in NAMES}
            return {name: (x[2:].reshape(len(test), -1), x[0], x[1]) for name, x in lines.items()}

        yield fit


def arff(data: Table) -> str:
    """Any mix of numbers, categories and gaps. A category is written as its index."""
    lines = ["@relation fold"]
    for index, variable in enumerate(data.domain.variables):
        kind = "numeric"
        if variable.is_discrete:
            kind = "{" + ",".join(map(str, range(max(len(variable.values), 1)))) + "}"
        lines.append(f"@attribute c{index} {kind}")
    rows = np.column_stack([data.X, data.Y]).tolist()
    cells = (",".join(f"{value:.15g}".replace("nan", "?") for value in row) for row in rows)
    return "\n".join([*lines, "@data", *cells, ""])
