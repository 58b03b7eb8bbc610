"""The made-up table of the example on noisy data. Run this module to write it."""

from pathlib import Path

import numpy as np

from orangecontrib.fca import workflows

PATTERNS = (
    ("fever", "headache", "aching muscles", "chills", "cough"),
    ("cough", "runny nose", "sneezing", "sore throat", "hoarseness"),
    ("runny nose", "sneezing", "itchy eyes", "wheezing", "rash"),
    ("fever", "nausea", "vomiting", "diarrhoea", "cramps"),
)
SYMPTOMS = tuple(dict.fromkeys(symptom for pattern in PATTERNS for symptom in pattern))


def symptoms_csv(n_patients: int = 300, flipped: float = 0.05, gaps: float = 0.05) -> str:
    """Each patient has one pattern, and one in eight has the first as well."""
    random = np.random.RandomState(0)
    intents = np.array([np.isin(SYMPTOMS, pattern) for pattern in PATTERNS])
    matrix = intents[random.randint(len(PATTERNS), size=n_patients)]
    matrix[random.rand(n_patients) < 1 / 8] |= intents[0]
    matrix ^= random.rand(*matrix.shape) < flipped
    cells = np.where(random.rand(*matrix.shape) < gaps, "?", np.where(matrix, "1", "0"))
    rows = [[f"P{number}", *row] for number, row in enumerate(cells, 1)]
    return "".join(",".join(row) + "\n" for row in [["patient", *SYMPTOMS], *rows])


if __name__ == "__main__":
    Path(workflows.__file__).with_name("symptoms.csv").write_text(symptoms_csv(), "utf-8")
