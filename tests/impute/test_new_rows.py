import pickle

import numpy as np
import pytest
from Orange.classification import LogisticRegressionLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table
from Orange.evaluation import CA, CrossValidation
from Orange.preprocess import Continuize
from Orange.preprocess.score import InfoGain

from orangecontrib.fca import MFImputer, Scaling, hide_cells
from orangecontrib.fca.impute.saved import ApplyImputer, SavedImputer, imputer_in
from tests.impute.test_impute import HEART, NAN, both_methods, table
from tests.typed_tables import CROSSES, ROUTES, opened, typed

pytestmark = pytest.mark.usefixtures("brief_searches")

MASS, LENGTH = ContinuousVariable("mass"), ContinuousVariable("length")


def birds(method="posterior"):
    features = [DiscreteVariable("kind", ("auk", "tern")), MASS, LENGTH]
    rows = [[0, 9, 4], [1, 1, 3]] * 20 + [[0, NAN, 4]]
    return MFImputer(method, search=False).fit(table(rows, features)), table(rows, features)


def new_birds():
    features = [DiscreteVariable("kind", ("gull", "tern")), MASS, LENGTH]
    return table([[0, 5, NAN], [1, NAN, 3], [NAN, 9, 4]], features)


@both_methods
def test_a_category_that_training_lacked_is_kept(method):
    model, _ = birds(method)
    with pytest.warns(UserWarning, match=r"are kept.*kind \('gull'\)"):
        filled = model(new_birds(), mark_imputed=True)
    assert [row["kind"].value for row in filled][:2] == ["gull", "tern"]
    assert not filled.has_missing_attribute()
    assert filled.get_column("kind imputed").tolist() == [0, 0, 1]
    assert model.features[0].values == ("auk", "tern")


def test_domain_conversion_leaves_it_missing_and_marks_every_filled_cell():
    model, training = birds()
    domain = pickle.loads(pickle.dumps(model(training, mark_imputed=True).domain))
    with pytest.warns(UserWarning, match=r"stay missing: kind \('gull'\)"):
        converted = new_birds().transform(domain)
    np.testing.assert_equal(converted.X[:, 0], [NAN, 1, 0])
    marks = [
        converted.get_column(f"{name} imputed").tolist() for name in ("kind", "mass", "length")
    ]
    assert marks == [[0, 0, 1], [0, 1, 0], [1, 0, 0]]


def test_text_in_a_number_column_is_not_guessed():
    model, training = birds()
    domain = Domain([training.domain["kind"], LENGTH], metas=[StringVariable("mass")])
    texts = np.array([["8"], ["<5"], ["n/a"]], object)
    with pytest.warns(UserWarning, match=r"stay missing: mass \('<5'\)"):
        filled = model(Table.from_numpy(domain, [[0, 4]] * 3, metas=texts))
    np.testing.assert_equal(filled.get_column("mass"), [8, NAN, 9])


def test_absent_and_further_columns_are_reported():
    model, _ = birds()
    data = table([[9, 4, 7]], [MASS, LENGTH, ContinuousVariable("age")])
    absent, further = model.notes(data)
    assert absent.endswith(": kind.") and further.endswith("metas: age.")
    with pytest.warns(UserWarning):
        assert model(data).get_column("age").tolist() == [7]
    with pytest.warns(UserWarning, match="lacks columns.*kind"):
        data.transform(model(birds()[1]).domain)


def test_raw_rows_pass_through_an_earlier_preprocessor():
    encoded = Continuize()(HEART)
    model = MFImputer(search=False).fit(encoded)
    assert model.notes(HEART) == []
    np.testing.assert_equal(model(HEART).X, model(encoded).X)


def test_left_columns_keep_their_gaps_and_still_inform():
    whole, left = MFImputer(search=False)(HEART), MFImputer(search=False, leave=["age"])(HEART)
    np.testing.assert_equal(left.X[:, 0], HEART.X[:, 0])
    np.testing.assert_equal(left.X[:, 1:], whole.X[:, 1:])
    np.testing.assert_equal(HEART.transform(left.domain).X, left.X)
    with pytest.warns(UserWarning, match="Did you mean 'age'"):
        MFImputer(search=False, leave="Age")(HEART)


def telling(role):
    """Only the class, or a meta, says anything of the one feature."""
    rng = np.random.default_rng(0)
    labels = np.arange(200.0) % 2
    truth = 10 * labels + rng.normal(size=200)
    cells = np.where(rng.random(200) < 0.5, NAN, truth)[:, None]
    label = [DiscreteVariable("label", ("a", "b"))]
    if role == "class":
        return Table.from_numpy(Domain([MASS], label), cells, labels), truth
    return Table.from_numpy(Domain([MASS], None, label), cells, metas=labels[:, None]), truth


@pytest.mark.parametrize(("role", "option"), [("class", "use_class"), ("meta", "use_metas")])
def test_metas_and_the_class_inform_only_when_asked(role, option):
    data, truth = telling(role)
    other = {"use_class": True, "use_metas": True, option: False}
    asked, unasked = MFImputer(**{option: True})(data), MFImputer(**other)(data)
    assert np.abs(asked.X[:, 0] - truth).mean() < 0.6 < 2 < np.abs(unasked.X[:, 0] - truth).mean()
    assert asked.domain.metas == data.domain.metas and asked.X.shape == data.X.shape
    converted = data.transform(asked.domain).X
    assert (converted == asked.X).all() == (role == "meta")


def test_cross_validation_does_not_leak_the_class():
    data, _ = telling("class")
    imputer, learners = MFImputer(use_class=True), [LogisticRegressionLearner()]
    for preprocessor in (imputer, ApplyImputer(imputer.fit(data))):
        assert CA(CrossValidation(k=3)(data, learners, preprocessor))[0] < 0.85
    assert CA(CrossValidation(k=3)(imputer(data), learners))[0] > 0.95


def test_a_saved_imputer_completes_and_predicts_nothing():
    model, training = birds()
    saved = pickle.loads(pickle.dumps(SavedImputer(model)))
    np.testing.assert_equal(saved(training).X, model(training).X)
    assert imputer_in(saved).settings == model.settings
    with pytest.raises(ValueError, match="predicts nothing"):
        saved(training, saved.Value)


def test_rank_scores_imputed_features():
    filled = MFImputer(search=False)(hide_cells(Table("zoo"), 0.1))
    for scorer in (InfoGain(), LogisticRegressionLearner().score_data):
        assert (np.asarray(scorer(filled)) > 0).all()


@pytest.mark.filterwarnings("ignore:Empty cells")
@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("yes", [("1",), ("yes",), ("x", "X ", "✓")])
def test_one_mark_with_blanks_has_no_gaps(tmp_path, route, yes):
    data = opened(tmp_path, typed(yes, repeats=3), route)
    model = MFImputer().fit(data)
    assert not model.gaps.any() and len(model.mark_columns) == 4
    np.testing.assert_equal(Scaling()(model(data)).X, Scaling()(data).X)


def test_it_says_that_blanks_were_read_as_no(tmp_path):
    with pytest.warns(UserWarning, match="Empty cells are read as no"):
        MFImputer()(opened(tmp_path, typed(("1",))))


@pytest.mark.parametrize("marks", [(("1",), ("0",)), (("x",), ("",)), (("x", "X"), ("-",))])
def test_not_available_is_a_gap_and_spellings_stay(tmp_path, marks):
    lines = [line.split(",") for line in typed(*marks, repeats=10).splitlines()]
    lines[3][1] = lines[4][1] = "n/a"
    data = opened(tmp_path, "".join(",".join(line) + "\n" for line in lines))
    model = MFImputer().fit(data)
    filled = model(data)
    assert model.gaps.tolist() == [2, 0, 0, 0]
    np.testing.assert_equal(Scaling()(filled).X, np.tile(CROSSES, (10, 1)))
    np.testing.assert_equal(filled.X[4:], data.X[4:])
