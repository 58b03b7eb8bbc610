"""Small tables for tests."""

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table


def categorical_table(codes, classes=None, values=("a", "b", "c")):
    codes = np.asarray(codes, float)
    features = [DiscreteVariable(f"x{index}", values) for index in range(codes.shape[1])]
    class_var = None if classes is None else DiscreteVariable("y", ("no", "yes"))
    return Table.from_numpy(Domain(features, class_var), codes, classes)


def numeric_table(matrix, classes=None):
    features = [ContinuousVariable(f"x{index}") for index in range(matrix.shape[1])]
    class_var = None if classes is None else DiscreteVariable("y", ("no", "yes"))
    return Table.from_numpy(Domain(features, class_var), matrix, classes)
