import pickle
import subprocess
import sys

import numpy as np
import pytest
import scipy.sparse as sp
from Orange.classification import KNNLearner, TreeLearner
from Orange.data import DiscreteVariable, Domain, Table
from Orange.data.table import DomainTransformationError
from Orange.evaluation import CA, CrossValidation
from Orange.modelling import KNNLearner as KNNFitter
from Orange.preprocess import Discretize, PreprocessorList

from orangecontrib.fca import BooleanFactors, FactorExtend, FactorReplace, Scale, Scaling
from orangecontrib.fca.factors.maps import FactorMap
from tests.small_tables import categorical_table, numeric_table
from tools.tic_tac_toe import tic_tac_toe

BY_CLASS = BooleanFactors(cover_weight=0)


def tree():
    return TreeLearner(binarize=True, min_samples_leaf=2, min_samples_split=5, max_depth=100)


def accuracy(data, learner, preprocessor=None, k=10):
    return CA(CrossValidation(k=k)(data, [learner], preprocessor=preprocessor))[0]


@pytest.fixture
def animals():
    names = ("gives birth", "four-legged", "hibernates", "mammal")
    *features, mammal = (DiscreteVariable(name, ("no", "yes")) for name in names)
    domain = Domain([DiscreteVariable("body", ("cold", "warm")), *features], mammal)
    rows = [[1, 1, 1, 0, 1], [1, 1, 0, 1, 1], [0, 0, 1, 1, 0], [1, 0, 0, 0, 0], [0, 1, 0, 0, 0]]
    return Table.from_list(domain, rows)


def test_the_papers_example(animals):
    model = BooleanFactors()(animals)
    assert [np.flatnonzero(row).tolist() for row in model(animals).X] == [
        [2, 5], [2, 4], [3], [0], [1],
    ]  # fmt: skip
    assert model.intents[2] == ["body=warm", "gives birth=yes"]
    fitted = TreeLearner(preprocessors=[FactorExtend()], min_samples_split=2)(animals)
    assert fitted.node_count() == 3
    assert fitted.root.attr.name == "F3: body=warm, gives birth=yes"


def test_h_undoes_g_at_exact_cover():
    data = Table("heart_disease")
    model = BooleanFactors()(data)
    restored = model.inverse_transform(model(data))
    np.testing.assert_array_equal(restored.X, Scaling()(data).X)
    assert [variable.name for variable in restored.domain.attributes] == model.attribute_names
    with pytest.raises(ValueError, match="lacks some"):
        model.inverse_transform(data)


def test_names_are_short_and_safe_but_the_intent_is_kept():
    data = Table("iris")
    model = BooleanFactors(cover_weight=0)(data)
    variables = model(data).domain.attributes
    assert any(variable.name.endswith(" more") for variable in variables)
    assert not any("<" in variable.name for variable in variables)
    assert [v.attributes["intent"] for v in variables] == [", ".join(i) for i in model.intents]


def test_description():
    zoo = Table("zoo")
    model = BooleanFactors()(zoo)
    factors, first = model.describe(zoo), model.object_factors[:, 0]
    assert factors.get_column("Rows").tolist() == model.object_factors.sum(axis=0).tolist()
    assert factors.get_column("Cumulative coverage")[-1] == 1
    mammals = zoo.domain.class_var.values.index("mammal") == zoo.Y
    assert factors.get_column("type=mammal")[0] == np.sum(first & mammals) > 0
    assert factors.attributes["intents"]["F1"] == model.intents[0]


def test_relabelling_below_exact_cover():
    codes = [[0, 0], [0, 1], [0, 2], [0, 2], [1, 0], [2, 1]]
    data = categorical_table(codes, [1, 1, 0, np.nan, 0, 0])
    first = BooleanFactors(max_factors=1)
    relabelled = FactorReplace(first)(data)
    np.testing.assert_array_equal(relabelled.Y, [1, 1, 1, np.nan, 0, 0])
    np.testing.assert_array_equal(data.transform(relabelled.domain).Y, data.Y)
    np.testing.assert_array_equal(FactorReplace(first, relabel=False)(data).Y, data.Y)
    np.testing.assert_array_equal(FactorReplace()(data).Y, data.Y)
    with data.unlocked():
        data.set_weights([1, 1, 5, 1, 1, 1])
    np.testing.assert_array_equal(FactorReplace(first)(data).Y, [0, 0, 0, np.nan, 0, 0])


def test_a_tie_goes_to_the_larger_class():
    data = categorical_table([[0], [0], [1]], [0, 1, 1])
    assert FactorReplace()(data).Y.tolist() == [1, 1, 1]


def test_no_leak_through_cross_validation():
    honest, leaky = [], []
    for seed in range(6):
        random = np.random.default_rng(seed)
        data = categorical_table(random.integers(0, 3, (300, 4)), random.permutation(300) % 2)
        honest.append(accuracy(data, tree(), FactorReplace(BY_CLASS), k=5))
        leaky.append(accuracy(FactorReplace(BY_CLASS)(data), tree(), k=5))
    assert abs(np.mean(honest) - 0.5) < 0.03
    assert np.mean(leaky) > 0.7


def test_folds_fit_on_training_rows_and_keep_test_labels():
    data, seen = Table("titanic")[::5], []

    class Spy(BooleanFactors):
        def __call__(self, data, callback=None):
            seen.append(set(data.ids))
            return super().__call__(data, callback)

    results = CrossValidation(k=3)(data, [tree()], preprocessor=FactorReplace(Spy(max_factors=2)))
    tested = [set(data.ids[results.row_indices[fold]]) for fold in results.folds]
    assert seen == [set(data.ids) - rows for rows in tested]
    np.testing.assert_array_equal(results.actual, data.Y[results.row_indices])


def test_replace_lifts_the_tree_on_tic_tac_toe():
    data = tic_tac_toe()
    assert (len(data), data.Y.sum()) == (958, 626)
    assert accuracy(data, tree()) < 0.96
    assert accuracy(data, tree(), FactorReplace(BY_CLASS)) >= 0.97


@pytest.mark.parametrize("preprocessor", [FactorExtend(), FactorReplace(BY_CLASS)])
def test_raw_rows_convert_like_training_rows(preprocessor):
    data = Table("heart_disease")
    trained = preprocessor(data)
    reordered = [
        DiscreteVariable(v.name, v.values[::-1]) if v.is_discrete else v
        for v in data.domain.attributes[::-1]
    ]
    for raw in (data, data.transform(Domain(reordered))):
        np.testing.assert_array_equal(raw.transform(trained.domain).X, trained.X)
    assert len(data[:0].transform(trained.domain)) == 0
    assert trained.domain.attributes[-1].compute_value(data[7]) == trained.X[7, -1]
    np.testing.assert_array_equal(trained.ids, data.ids)


def test_unseen_values_have_no_attribute():
    model = BooleanFactors()(categorical_table([[0], [1]]))
    assert model(categorical_table([[0], [1]], values=("z", "a"))).X.tolist() == [[0, 0], [1, 0]]


def test_a_foreign_table_is_reported():
    zoo, iris = Table("zoo"), Table("iris")
    with pytest.raises(ValueError, match="none of the columns"):
        BooleanFactors()(zoo)(iris)
    with pytest.raises(DomainTransformationError):
        TreeLearner(preprocessors=[FactorReplace()])(zoo)(iris)


def test_after_another_preprocessor_and_twice():
    iris = Table("iris")
    trained = PreprocessorList([Discretize(), FactorExtend(), FactorExtend()])(iris)
    np.testing.assert_array_equal(iris.transform(trained.domain).X, trained.X)


@pytest.mark.parametrize("preprocessor", [FactorExtend(), FactorReplace()])
def test_sparse_stays_sparse_and_equals_dense(preprocessor):
    matrix = (np.random.default_rng(0).random((60, 15)) < 0.2) * 1.0
    sparse = numeric_table(sp.csr_matrix(matrix), np.arange(60) % 2)
    trained = preprocessor(sparse)
    assert sp.issparse(trained.X)
    expected = preprocessor(numeric_table(matrix, np.arange(60) % 2)).X
    np.testing.assert_array_equal(trained.X.toarray(), expected)
    np.testing.assert_array_equal(
        sp.csr_matrix(sparse.transform(trained.domain).X).toarray(), expected
    )


def test_knn_converts_rows_once_not_once_for_each_factor(monkeypatch):
    zoo, calls, compute = Table("zoo"), [], FactorMap.compute
    model = KNNFitter(preprocessors=[FactorReplace()])(zoo[::2])
    monkeypatch.setattr(FactorMap, "compute", lambda *args: calls.append(1) or compute(*args))
    assert np.mean(model(zoo[1::2]) == zoo.Y[1::2]) > 0.7
    assert len(calls) == 1


def test_a_changed_table_is_converted_again():
    data = categorical_table([[0], [1]])
    domain = FactorReplace()(data).domain
    before = data.transform(domain).X
    with data.unlocked():
        data.X[:] = [[1], [0]]
    np.testing.assert_array_equal(data.transform(domain).X, before[::-1])


def test_variables_are_equal_by_content():
    zoo = Table("zoo")
    domain = FactorReplace()(zoo).domain
    assert domain == FactorReplace()(zoo).domain == pickle.loads(pickle.dumps(domain))
    assert domain[0].compute_value != domain[1].compute_value
    assert domain[0].compute_value != FactorReplace()(zoo[:50]).domain[0].compute_value


def test_saved_model_predicts_in_a_new_process(tmp_path):
    data = Table("heart_disease")
    learner = KNNLearner(preprocessors=[FactorExtend(BooleanFactors(max_factors=9))])
    learner.use_default_preprocessors = True
    model = learner(data)
    (tmp_path / "model.pkcls").write_bytes(pickle.dumps(model))
    script = (
        "import pickle, Orange; model = pickle.load(open('model.pkcls', 'rb'));"
        "print(model(Orange.data.Table('heart_disease')).tolist())"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed.strip() == str(model(data).tolist())


def test_what_reads_the_class():
    iris, entropy = Table("iris"), Scaling(numeric=Scale("intervals", discretizer="entropy"))
    assert not BooleanFactors()(iris)._reads_class
    assert BooleanFactors(scaling=entropy)(iris)._reads_class


def test_a_low_weight_needs_a_categorical_class():
    with pytest.raises(ValueError, match="needs one categorical class"):
        BY_CLASS(Table("housing"))
    np.testing.assert_array_equal(FactorReplace()(Table("housing")).Y, Table("housing").Y)


def test_fitted_factors_are_no_factorizer():
    with pytest.raises(TypeError, match="unfitted"):
        FactorExtend(BooleanFactors()(Table("zoo")))
