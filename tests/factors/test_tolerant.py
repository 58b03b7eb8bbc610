import pickle
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from Orange.classification import TreeLearner
from Orange.data import ContinuousVariable, Domain, Table
from Orange.evaluation import CA, CrossValidation

from benchmarks.generated import noisy_patterns
from orangecontrib.fca import BooleanFactors, FactorExtend, FactorReplace, core, workflows
from orangecontrib.fca.factors.picture import matrix_picture
from orangecontrib.fca.factors.text import describe_no_factors, describe_result, has_long_tail
from tools.symptoms import PATTERNS
from tools.tic_tac_toe import tic_tac_toe

TOLERANT = BooleanFactors("tolerant")


def table_of(matrix):
    return Table.from_numpy(
        Domain([ContinuousVariable(f"a{index}") for index in range(matrix.shape[1])]),
        matrix.astype(float),
    )


@pytest.fixture(scope="module")
def symptoms():
    return Table(str(Path(workflows.__file__).with_name("symptoms.csv")))


@pytest.fixture(scope="module")
def model(symptoms):
    return TOLERANT(symptoms)


def test_patterns_are_found_and_gaps_do_not_count(symptoms, model):
    assert set(map(frozenset, model.intents)) == set(map(frozenset, PATTERNS))
    known, restored = ~np.isnan(symptoms.X), model.reconstruct(symptoms).X
    assert model.error == pytest.approx(np.mean((restored != symptoms.X)[known]))
    assert model.n_added == np.sum(restored > symptoms.X) > 0
    assert model.n_unexplained == np.sum(restored < symptoms.X) > 0
    picture = matrix_picture(model, symptoms)
    np.testing.assert_array_equal(picture.added.T, restored > symptoms.X)
    np.testing.assert_array_equal(picture.unexplained.T, restored < symptoms.X)


def test_a_saved_model_gives_each_new_row_its_factors(symptoms, model):
    loaded = pickle.loads(pickle.dumps(model))
    factors, restored = loaded(symptoms), loaded.reconstruct(symptoms)
    np.testing.assert_array_equal(factors.X, model.object_factors)
    for table in (factors, restored):
        np.testing.assert_array_equal(symptoms[7:8].transform(table.domain).X, table.X[7:8])
        assert table.metas.tolist() == symptoms.metas.tolist()


def test_two_known_symptoms_suffice_where_the_rest_are_gaps(symptoms, model):
    some = np.isin(model.attribute_names, ["nausea", "cramps"])
    rows = Table.from_numpy(Domain(symptoms.domain.attributes), np.where(some, 1, [[np.nan], [0]]))
    assert model.reconstruct(rows).X.sum(axis=1).tolist() == [5, 0]


def test_a_value_that_training_never_saw_is_a_gap():
    matrix = noisy_patterns(200, 20, 2, 0.02, 0, seed=0).matrix
    model = TOLERANT(table_of(matrix))
    row = np.where(model.factor_attributes[:1], 2, 0)
    row[0, row.argmax()] = 1
    assert model(table_of(row)).X[0, 0] == 1
    assert model(table_of(row == 1)).X[0, 0] == 0


def test_the_description_is_marked_approximate(symptoms, model):
    table = model.describe(symptoms)
    assert table.attributes["approximate"]
    assert (abs(table.get_column("Fullness") - 0.95) < 0.03).all()
    assert "need not be concepts" in describe_result(model)
    assert "approximate" not in BooleanFactors()(symptoms).describe(symptoms).attributes


@pytest.mark.parametrize("algorithm", ["grecond", "grecon", "fewest", "tolerant"])
def test_the_reconstruction_is_the_product_of_the_two_tables(algorithm):
    zoo = Table("zoo")
    model = BooleanFactors(algorithm, max_factors=3)(zoo)
    intents, restored = model.attribute_table(), model.reconstruct(zoo)
    np.testing.assert_array_equal(restored.X, model(zoo).X @ intents.X > 0)
    assert intents.metas.ravel().tolist() == ["F1", "F2", "F3"]
    for table in (intents, restored):
        assert [feature.name for feature in table.domain.attributes] == model.attribute_names


@pytest.mark.parametrize("preprocessor", [FactorExtend, FactorReplace])
@pytest.mark.usefixtures("brief_searches")
def test_tolerant_factors_as_features(preprocessor):
    zoo = Table("zoo")
    learner = TreeLearner(preprocessors=[preprocessor(BooleanFactors("tolerant", n_factors=6))])
    assert CA(CrossValidation(k=3)(zoo, [learner]))[0] > 0.8
    fitted = learner(zoo[:70])
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fitted))(zoo[70:]), fitted(zoo[70:]))


@pytest.mark.parametrize("algorithm", ["grecond", "tolerant"])
def test_sparse_stays_sparse(algorithm):
    matrix = noisy_patterns(200, 20, 2, 0.02, 0, seed=0).matrix
    data = table_of(sp.csr_matrix(matrix))
    model = pickle.loads(pickle.dumps(BooleanFactors(algorithm)(data)))
    assert sp.issparse(model._map.features_of(data))  # its variables are copies of the table's
    factors = model(data)
    assert sp.issparse(data.transform(factors.domain).X)
    tables = factors, model.reconstruct(data), model.inverse_transform(factors)
    assert all(sp.issparse(table.X) for table in (*tables, model.attribute_table()))
    dense = BooleanFactors(algorithm)(table_of(matrix))
    np.testing.assert_array_equal(factors.X.toarray(), dense.object_factors)


@pytest.mark.parametrize("method", ["describe", "reconstruct"])
def test_a_foreign_table_is_refused(model, method):
    with pytest.raises(core.Refusal, match="none of the columns"):
        getattr(model, method)(Table("iris"))


def test_noise_gives_empty_tables_and_says_why():
    data = table_of(np.random.default_rng(0).random((200, 12)) < 0.3)
    model = TOLERANT(data)
    assert model(data).X.shape == (200, 0)
    assert len(model.describe(data)) == len(model.attribute_table()) == 0
    assert not model.reconstruct(data).X.any()
    assert "noise" in describe_no_factors(model)


def test_only_an_uneven_exact_cover_has_a_long_tail(symptoms):
    assert has_long_tail(BooleanFactors()(symptoms))
    assert has_long_tail(BooleanFactors()(table_of(noisy_patterns(600, 30, 5, 0.1, 0, 0).matrix)))
    assert not has_long_tail(BooleanFactors()(table_of(noisy_patterns(600, 30, 5, 0, 0, 0).matrix)))
    assert not has_long_tail(BooleanFactors()(tic_tac_toe()))
    assert not has_long_tail(BooleanFactors(coverage=0.9)(symptoms))
