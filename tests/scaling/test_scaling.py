import operator
import pickle

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from Orange.classification import TreeLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, TimeVariable
from Orange.evaluation import CrossValidation

from orangecontrib.fca import Scale, Scaling, core
from orangecontrib.fca.scaling.settings import fit_scaling

NAN = np.nan


def column(cells, values=None):
    variable = ContinuousVariable("c") if values is None else DiscreteVariable("c", values)
    return Table.from_numpy(Domain([variable]), np.array(cells, float).reshape(-1, 1))


def extents(table):
    """Each attribute's name, and the rows that have it."""
    matrix = table.X.toarray() if sp.issparse(table.X) else table.X
    assert np.isin(matrix, (0, 1)).all()
    names = [variable.name for variable in table.domain.attributes]
    return dict(zip(names, (np.flatnonzero(cells).tolist() for cells in matrix.T), strict=True))


def students():
    marks = [[3, 3, 2], [2, 2, 1], [2, 2, 2], [3, 2, 2], [2, 3, 2]]
    return Table.from_numpy(Domain([ContinuousVariable(f"T{n}") for n in (1, 2, 3)]), marks)


@pytest.mark.parametrize(
    "values", [("0", "1"), ("False", "True"), ("FALSE", " true"), ("0.0", "1.00"), None]
)
def test_a_boolean_column_is_one_attribute_and_a_gap_is_neither(values):
    data = column([0, 1, NAN], values)
    assert extents(Scaling()(data)) == {"c": [1]}
    assert extents(Scaling(negations=True)(data)) == {"not c": [0], "c": [1]}
    assert fit_scaling(None, data).count_gaps(data) == 1


def test_boolean_values_go_by_name_not_by_code():
    assert extents(Scaling()(column([0, 1], ("true", "false")))) == {"c": [0]}
    assert extents(Scaling()(column([0, 1, 2], ("1", "0", "1.0")))) == {"c": [0, 2]}
    assert extents(Scaling()(column([0, 0], ("0",)))) == {"c": []}


@pytest.mark.parametrize("values", [("X", "x"), ("×", "✓")])
def test_an_empty_cell_of_a_mark_column_is_no(values):
    data = column([0, NAN, 1], values)
    assert extents(Scaling(negations=True)(data)) == {"not c": [1], "c": [0, 2]}
    for scaling in (None, Scaling(scales={"c": "nominal"})):
        assert fit_scaling(scaling, data).count_gaps(data) == 0


def test_other_categories_get_an_attribute_for_each_value_that_occurs():
    assert extents(Scaling()(column([0, 1], ("no", "yes")))) == {"c=no": [0], "c=yes": [1]}
    assert extents(Scaling()(column([2, NAN, 0], tuple("abc")))) == {"c=a": [2], "c=c": [0]}


def test_numbers_get_three_intervals():
    data = column([1, 2, 3, 4, 5, 6, NAN, NAN, NAN]).copy()
    with data.unlocked():
        data.X[7:, 0] = np.inf, -np.inf
    scaled = Scaling()(data)
    assert extents(scaled) == {"c < 2.5": [0, 1, 8], "2.5 ≤ c < 4.5": [2, 3], "c ≥ 4.5": [4, 5, 7]}


def test_times_are_named_as_dates():
    variable = TimeVariable("day")
    days = [[variable.parse(f"2020-01-{day:02}")] for day in (1, 3, 5, 7, 9, 11)]
    scaled = Scaling()(Table.from_numpy(Domain([variable]), days))
    assert extents(scaled)["day < 2020-01-04"] == [0, 1]


def test_zoo_and_what_is_carried_along():
    zoo = Table("zoo")
    scaled = Scaling()(zoo)
    assert (scaled.X.shape[1], len(core.find_concepts(scaled.X))) == (21, 357)
    assert len(core.find_concepts(Scaling(negations=True)(zoo).X)) == 4569
    assert (scaled.domain.class_vars, scaled.domain.metas) == (
        zoo.domain.class_vars,
        zoo.domain.metas,
    )
    for part in ("Y", "metas", "ids"):
        np.testing.assert_equal(getattr(scaled, part), getattr(zoo, part))
    assert extents(Scaling()(scaled)) == extents(scaled)


def test_the_students_have_six_concepts_and_the_bottom_has_none_of_them():
    found = core.find_concepts(Scaling(numeric=Scale("ordinal", [1, 2, 3]))(students()).X)
    assert sorted(found.supports) == [0, 1, 2, 2, 4, 5]


RELATIONS = {
    "=": operator.eq, "≠": lambda cell, value: cell < value or cell > value,
    " ≥ ": operator.ge, " ≤ ": operator.le, " < ": operator.lt,
}  # fmt: skip
CELLS = st.lists(st.sampled_from([0, 1, 2, 3, NAN]), max_size=70).map(lambda c: [*c, 0, 2, 3])


def by_definition(cells, signs, points):
    return {
        f"c{sign}{label}": [row for row, cell in enumerate(cells) if RELATIONS[sign](cell, point)]
        for sign in signs
        for label, point in points.items()
    }


@pytest.mark.parametrize(
    ("kind", "for_categories", "for_numbers"),
    [
        ("nominal", ["="], ["="]),
        ("ordinal", [" ≥ "], [" ≥ "]),
        ("ordinal-descending", [" ≤ "], [" ≤ "]),
        ("interordinal", [" ≤ ", " ≥ "], [" ≤ ", " ≥ "]),
        ("dichotomic", ["=", "≠"], [" < ", " ≥ "]),
        ("omit", [], []),
    ],
)
@given(cells=CELLS)
def test_each_scale_equals_its_definition(kind, for_categories, for_numbers, cells):
    values = ("low", "mid", "high", "extreme")  # ordered as listed, not by alphabet
    seen = {value: code for code, value in enumerate(values) if code in cells}
    scaled = Scaling(categorical=kind)(column(cells, values))
    assert extents(scaled) == by_definition(cells, for_categories, seen)
    for scale, points in [
        (Scale(kind, [2, 0.5]), {"0.5": 0.5, "2": 2}),
        (Scale(kind, discretizer="values"), {str(code): code for code in seen.values()}),
    ]:
        scaled = Scaling(scales={"c": scale})(column(cells))
        assert extents(scaled) == by_definition(cells, for_numbers, points)


@pytest.mark.parametrize("discretizer", ["equal-frequency", "equal-width", "entropy"])
def test_an_intervals_name_states_exactly_its_rows(discretizer):
    data = Table("housing" if discretizer != "entropy" else "iris")
    scaled = Scaling(numeric=Scale("intervals", discretizer=discretizer, n_intervals=4))(data)
    assert (scaled.X.sum(axis=1) >= len(data.domain.attributes) - 1).all()  # CHAS is Boolean
    for name, rows in extents(scaled).items():
        if name == "CHAS":
            continue
        low, _, rest = name.rpartition(" ≤ ")
        rest, _, high = rest.partition(" < ")
        rest, _, at_least = rest.partition(" ≥ ")
        cells = data.get_column(rest)
        inside = (cells >= float(low or at_least or "-inf")) & (cells < float(high or "inf"))
        assert rows == np.flatnonzero(inside).tolist()


def test_constant_empty_and_absent_columns():
    assert extents(Scaling()(column([7, 7]))) == {"c=7": [0, 1]}
    assert extents(Scaling()(column([NAN, NAN]))) == {"c": []}
    assert len(Scaling()(Table("heart_disease")[:0])) == 0
    with pytest.warns(UserWarning, match="no column"):
        Scaling(scales={"typo": "omit"})(column([7]))


def test_new_rows_go_by_the_names_of_their_values():
    scaled = Scaling()(column([0, 1], ("a", "b", "c")))
    new = column([0, 1, 2, 3, NAN], ("unseen", "c", "b", "a"))
    assert extents(new.transform(scaled.domain)) == {"c=a": [3], "c=b": [2]}


def test_sparse_equals_dense_and_stays_sparse():
    data = Table("heart_disease")
    for scaling in (Scaling(True), Scaling(categorical="dichotomic", numeric="interordinal")):
        scaled = scaling(data.to_sparse())
        assert sp.issparse(scaled.X)
        assert extents(scaled) == extents(scaling(data))


def test_pickles_scale_as_before():
    data, scaling = Table("heart_disease"), Scaling(scales={"age": Scale("ordinal", [50])})
    scaled = scaling(data)
    restored_scaling, restored_domain = pickle.loads(pickle.dumps((scaling, scaled.domain)))
    assert restored_domain == scaled.domain
    assert extents(restored_scaling(data)) == extents(scaled)
    assert extents(data.transform(restored_domain)) == extents(scaled)


def test_each_fold_gets_its_own_cuts():
    iris = Table("iris")
    results = CrossValidation(k=3, store_models=True)(iris, [TreeLearner()], preprocessor=Scaling())
    domains = [model.domain for (model,) in results.models]
    assert len({tuple(a.name for a in domain.attributes) for domain in domains}) == 3
    for domain, fold in zip(domains, results.folds, strict=True):
        training = iris[np.setdiff1d(np.arange(150), results.row_indices[fold])]
        assert domain == Scaling()(training).domain
    assert (results.predicted[0] == results.actual).mean() > 0.85


def test_clashing_names_are_numbered():
    domain = Domain([DiscreteVariable("a", ("b",))], DiscreteVariable("a=b", ("y",)))
    scaled = Scaling()(Table.from_numpy(domain, [[0]], [0]))
    assert list(extents(scaled)) != ["a=b"] and scaled.domain.class_var.name == "a=b"


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: Scaling(numeric="ordnial"), "Unknown scale"),
        (lambda: Scale("ordinal", [NAN]), "finite"),
        (lambda: Scaling(categorical="intervals")(column([0], ("a",))), "categorical"),
        (lambda: Scaling(numeric="boolean")(column([5])), "not Boolean"),
        (lambda: Scaling(numeric="nominal")(column(range(1001))), "at most 1,000"),
        (
            lambda: Scaling(numeric=Scale("ordinal", discretizer="entropy"))(column([2, 3])),
            "categorical class",
        ),
    ],
)
def test_refusals_name_the_cause(attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt()
