import numpy as np
import pytest
from Orange.data import Table
from Orange.preprocess import Impute, Normalize

from orangecontrib.fca import MFImputer, concept_precision_recall, hide_and_complete, hide_cells
from orangecontrib.fca.evaluation import differences
from tests.evaluation.test_evaluation import COMPLETED, ZOO, anew, counts
from tests.scaling.test_scaling import column
from tests.typed_tables import opened, typed

ONCE = {"rates": [0.2], "repeats": 1}


def test_cell_scores_equal_those_by_hand():
    heart = Table("heart_disease")
    experiment = hide_and_complete(heart, [Impute(), lambda data: data], min_support=99, **ONCE)
    gappy = hide_cells(heart, 0.2)
    hidden, filled = np.isnan(gappy.X) & ~np.isnan(heart.X), Impute()(gappy).X
    is_category = np.array([v.is_discrete for v in heart.domain.attributes])
    errors = np.abs(filled - heart.X) / np.nanstd(heart.X, 0)
    _, accuracy, of_nothing = experiment.cell_scores("accuracy").ravel()
    assert (accuracy, of_nothing) == ((filled == heart.X)[hidden & is_category].mean(), 0)
    error = experiment.cell_scores("error")[1].item()
    assert error == pytest.approx(errors[hidden & ~is_category].mean())
    assert experiment.to_table().get_column("Cell error")[3] == error
    assert np.isnan(hide_and_complete(ZOO, **ONCE).cell_scores("error")).all()


def test_an_imputer_that_fails_does_not_stop_the_others():
    calls = []

    def late(data):
        calls.append(1 / (1 - len(calls)))
        return Impute()(data)

    iris, imputers = Table("iris"), {"late": late, "scaler": Normalize(), "Orange": Impute()}
    with pytest.warns(UserWarning) as given:
        experiment = hide_and_complete(iris, imputers, repeats=2)
    assert experiment.imputers == ("Mode or mean", "Orange") and len(given) == 2
    causes = dict(experiment.failures)
    assert "ZeroDivisionError" in causes["late"] and "changed known cells" in causes["scaler"]
    alone = hide_and_complete(iris, [Impute()], repeats=2)
    np.testing.assert_equal(experiment.scores(), alone.scores())


def test_any_error_of_the_callback_cancels():
    inside = []

    def slow(data, callback):
        inside.append(True)
        callback(0.5)

    def cancel(_fraction):
        if inside and inside.pop():
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        hide_and_complete(ZOO, [slow, Impute()], callback=cancel)


@pytest.mark.parametrize("renew", [lambda data: data, anew])
def test_versions_are_compared_on_what_they_share(renew):
    fewer = COMPLETED.transform(type(ZOO.domain)(COMPLETED.domain[2:16], None, ZOO.domain.metas))
    with pytest.warns(UserWarning, match="10 rows of the reference; 6 rows of the est.*2 columns"):
        scores = concept_precision_recall(ZOO[:95], renew(fewer[10:]), shared=True)
    expected = concept_precision_recall(ZOO[10:95, 2:16], fewer[10:95])
    assert counts(scores) == counts(expected) and scores.n_different == expected.n_different > 0
    assert scores.left_out.reference_columns == ("hair", "feathers")
    with pytest.raises(ValueError, match="share no column"):
        concept_precision_recall(ZOO, Table("iris"), shared=True)


@pytest.mark.parametrize("convert", [lambda data: data, Table.to_sparse])
def test_differences_list_each_cell(convert, monkeypatch):
    scores = concept_precision_recall(convert(ZOO), convert(COMPLETED[::-1]))
    expected = [
        [ZOO.metas[row, 0], *(str(data[int(row), int(at)]) for data in (ZOO, COMPLETED))]
        for row, at in zip(*np.nonzero(ZOO.X != COMPLETED.X), strict=True)
    ]
    assert [cells[1:] for cells in scores.differences().metas.tolist()] == [e[1:] for e in expected]
    assert scores.differences().metas[0, 0] == expected[0][0]
    assert len(concept_precision_recall(convert(ZOO), convert(ZOO)).differences()) == 0
    monkeypatch.setattr(differences, "MAX_LISTED_CELLS", 3)
    cut = concept_precision_recall(ZOO, COMPLETED).differences()
    assert len(cut) == 3 and f"of {len(expected)}" in cut.attributes["note"]


def test_gaps_and_new_categories_are_differences():
    nan = np.nan
    old, new = column([0, 1, nan, nan, 0], "ab"), column([0, 1, 1, nan, nan], "ac")
    cells = concept_precision_recall(old, new).differences()
    assert cells.metas.tolist() == [["2", "b", "c"], ["3", "", "c"], ["5", "a", ""]]
    assert [row["Change"].value for row in cells] == ["changed", "filled", "emptied"]


def test_yes_and_no_match_whatever_their_marks(tmp_path):
    crosses, digits = opened(tmp_path, typed()), opened(tmp_path, typed(("1",), ("0",)))
    for pair in ((crosses, digits), (digits, crosses)):
        scores = concept_precision_recall(*pair)
        assert (scores.n_different, scores.concepts.f1) == (0, 1)


@pytest.mark.filterwarnings("ignore:Empty cells")
def test_blanks_of_a_cross_table_are_hidden_and_imputed_as_no(tmp_path):
    data = opened(tmp_path, typed(("1",), repeats=12))
    mode, ours = hide_and_complete(data, [MFImputer()], **ONCE).cell_scores().ravel()
    assert ours > mode + 0.1 > 0.4
