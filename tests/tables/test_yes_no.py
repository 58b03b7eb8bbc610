"""The rule for yes/no columns, as scaling, the writers and `tidied` apply it."""

import pickle

import numpy as np
import pytest
from Orange.classification import TreeLearner
from Orange.data import Domain, Table

from orangecontrib.fca import Scaling
from orangecontrib.fca.scaling.settings import fit_scaling
from orangecontrib.fca.tables.columns import Kind, column_kinds, object_names, true_codes
from orangecontrib.fca.tables.misread import check_table
from orangecontrib.fca.tables.tidy import tidied
from tests.scaling.test_scaling import column, extents
from tests.typed_tables import ATTRIBUTES, CROSSES, OBJECTS, ROUTES, opened, typed

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:tests")

EXTENTS = {a: np.flatnonzero(c).tolist() for a, c in zip(ATTRIBUTES, CROSSES.T, strict=True)}
MARKS = [
    (["x"], [""]), (["x"], ["-"]), (["x"], ["0"]), (["X"], ["."]), (["+"], ["-"]), (["+"], ["–"]),
    (["✓"], ["✗"]), (["✔️"], ["❌"]), (["✓"], ["x"]), (["✗"], [""]), (["•"], [""]), (["1"], [""]),
    (["yes"], [""]), (["ja"], [""]), (["TRUE"], ["FALSE"]), (["x", "1"], [""]),
    (["X", "x", "yes", "✓", "+", "1"], [""]), (["x ", " x", "x"], ["", " "]),
]  # fmt: skip


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(("yes", "no"), MARKS, ids=str)
def test_any_marks_give_the_same_context_and_the_same_file(tmp_path, route, yes, no):
    data = opened(tmp_path, typed(yes, no), route)
    scaled = Scaling()(data)
    assert extents(scaled) == EXTENTS and object_names(scaled) == OBJECTS
    assert len(scaled.domain.metas) == 1
    assert fit_scaling(None, data).count_gaps(data) == 0
    assert check_table(data).signs == []
    data.save(path := str(tmp_path / "saved.cxt"))
    assert extents(Table(path)) == EXTENTS and object_names(Table(path)) == OBJECTS


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(("yes", "no"), [("yes", "no"), ("y", "n"), ("oui", "non")])
def test_words_keep_two_attributes_unless_the_switch_is_on(tmp_path, route, yes, no):
    data = opened(tmp_path, typed([yes], [no], repeats=3), route)[:6]
    both = extents(Scaling()(data))
    assert len(both) == 8 and {a: both[f"{a}={yes}"] for a in ATTRIBUTES} == EXTENTS
    assert extents(Scaling(yes_no_as_one=True)(data)) == EXTENTS


def test_spellings_of_one_answer_are_one_attribute():
    data = column([0, 1, 2, 3, 4], ("No", "Yes", "n/a", "no ", "yes"))
    assert extents(Scaling()(data)) == {"c=No": [0, 3], "c=Yes": [1, 4]}
    assert fit_scaling(None, data).count_gaps(data) == 1


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("gap", ["n/a", "N/A", "#N/A", "?", "", "-"])
def test_a_gap_among_zeros_and_ones(tmp_path, route, gap):
    data = opened(tmp_path, typed("1", "0").replace("bee,1", f"bee,{gap}"), route)
    scaled = extents(Scaling(negations=True)(data))
    assert (len(scaled), scaled["wings"], scaled["not wings"]) == (8, [3], [1, 2, 4, 5])
    assert fit_scaling(None, data).count_gaps(data) == 1
    with pytest.raises(OSError, match="'wings' has missing cells"):
        data.save(str(tmp_path / "refused.cxt"))


@pytest.mark.parametrize("values", [("N", "NE"), ("x", "y"), ("+", "-", "0"), ("f", "m")])
def test_codes_are_not_answers(values):
    assert column_kinds(column(range(len(values)), values)) == [Kind.CATEGORICAL]


def test_the_reading_of_blanks_is_said(tmp_path):
    assert check_table(opened(tmp_path, typed("x"))).notes == []
    assert "read as no in 'wings'" in check_table(opened(tmp_path, typed("1"))).notes[0]
    data = opened(tmp_path, "name,a,b\nr,1,0\ns,,1\nt,1,0\nu,,0\nv,1,1\n")
    assert "read as gaps in 'a'" in check_table(data).notes[0]
    assert fit_scaling(None, data).count_gaps(data) == 2
    data = opened(tmp_path, typed("x", ["-", ""]))
    assert "read as gaps" in check_table(data).notes[0] and extents(Scaling()(data)) == EXTENTS


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(("yes", "no"), MARKS, ids=str)
def test_a_tidied_table_needs_no_more_reading(tmp_path, route, yes, no):
    data = opened(tmp_path, typed(yes, no), route)
    tidy = tidied(data)
    assert tidied(tidy) is tidy
    for variable, kind in zip(tidy.domain.attributes, column_kinds(tidy), strict=True):
        cells = tidy.get_column(variable)
        true = true_codes(variable) if variable.is_discrete else [1]
        assert np.flatnonzero(np.isin(cells, true)).tolist() == EXTENTS[variable.name.strip()]
        assert kind is Kind.MARK or not np.isnan(cells).any()
    np.testing.assert_equal(data.transform(pickle.loads(pickle.dumps(tidy.domain))).X, tidy.X)


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("training", [(["x"], [""]), (["1"], ["0"]), (["x", "X", "1", "+"], [""])])
def test_new_rows_may_use_other_marks(tmp_path, route, training):
    domain = Scaling()(opened(tmp_path, typed(*training), route)).domain
    for marks in (["✓"], ["-"]), (["1"], ["0"]):
        assert extents(opened(tmp_path, typed(*marks), route).transform(domain)) == EXTENTS


def test_a_model_reads_marks_that_were_taken_for_text(tmp_path):
    data = opened(tmp_path, typed(["x ", " x", "x"], ["", " "]), "CSV File Import")
    assert data.domain["fur"].is_string
    class_var = column([0], ("a", "b")).domain[0]
    data = Table.from_numpy(
        Domain(data.domain.attributes, class_var, data.domain.metas),
        data.X,
        CROSSES[:, 1],
        data.metas,
    )
    model = TreeLearner(preprocessors=[Scaling()])(data)
    assert model(data).tolist() == CROSSES[:, 1].tolist()
