from fractions import Fraction
from functools import partial
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orangecontrib.fca import core
from orangecontrib.fca.core.diagram.layout import LAYOUTS, lay_out
from orangecontrib.fca.core.diagram.measures import faults
from orangecontrib.fca.core.diagram.order import ideals
from orangecontrib.fca.core.diagram.realizer import opposed_ranks
from orangecontrib.fca.core.diagram.updating import updated_layout
from tests.contexts import all_concepts, contexts
from tests.lattice.test_lattice import crossings


def covers(sets):
    """The edges among sets, the largest first, and their number."""
    sets = sorted(sets, key=lambda one: (-len(one), sorted(one)))
    edges = [
        (upper, lower)
        for (upper, one), (lower, other) in combinations(enumerate(sets), 2)
        if one > other and not any(one > between > other for between in sets)
    ]
    return np.array(edges, np.int64).reshape(-1, 2), len(sets)


def order_of(matrix, min_support=0):
    return covers([extent for extent, _ in all_concepts(matrix, min_support)])


def product_of_chains(lengths):
    corners = product(*map(range, lengths))
    return covers(
        [{(axis, at) for axis, end in enumerate(c) for at in range(end)} for c in corners]
    )


@settings(max_examples=25)
@given(contexts(7, 6), st.sampled_from(LAYOUTS), st.integers(0, 2))
def test_every_layout_keeps_the_order_and_the_distance(matrix, kind, min_support):
    edges, size = order_of(matrix, min_support)
    places = lay_out(edges, np.full(size, 3), kind)
    assert places.shape == (size, 2) and np.all(np.diff(places[edges, 1]) > 0)
    for one, other in combinations(places, 2):
        assert one[1] != other[1] or abs(one[0] - other[0]) >= 2
    np.testing.assert_array_equal(places, lay_out(edges, np.full(size, 3), kind))


@pytest.mark.parametrize("lengths", [[2] * 4, [2] * 5, [4, 4], [3, 3, 3], [2, 2, 3, 3], [2, 3, 4]])
def test_products_of_chains_are_symmetric_with_parallel_edges(lengths):
    edges, size = product_of_chains(lengths)
    places = lay_out(edges, np.full(size, 2))
    assert faults(places, edges)[1:] == (len(lengths), 0)
    centred = 2 * places - places.min(axis=0) - places.max(axis=0)
    points = set(map(tuple, centred))
    assert points == set(map(tuple, -centred))
    if lengths != [2, 3, 4]:  # whose chains have no partner to mirror
        assert points == set(map(tuple, centred * [-1, 1]))


@settings(max_examples=15)
@given(contexts(6, 5))
def test_two_linear_extensions_keep_the_order(matrix):
    edges, size = order_of(matrix)
    ranks = opposed_ranks(ideals(edges, size), np.random.default_rng(0))
    assert np.all(np.arange(size) == np.sort(ranks, axis=0).T)
    assert np.all(np.diff(ranks[edges], axis=1) > 0)


def test_a_planar_lattice_is_opposed_wherever_it_can_be():
    edges, size = product_of_chains([3, 4])
    below = ideals(edges, size)
    ranks = opposed_ranks(below, np.random.default_rng(0))
    np.testing.assert_array_equal((ranks[:, None] <= ranks).all(axis=2), below)


@settings(max_examples=20)
@given(contexts(6, 5, 3, 3), st.integers(0, 99))
def test_measures_agree_with_brute_force(matrix, seed):
    edges, size = order_of(matrix)
    places = np.c_[np.random.default_rng(seed).integers(0, 9, size), np.arange(size)]
    slopes = {Fraction(*map(int, places[lower] - places[upper])) for upper, lower in edges}
    assert faults(places, edges)[:2] == (crossings(places, edges), len(slopes))


def test_a_node_on_an_edge_grazes():
    edges = np.array([[0, 2], [1, 3]])
    assert faults(np.array([[0, 0], [0, 1], [0, 2], [4, 2]]), edges).grazing == 1
    assert faults(np.array([[0, 0], [1, 1], [0, 2], [4, 2]]), edges).grazing == 0


@pytest.mark.parametrize("n_above, n_below", [(0, 12), (17, 1), (9, 40)])
def test_many_neighbours_form_arches(n_above, n_below):
    size = n_above + 1 + n_below
    edges = np.sort([[node, n_above] for node in range(size) if node != n_above])
    fan, rows = (lay_out(edges, np.full(size, 4), kind) for kind in ("automatic", "layers"))
    assert np.all(np.diff(fan[edges, 1]) > 0) and len(np.unique(fan, axis=0)) == size
    assert faults(fan, edges)[::2] == (0, 0)
    assert np.ptp(fan[:, 0]) < np.ptp(rows[:, 0])


@given(contexts(7, 6), st.randoms())
def test_any_wishes_give_a_valid_drawing(matrix, random):
    edges, size = order_of(matrix)
    wishes = [
        (random.randrange(size), random.randint(-3, 3), random.randint(0, 4)) for _ in range(9)
    ]
    places = updated_layout(edges, np.full(size, 2.0), wishes)
    assert np.isfinite(places).all() and np.all(np.diff(places[edges, 1]) > 0)
    assert len(np.unique(places, axis=0)) == size
    assert places[wishes[0][0], 0] == wishes[0][1]


def test_the_default_has_fewer_faults_unless_only_the_other_is_legible():
    edges, size = order_of(np.array([[1, 0, 0], [0, 1, 1], [0, 0, 1]], bool))
    widths = np.full(size, 2)
    default, layers, additive = (lay_out(edges, widths, kind) for kind in LAYOUTS)
    assert faults(additive, edges) < faults(layers, edges)
    np.testing.assert_array_equal(default, additive)
    for legible, expected in (layers, layers), (None, additive):
        chosen = lay_out(edges, widths, is_legible=partial(np.array_equal, legible))
        np.testing.assert_array_equal(chosen, expected)


def test_an_unknown_or_oversized_layout_is_refused():
    with pytest.raises(core.Refusal, match="'additive', not 'round'"):
        lay_out(np.array([[0, 1]]), np.ones(2), "round")
    with pytest.raises(core.LimitError, match="in layers"):
        lay_out(np.array([[0, 1]]), np.ones(2_000), "additive")
