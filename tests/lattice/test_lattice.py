from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from Orange.data import ContinuousVariable, Domain, StringVariable, Table

from orangecontrib.fca import ConceptLattice, Implications, core
from orangecontrib.fca.core.concepts import selection
from orangecontrib.fca.lattice.labels import label_lines
from tests.contexts import all_concepts, contexts

pytestmark = pytest.mark.filterwarnings("ignore:The table has no features")


def as_table(matrix):
    matrix = np.asarray(matrix, float)
    features = [ContinuousVariable(f"a{column}") for column in range(matrix.shape[1])]
    names = np.array([f"o{row}" for row in range(len(matrix))], object).reshape(-1, 1)
    return Table.from_numpy(Domain(features, None, [StringVariable("name")]), matrix, metas=names)


def crossings(places, edges):
    def side(start, end, point):
        (run, drop), (across, down) = end - start, point - start
        return run * down - drop * across

    return sum(
        side(*one, other[0]) * side(*one, other[1]) < 0
        and side(*other, one[0]) * side(*other, one[1]) < 0
        for one, other in combinations(places[edges], 2)
    )


def test_reduced_labels():
    lattice = ConceptLattice(as_table([[1, 0, 0], [0, 1, 1], [0, 0, 1]]))
    labels = zip(lattice.attribute_labels(), lattice.object_labels(), strict=True)
    assert [pair for pair in sorted(labels) if any(pair)] == [
        (["a0"], ["o0"]),
        (["a1"], ["o1"]),
        (["a2"], ["o2"]),
    ]
    assert lattice.object_labels()[lattice.find(["a2"])] == ["o2"]
    assert lattice.find(["a1"]) is lattice.find(["a2", "unknown"]) is None


@given(contexts(), st.integers(1, 12), st.sampled_from(["support", "stability"]))
def test_labels_above_a_concept_add_up_to_its_intent(matrix, top, by):
    lattice = ConceptLattice(as_table(matrix), top=top, by=by)
    assert 1 <= len(lattice) <= top
    gathered = [set(names) for names in lattice.attribute_labels()]
    for upper, lower in sorted(lattice.edges.tolist()):
        gathered[lower] |= gathered[upper]
    assert gathered == [set(lattice.intent(concept)) for concept in range(len(lattice))]


@given(contexts(), st.integers(1, 12))
def test_top_by_support_is_the_largest_iceberg_that_fits(matrix, top):
    lattice = ConceptLattice(as_table(matrix), top=top)
    assert len(lattice) == len(all_concepts(matrix, lattice.min_support)) <= top
    assert lattice.min_support == 0 or len(all_concepts(matrix, lattice.min_support - 1)) > top


@pytest.mark.parametrize("top", [2, 5, 60])
def test_top_by_stability(top):
    zoo = Table("zoo")
    whole, best = ConceptLattice(zoo), ConceptLattice(zoo, top=top, by="stability")
    expected = np.sort(whole.stability()[1:-1, 0])[::-1][: top - 1]
    np.testing.assert_allclose(np.sort(best.stability()[1:, 0])[::-1], expected)
    assert (best.supports[0], best.min_support) == (101, 0)


def test_ranking_that_had_to_stop_says_where(monkeypatch):
    monkeypatch.setattr(selection, "MAX_RANKED", 40)
    lattice = ConceptLattice(Table("zoo"), top=30, by="stability")
    assert 30 < lattice.min_support <= lattice.supports.min()


def test_concepts_table():
    zoo = Table("zoo")
    lattice = ConceptLattice(zoo)
    row = lattice.to_table()[concept := lattice.find(["backbone", "toothed"]) or 0]
    rows = (zoo.get_column("backbone") == 1) & (zoo.get_column("toothed") == 1)
    assert lattice.extent(concept).tolist() == np.flatnonzero(rows).tolist()
    assert (row["Support"], row["Attributes"], row["type=fish"]) == (61, 2, 13)
    assert set(row["Intent"].value.split(", ")) == {"backbone", "toothed"}
    assert 0.99 < row["Stability (at least)"].value == row["Stability (at most)"].value


@settings(max_examples=12)
@given(contexts(max_objects=7, max_attributes=6))
def test_layout_keeps_the_order_and_the_distance(matrix):
    lattice = ConceptLattice(as_table(matrix))
    places = lattice.layout()
    assert np.all(places[lattice.edges[:, 0], 1] < places[lattice.edges[:, 1], 1])
    for one, other in combinations(places, 2):
        assert one[1] != other[1] or abs(one[0] - other[0]) >= 2
    np.testing.assert_array_equal(places, lattice.layout())


def test_a_grid_is_drawn_flat_and_a_cube_with_three_directions():
    chain, empty = np.tri(3, k=-1), np.ones((3, 3))
    grid = ConceptLattice(as_table(np.block([[chain, empty], [empty, chain]])))
    assert (len(grid), crossings(grid.layout(), grid.edges)) == (16, 0)
    cube = ConceptLattice(as_table(1 - np.eye(3)))
    assert len(np.unique(np.diff(cube.layout()[cube.edges], axis=1), axis=0)) == 3


def test_bad_options_are_named():
    zoo = Table("zoo")
    for options in {"top": 0}, {"top": 2.5}, {"by": "lift"}, {"min_support": 0.2}:
        with pytest.raises(ValueError, match=next(iter(options))):
            ConceptLattice(zoo, **options)
    for options in {"basis": "stem"}, {"min_confidence": 90}, {"max_premise": -1}:
        with pytest.raises(ValueError, match=next(iter(options))):
            Implications(zoo, **options)
    with pytest.raises(core.LimitError, match="min_support or top"):
        ConceptLattice(as_table(1 - np.eye(14))).layout()


def test_label_lines():
    assert label_lines(["a", "b", "5.45 ≤ sepal length < 6.25"]) == [
        "a, b,",
        "5.45 ≤ sepal",
        "length < 6.25",
    ]
    assert label_lines(["a long name"] * 9, 3) == ["a long name,", "a long name,", "+7 more"]
    assert label_lines(["a"], total=5) == ["a", "+4 more"]
