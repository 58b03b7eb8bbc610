from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from Orange.data import Table

from orangecontrib.fca import ConceptLattice, core
from orangecontrib.fca.lattice import concept_lattice, table
from orangecontrib.fca.lattice.search import searched_intents
from tests.contexts import all_concepts, as_sets, contexts, extent_of, intent_of
from tests.lattice.test_lattice import as_table

pytestmark = pytest.mark.filterwarnings("ignore:The table has no features")


def extents(lattice):
    return [frozenset(lattice.extent(at).tolist()) for at in range(len(lattice))]


def names(prefix, indices):
    return [f"{prefix}{index}" for index in sorted(indices)]


def directly_above(extent, family):
    above = [other for other in family if other > extent]
    return {other for other in above if not any(between < other for between in above)}


def directly_below(extent, family):
    below = [other for other in family if other < extent]
    return {other for other in below if not any(between > other for between in below)}


@settings(max_examples=30)
@given(contexts(8, 6), st.integers(1, 30))
def test_joins_meets_and_neighbours_agree_with_brute_force(matrix, top):
    lattice, whole = ConceptLattice(as_table(matrix), top=top), dict(all_concepts(matrix))
    kept = extents(lattice)
    numbers = {extent: at for at, extent in enumerate(kept)}
    for (one, first), (other, second) in product(enumerate(kept), repeat=2):
        least = min((extent for extent in whole if extent >= first | second), key=len)
        greatest = max((extent for extent in whole if extent <= first & second), key=len)
        assert lattice.join(one, other) == numbers.get(least)
        assert lattice.meet(one, other) == numbers.get(greatest)
    for at, extent in enumerate(kept):
        assert {kept[up] for up in lattice.upper_neighbours(at)} == directly_above(extent, whole)
        assert {kept[low] for low in lattice.lower_neighbours(at)} == directly_below(extent, kept)
    assert (lattice.meet(), lattice.join()) == (0, numbers.get(min(whole, key=len)))


@given(contexts(), st.randoms())
def test_closures_agree_with_brute_force(matrix, random):
    lattice = ConceptLattice(as_table(matrix))
    rows, columns = ([at for at in range(size) if random.random() < 0.3] for size in matrix.shape)
    closed = names("a", intent_of(matrix, extent_of(matrix, columns)))
    assert lattice.closure(names("a", columns)) == closed
    assert lattice.intent(lattice.concept(names("a", columns))) == closed
    shared = lattice.concept(objects=names("o", rows))
    assert lattice.intent(shared) == names("a", intent_of(matrix, rows))


@given(contexts(), st.randoms(), st.integers(0, 3), st.integers(0, 3), st.sampled_from([1, 4, 99]))
def test_a_neighbourhood_agrees_with_brute_force(matrix, random, steps, min_support, top):
    whole = dict(all_concepts(matrix))
    centre = random.choice(sorted(whole, key=sorted))
    above, below = {centre}, {centre}
    for _ in range(steps):
        above = above.union(*(directly_above(extent, whole) for extent in above))
        lower = set().union(*(directly_below(extent, whole) for extent in below))
        below |= {extent for extent in lower if len(extent) >= min_support}
    near = ConceptLattice(as_table(matrix), top=1).neighbourhood(
        names("a", whole[centre]), steps=steps, min_support=min_support, top=top
    )
    kept = extents(near)
    assert kept[near.centre] == centre
    assert set(kept) <= above | below and len(set(kept)) == min(len(above | below), top)
    assert near.is_cut == (len(above | below) > top)
    gathered = [set(own) for own in near.object_labels()]
    for upper, lower in sorted(near.edges.tolist(), reverse=True):
        gathered[upper] |= gathered[lower]
    assert gathered == [set(names("o", extent)) for extent in kept]


def test_a_neighbourhood_needs_no_listing_and_spans_several_words():
    lattice = ConceptLattice(as_table(1 - np.eye(130)), top=1)  # of 2 ** 130 concepts
    near = lattice.neighbourhood(["a1", "a70", "a129"])
    assert (len(near.upper_neighbours(3)), near.centre, len(near)) == (3, 3, 131)


@given(contexts(), st.integers(1, 20))
def test_labelled_concepts_agree_with_brute_force(matrix, top):
    part = ConceptLattice(as_table(matrix), top=1).labelled(top=top)
    wanted = set(as_sets(matrix.T)) | {extent_of(matrix, row) for row in as_sets(matrix)}
    assert set(extents(part)) == {extent for extent in wanted if len(extent) >= part.min_support}
    assert len(part) <= top and (part.min_support > 0) == (len(wanted) > top)


def test_mistyped_names_get_suggestions_and_find_does_not():
    lattice = ConceptLattice(Table("zoo"))
    for ask, suggestion in (
        (lambda: lattice.concept("milks"), "'milk'"),
        (lambda: lattice.closure(objects=["Dolfin"]), "'dolphin'"),
        (lambda: lattice.neighbourhood(objects="frog"), r"'frog \(1\)' or 'frog \(2\)'"),
        (lambda: searched_intents(lattice, "eggs, fether"), "'feathers'"),
        (lambda: lattice.concept("milk", objects="bear"), "not both"),
        (lambda: lattice.join(0, 357), "0 to 356"),
        (lambda: lattice.meet(0, None), "not None"),
        (lambda: lattice.neighbourhood("milk", steps=-1), "steps"),
    ):
        with pytest.raises(core.Refusal, match=suggestion):
            ask()
    assert lattice.find("milks") is None
    assert searched_intents(lattice, " Milk, BEAR ") == [
        lattice.closure("milk"),
        lattice.closure(objects="bear"),
    ]


@settings(max_examples=20)
@given(contexts())
def test_the_table_has_numbers_extents_and_upper_neighbours(matrix):
    lattice = ConceptLattice(as_table(matrix))
    for at, row in enumerate(lattice.to_table()):
        assert row["Concept"] == at
        assert row.metas[2] == ", ".join(names("o", lattice.extent(at)))
        assert row.metas[3] == ", ".join(map(str, lattice.upper_neighbours(at)))


def test_a_long_extent_counts_the_rest(monkeypatch):
    monkeypatch.setattr(table, "_LISTED", 2)
    concepts = ConceptLattice(Table("zoo"), top=1).to_table()
    assert concepts[0]["Extent"] == "aardvark, antelope and 99 more"


def test_too_many_attributes_are_refused_before_scaling(monkeypatch):
    monkeypatch.setattr(concept_lattice, "MAX_ATTRIBUTES", 3)
    monkeypatch.delattr("orangecontrib.fca.scaling.settings.fit_scale")
    with pytest.raises(core.LimitError, match="at most 3 attributes"):
        ConceptLattice(as_table(np.eye(4)))
