import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.preprocess import Impute, Normalize, PreprocessorList, impute

from orangecontrib.fca import (
    Scale,
    Scaling,
    concept_precision_recall,
    core,
    hide_and_complete,
    hide_cells,
)
from tests.contexts import all_concepts, contexts
from tests.scaling.test_scaling import column, students

ZOO = Table("zoo")
COMPLETED = Impute()(hide_cells(ZOO, 0.1))


def counts(scores):
    return scores.concepts, scores.extents, scores.intents


def anew(data, metas=True):
    """The same cells under new row ids, as if read from another file."""
    domain = data.domain
    if metas:
        return Table.from_numpy(domain, data.X, data.Y, data.metas)
    return Table.from_numpy(Domain(domain.attributes), data.X)


def test_a_table_against_itself_scores_one_throughout():
    scores = concept_precision_recall(
        students(), students(), Scaling(numeric=Scale("ordinal", [1, 2, 3]))
    )
    assert scores.concepts.n_shared == 6
    table = scores.to_table(scores.similarity())
    assert len(table) == 6 and (table[:, ["Precision", "Recall", "F1"]].X == 1).all()


@settings(max_examples=30)
@given(contexts(min_objects=3, min_attributes=1), st.integers(0, 99), st.integers(0, 3))
def test_scores_and_listed_concepts_equal_brute_force(matrix, seed, min_support):
    other = matrix ^ (np.random.default_rng(seed).random(matrix.shape) < 0.15)
    domain = Domain([DiscreteVariable(str(c), ("0", "1")) for c in range(matrix.shape[1])])
    tables = [Table.from_numpy(domain, cells * 1.0) for cells in (matrix, other)]
    scores = concept_precision_recall(*tables, min_support=min_support)
    lattices = all_concepts(matrix, min_support), all_concepts(other, min_support)

    def parse(text, first):
        return frozenset(int(word) - first for word in text.split(", ") if word != "(none)")

    for name, part in [("concepts", slice(2)), ("extents", 0), ("intents", 1)]:
        true, found = ({concept[part] for concept in lattice} for lattice in lattices)
        score = getattr(scores, name)
        assert score.precision == len(true & found) / len(found)
        assert score.recall == len(true & found) / len(true)
        assert score.f1 == 2 * len(true & found) / (len(true) + len(found))
        listed = {"kept": set(), "lost": set(), "spurious": set()}
        for row in scores.concept_table(name):
            extent, intent = parse(row["Extent"].value, 1), parse(row["Intent"].value, 0)
            listed[row["Status"].value].add((extent, intent)[part])
            assert row["Support in estimated"] == other[:, sorted(intent)].all(axis=1).sum()
        assert listed == {"kept": true & found, "lost": true - found, "spurious": found - true}


def test_rows_match_by_ids_then_names_then_position():
    expected = concept_precision_recall(ZOO, COMPLETED)
    assert 0 < expected.concepts.f1 < expected.intents.f1 < 1
    rotated = COMPLETED[np.roll(np.arange(101), 7)]  # keeps the two frogs in their order
    for estimated, how in [
        (COMPLETED[::-1], "row ids"),
        (anew(rotated), "object names"),
        (anew(COMPLETED, metas=False), "position"),
    ]:
        scores = concept_precision_recall(ZOO, estimated)
        assert (scores.rows_matched_by, counts(scores)) == (how, counts(expected))


def test_columns_and_values_match_by_name_whatever_their_order_and_type():
    variables = [
        DiscreteVariable(v.name, v.values[::-1]) if index % 2 else ContinuousVariable(v.name)
        for index, v in enumerate(ZOO.domain.attributes)
    ]
    cells = [
        len(v.values) - 1 - codes if index % 2 else np.array(v.values, float)[codes.astype(int)]
        for index, (v, codes) in enumerate(zip(ZOO.domain.attributes, COMPLETED.X.T, strict=True))
    ]
    estimated = Table.from_numpy(Domain(variables[::-1]), np.array(cells[::-1]).T)
    expected = counts(concept_precision_recall(ZOO, COMPLETED))
    assert counts(concept_precision_recall(ZOO, estimated)) == expected
    assert counts(concept_precision_recall(ZOO.to_sparse(), COMPLETED.to_sparse())) == expected


def test_the_scaling_is_fitted_on_the_reference_alone():
    scores = concept_precision_recall(column([1, 2, 3, 4, 5, 6]), column([11, 12, 13, 14, 15, 16]))
    assert (scores.concepts.n_reference, scores.concepts.n_estimated) == (5, 2)


def test_unknown_values_and_extra_columns_are_reported():
    scores = concept_precision_recall(column([0, 1], "ab"), column([0, 1], "ac"))
    assert (scores.reference_gaps, scores.estimated_gaps) == (0, 1)
    with pytest.warns(UserWarning, match="'hair'"):
        assert concept_precision_recall(ZOO[:, 1:16], ZOO).extra_columns == ("hair",)


@pytest.mark.parametrize(
    ("reference", "estimated", "message"),
    [
        (ZOO, ZOO[:, 1:], "lacks columns of the reference: 'hair'"),
        (ZOO, ZOO[1:], "Only in the reference: 'aardvark'"),
        (Table("iris"), anew(Table("iris")[:9], False), "150 rows and the estimated table has 9"),
        (ZOO[:50, :16], ZOO[1:51, :16], "different rows"),
        (column([0], ["red"]), column([0], ["r"]), "'red' in the reference, but 'r'"),
        (column([5]), column([0], ["y"]), "numbers in the reference"),
        (ZOO[:0], ZOO[:0], "no rows"),
    ],
)
def test_tables_that_cannot_be_matched(reference, estimated, message):
    with pytest.raises(ValueError, match=message):
        concept_precision_recall(reference, estimated)


def test_a_long_list_is_cut_by_support_and_says_so():
    scores = concept_precision_recall(ZOO, COMPLETED)
    whole, cut = scores.concept_table(), scores.concept_table(max_rows=20)
    assert "note" not in whole.attributes and f"of {len(whole)}" in cut.attributes["note"]
    np.testing.assert_equal(cut.X, whole.X[:20])
    assert (np.diff(np.where(whole.X[:, 0] == 2, whole.X[:, 2], whole.X[:, 1])) <= 0).all()
    assert whole[0]["Extent"].value.endswith("and 81 more")


@pytest.mark.parametrize(
    "run",
    [
        lambda **options: concept_precision_recall(ZOO, hide_cells(ZOO, 0.0), **options),
        lambda **options: concept_precision_recall(ZOO, COMPLETED, **options),
        lambda **options: hide_and_complete(ZOO, repeats=2, **options),
    ],
)
def test_a_refusal_suggests_a_support_that_fits_every_table(run):
    with pytest.raises(core.TooManyConcepts) as refusal:
        run(max_concepts=100)
    run(max_concepts=100, min_support=refusal.value.suggested_support)
    with pytest.raises(ValueError, match="only 101 rows"):
        run(min_support=102)


def test_hiding_is_exact_seeded_and_nested():
    data = Table("heart_disease")
    few, many = (np.isnan(hide_cells(data, rate).X) for rate in (0.1, 0.3))
    assert few.sum() == 6 + round(0.1 * (data.X.size - 6))
    assert (few <= many).all()
    assert (few != np.isnan(hide_cells(data, 0.1, seed=1).X)).any()
    np.testing.assert_equal(hide_cells(data, 0.1).X[~few], data.X[~few])
    with pytest.raises(ValueError, match="share"):
        hide_cells(data, 10)


def test_the_experiment_equals_its_steps_by_hand():
    options = {"rates": (0.2, 0.1), "repeats": 2, "seed": 5, "similarity": True}
    experiment = hide_and_complete(ZOO, {"Orange": Impute(), "truth": lambda _: ZOO}, **options)
    assert experiment.imputers == ("Mode or mean", "Orange", "truth")
    baseline, orange, truth = experiment.scores("extents", "recall")
    by_hand = concept_precision_recall(ZOO, Impute()(hide_cells(ZOO, 0.2, seed=6)))
    assert orange[1, 1] == by_hand.extents.recall
    assert experiment.scores("intent similarity")[1, 1, 1] == by_hand.similarity().intents.f1
    np.testing.assert_equal(baseline, orange)
    assert (truth == 1).all()
    assert len(experiment.to_table()) == 3 * 2 * 2 * 6


def test_the_references_own_gaps_stay_and_marks_can_be_hidden():
    heart = Table("heart_disease")
    experiment = hide_and_complete(heart, rates=[0], repeats=1, min_support=30)
    assert experiment.reference_gaps == 6 and experiment.scores("concepts").item() == 1
    marks = column([0, np.nan] * 10, ["X"])
    hidden = hide_cells(marks, 0.5).X
    assert np.isnan(hidden).sum() == 10 and np.nansum(hidden[1::2]) == 0 < np.nansum(hidden[::2])


def test_a_sparse_table_gives_the_same_experiment():
    sparse, dense = (hide_and_complete(t, [Impute()], repeats=1) for t in (ZOO.to_sparse(), ZOO))
    assert sparse == dense


@pytest.mark.parametrize(
    ("imputer", "message"),
    [
        (PreprocessorList([Impute(), Normalize()]), "changed known cells of 'sepal length'"),
        (lambda data: data[:10], "did not complete the table.*150 rows"),
        (Scaling(), "not an imputer"),
    ],
)
def test_what_is_no_imputer_is_refused(imputer, message):
    with pytest.raises(ValueError, match=message):
        hide_and_complete(Table("iris"), [imputer])


def test_imputers_are_named_apart_and_can_be_cancelled():
    imputers = [Impute(), Impute(), Impute(impute.Random())]
    assert len(set(hide_and_complete(ZOO, imputers, rates=[0.1], repeats=1).imputers)) == 4
    inside = []

    def slow(data, callback):
        inside.append(True)
        callback(0.5)
        pytest.fail("The imputer was not stopped.")

    def cancel(_fraction):
        if inside:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        hide_and_complete(ZOO, [PreprocessorList([slow])], callback=cancel)
