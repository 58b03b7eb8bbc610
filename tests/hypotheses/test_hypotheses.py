import pickle
import re
from concurrent.futures import CancelledError

import numpy as np
import pytest
import scipy.sparse as sp
from Orange.classification import TreeLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, TimeVariable
from Orange.evaluation import AUC, CA, CrossValidation
from Orange.preprocess import Discretize

from orangecontrib.fca import IntervalHypothesisTreeLearner as Learner
from tests.core.intervals.test_intervals import EXAMPLE_1, EXAMPLE_2, IS_POSITIVE

SEARCHES = pytest.mark.parametrize(
    "options", [{}, {"noise": 0, "pruning": 0}, {"search": "all"}], ids=["default", "pure", "all"]
)


def table(values, labels, features=None, weights=None):
    values = np.array(values, float)
    features = features or [ContinuousVariable(f"m{i + 1}") for i in range(values.shape[1])]
    domain = Domain(features, DiscreteVariable("class", ("+", "-")))
    return Table.from_numpy(domain, values, np.array(labels, float), W=weights)


def stripes(n_rules):
    """Classes that alternate along one feature, so that each rule takes one row."""
    return table(np.arange(2 * n_rules + 1)[:, None], np.arange(2 * n_rules + 1) % 2)


def mixed(seed, n_rows, gaps=0.1):
    random = np.random.default_rng(seed)
    values = np.c_[random.normal(size=(n_rows, 2)).round(1), random.integers(0, 5, n_rows)]
    labels = (values[:, 0] > 0) ^ (values[:, 2] % 2 == 0) ^ (random.random(n_rows) < 0.1)
    values[random.random(values.shape) < gaps] = np.nan
    features = [*map(ContinuousVariable, "xy"), DiscreteVariable("c", tuple("pqrst"))]
    return table(values, labels, features)


def holds_as_written(test, row):
    if found := re.fullmatch(r"(\w+) is (missing|known)", test):
        return (row[found[1]] == "?") == (found[2] == "missing")
    value = row[re.search(r"\b[xyc]\b", test)[0]]
    if value == "?":
        return False
    if found := re.fullmatch(r"c (=|≠|in|not in) \{?(.*?)\}?", test):
        return (value in found[2].split(", ")) == (found[1] in ("=", "in"))
    for sign, operator in {"=": "==", "≤": "<=", "≥": ">="}.items():
        test = test.replace(sign, operator)
    return eval(test, dict.fromkeys("xy", float(value)))


def apply_as_written(text, instance):
    row = {name: str(instance[name]) for name in "xyc"}
    for name, value in re.findall(r"(\w) = ([^,]+)", text.partition("where missing, take")[2]):
        row[name] = value if row[name] == "?" else row[name]
    for index, line in enumerate(text.splitlines()):
        condition, name = re.match(r"(?:else )?(?:if (.*) then )?(\S+)", line).groups()
        clauses = [part.strip("()").split(" or ") for part in (condition or "").split(" and ")]
        if not condition or all(any(holds_as_written(t, row) for t in c) for c in clauses):
            return index, name


@pytest.mark.parametrize(
    "values, options, expected",
    [
        (EXAMPLE_1, {}, ["if m4 ≤ 1.4 then +", "if m1 ≤ 5.9 then +"]),
        (EXAMPLE_1, {"open_bounds": False}, ["if 1 ≤ m4 ≤ 1.4 then +", "if 5 ≤ m1 ≤ 5.9 then +"]),
        (
            EXAMPLE_1,
            {"open_bounds": False, "target_class": "-"},
            ["if 1.8 ≤ m4 ≤ 2.1 and 6.2 ≤ m1 ≤ 7.2 then -"],
        ),
        (
            EXAMPLE_2,
            {"open_bounds": False},
            ["if 3.5 ≤ m3 ≤ 4.7 then +", "if 3.5 ≤ m3 ≤ 4.8 and 5 ≤ m1 ≤ 5.9 then +"],
        ),
    ],
)
def test_the_papers_trees(values, options, expected):
    data = table(values, ~IS_POSITIVE)
    model = Learner("all", **options)(data)
    assert sorted(map(str, model.rules)) == sorted(expected)
    np.testing.assert_array_equal(model(data), data.Y)


def test_without_pruning_every_minimal_hypothesis_has_a_rule():
    model = Learner("all", pruning=0)(table(EXAMPLE_1, ~IS_POSITIVE))
    assert [rule.support for rule in model.rules] == [3, 1, 0]
    assert str(model.rules[2]) == "if (5.9 ≤ m1 < 6.2 or 4.7 ≤ m3 < 4.8 or 1.4 ≤ m4 < 1.8) then +"
    label, probabilities = model(np.array([6.0, 3, 6, 2]), model.ValueProbs)
    assert label == probabilities.argmax() == 0


@pytest.mark.parametrize("name", ["iris", "zoo", "heart_disease", "brown-selected"])
def test_without_noise_and_pruning_training_rows_are_right(name):
    data = Table(name)
    np.testing.assert_array_equal(Learner(noise=0, pruning=0)(data)(data), data.Y)


@SEARCHES
@pytest.mark.parametrize("seed, gaps", [(0, 0.1), (1, 0.1), (2, 0)])
def test_printed_rules_give_the_predictions(options, seed, gaps):
    model, data = Learner(**options)(mixed(seed, 50, gaps)), mixed(99, 150)
    text = str(model)
    indices, names = zip(*(apply_as_written(text, row) for row in data), strict=True)
    assert len(set(indices)) > 2
    assert model.deciding_rule(data).tolist() == list(indices)
    assert ["+-"[int(label)] for label in model(data)] == list(names)


@pytest.mark.parametrize("name", ["iris", "heart_disease"])
def test_few_rules_do_as_well_as_a_tree(name):
    data, tree = Table(name), TreeLearner(binarize=True, min_samples_leaf=2, min_samples_split=5)
    results = CrossValidation(k=5)(data, [Learner(), tree], suppresses_exceptions=False)
    assert CA(results)[0] > CA(results)[1] - 0.02 and AUC(results)[0] > 0.8
    assert Learner()(data).leaf_count() <= 0.6 * tree(data).leaf_count()


@pytest.mark.parametrize("n_rows, flipped", [(600, 0), (8000, 0.15)])
def test_a_planted_box_is_found(n_rows, flipped):
    random = np.random.default_rng(0)
    values = random.random((n_rows + 2000, 5))
    truth = (values[:, 0] > 0.4) & (values[:, 1] < 0.6)
    model = Learner()(table(values, truth ^ (random.random(len(truth)) < flipped))[:n_rows])
    assert np.mean(model(values[n_rows:]) == truth[n_rows:]) > 0.98
    assert len(model.rules) <= 5


@pytest.mark.parametrize("noise", [0, 0.5])
def test_thresholds_lie_in_the_gap(noise):
    model = Learner(noise=noise)(table([[1], [2], [3], [4], [10], [11], [12]], ~IS_POSITIVE))
    assert [rule.conditions for rule in model.rules] in ([("m1 ≤ 7",)], [("m1 > 7",)])


def test_times_are_written_as_dates():
    days = 86400 * np.array([[1], [2], [3], [4], [10], [11], [12]])
    model = Learner()(table(days, ~IS_POSITIVE, [TimeVariable("day", have_date=1)]))
    assert model.rules[0].conditions[0] in ("day ≤ 1970-01-08", "day > 1970-01-08")
    assert model.hypotheses_table().domain["day (low)"].is_time


@SEARCHES
@pytest.mark.parametrize("scale", [1, 1e-3])
def test_weights_decide_between_equal_rows(options, scale):
    weights = scale * np.array([1, 1, 30, 20, 0, 5])
    data = table([[0], [0], [0], [1], [1], [1]], [0, 0, 1, 0, 1, np.nan], weights=weights)
    model = Learner(**options)(data)
    assert model(np.array([[0], [1]])).tolist() == [1, 0]
    np.testing.assert_allclose(
        model.class_counts.sum(axis=0) / model.class_counts.sum(), [22 / 52, 30 / 52]
    )


def test_only_features_without_gaps_in_training_get_substitutes():
    model = Learner()(Table("iris"))
    assert model.substitutes == {"petal length": "4.3", "petal width": "1.3"}
    assert model(np.array([[6, 3, np.nan, 1.2], [6, 3, np.nan, 2.2]])).tolist() == [1, 2]
    assert Learner()(mixed(0, 200)).substitutes == {}


def test_probabilities_are_smoothed():
    data = Table("heart_disease")
    labels, probabilities = Learner()(data)(data, 2)
    assert 0 < probabilities.min() < 0.2 and len(np.unique(probabilities)) > 4
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    np.testing.assert_array_equal(probabilities.argmax(axis=1), labels)


def test_identifiers_make_no_rule():
    random = np.random.default_rng(0)
    features = [DiscreteVariable("id", [f"v{i}" for i in range(2000)])]
    assert (
        Learner()(table(np.arange(2000)[:, None], random.integers(0, 2, 2000), features)).rules
        == []
    )


@pytest.mark.parametrize("preprocessors", [None, [Discretize()]])
def test_categories_are_matched_by_name(preprocessors):
    data = mixed(0, 200)
    model = Learner(preprocessors=preprocessors)(data)
    features = [*data.domain.attributes[:2], DiscreteVariable("c", tuple("qtspr"))]
    reordered = data.transform(Domain(features, data.domain.class_var))
    assert not np.array_equal(reordered.X, data.X, equal_nan=True)
    np.testing.assert_array_equal(model(reordered), model(data))


def test_sparse_data_gives_the_same_model():
    data = Table("zoo")
    sparse = Table.from_numpy(
        Domain(data.domain.attributes, data.domain.class_var), sp.csr_matrix(data.X), data.Y
    )
    model = Learner()(sparse)
    assert str(model) == str(Learner()(data))
    np.testing.assert_array_equal(model(sparse), model(data))


def test_a_long_model_saves_as_plain_data():
    data = stripes(400)
    model = Learner(noise=0, pruning=0)(data)
    assert len(model.rules) == 400 and model.node_count() > 400
    saved = pickle.dumps(model)
    assert b"fca.core" not in saved
    loaded = pickle.loads(saved)
    assert loaded.rules == model.rules and loaded.node_count() == model.node_count()
    np.testing.assert_array_equal(loaded(data), data.Y)


def test_hypotheses_table():
    data = table(EXAMPLE_1, ~IS_POSITIVE)
    hypotheses = Learner("all", target_class="-")(data).hypotheses_table()
    assert hypotheses.X.tolist() == [[3, 1, 6.2, 7.2, 2.8, 3.3, 4.8, 6, 1.8, 2.1]]
    assert hypotheses.Y.tolist() == [1]
    assert hypotheses[0]["Rule"] == "if m4 ≥ 1.8 and m1 ≥ 6.2 then -"
    clashing = table([[0], [1]], [0, 1], [DiscreteVariable("Support", ("a", "b"))])
    assert Learner("all")(clashing).hypotheses_table().metas[0, 1] == "a"
    assert len(Learner()(data[:4]).hypotheses_table()) == 0


@SEARCHES
def test_progress_rises_and_can_cancel(options):
    data, seen = mixed(0, 50), []
    Learner(**options)(data, seen.append)
    assert len(seen) > 10 and seen[-1] == 1 and np.all(np.diff(seen) > -1e-9)

    def cancel(fraction):
        if 0.2 < fraction < 1:
            raise CancelledError

    with pytest.raises(CancelledError):
        Learner(**options)(data, cancel)


@pytest.mark.parametrize(
    "fit, cause",
    [
        (lambda: Learner()(Table("housing")), "'MEDV' is numeric"),
        (lambda: Learner()(table([[1]], [np.nan])), "no rows with a known class"),
        (lambda: Learner()(table([[1]], [0], weights=np.array([-1.0]))), "weights"),
        (lambda: Learner("all", target_class="?")(stripes(1)), "no class '\\?'"),
        (lambda: Learner("best"), "search"),
        (lambda: Learner(noise=5), "share"),
        (lambda: Learner(pruning=-1), "pruning"),
    ],
)
def test_refusals_name_the_cause(fit, cause):
    with pytest.raises(ValueError, match=cause):
        fit()
