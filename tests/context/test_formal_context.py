import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from Orange.data import Table

from orangecontrib.fca import AttributeExploration, FormalContext, Implications, Scaling
from orangecontrib.fca.core import LimitError, Refusal
from tests.contexts import all_concepts, as_sets, contexts, extent_of, intent_of
from tests.pdflatex import compile_latex, needs_pdflatex


def named(matrix):
    objects, attributes = (
        [f"{letter}{i}" for i in range(n)] for letter, n in zip("gm", matrix.shape, strict=True)
    )
    return FormalContext.from_crosses(objects, attributes, matrix)


def names(letter, indices):
    return [f"{letter}{index}" for index in sorted(indices)]


def places(names):
    return [int(name[1:]) for name in names]


@given(contexts(max_objects=70, min_objects=1, min_attributes=1), st.data())
def test_derivation_agrees_with_the_definition(matrix, data):
    context = named(matrix)
    some_objects, some = (st.frozensets(st.integers(0, n - 1), max_size=3) for n in matrix.shape)
    objects, premise, conclusion = data.draw(st.tuples(some_objects, some, some))
    extent, given, wanted = extent_of(matrix, premise), names("m", premise), names("m", conclusion)
    assert context.intent(names("g", objects)) == names("m", intent_of(matrix, objects))
    assert context.extent(given) == names("g", extent)
    assert context.closure(given) == names("m", intent_of(matrix, extent))
    assert context.holds(given, wanted) is (conclusion <= intent_of(matrix, extent))
    against = extent - extent_of(matrix, conclusion)
    assert context.counterexamples(given, wanted) == names("g", against)


def down_arrows(matrix):
    rows, arrows = as_sets(matrix), np.zeros_like(matrix)
    for g, m in np.argwhere(~matrix):
        arrows[g, m] = all(m in row for row in rows if rows[g] < row)
    return arrows


@given(contexts() | contexts(max_objects=70, max_attributes=70))
def test_arrows_agree_with_the_definition(matrix):
    down, up = named(matrix).arrows()
    np.testing.assert_array_equal(down, down_arrows(matrix))
    np.testing.assert_array_equal(up, down_arrows(matrix.T).T)


def needed(matrix, reduce):
    rows, everything = as_sets(matrix), frozenset(range(matrix.shape[1]))
    return [
        place
        for place, row in enumerate(rows)
        if rows.index(row) == place
        and not (reduce and row == everything.intersection(*(r for r in rows if row < r)))
    ]


@given(contexts(), st.booleans())
def test_clarifying_and_reducing_keep_the_lattice(matrix, reduce):
    context = named(matrix)
    small = context.reduced() if reduce else context.clarified()
    objects, attributes = places(small.objects), places(small.attributes)
    assert (objects, attributes) == (needed(matrix, reduce), needed(matrix.T, reduce))
    np.testing.assert_array_equal(small.to_array(), matrix[objects][:, attributes])
    whole = all_concepts(matrix)
    cut = {(e & {*objects}, i & {*attributes}) for e, i in whole}
    assert len(cut) == len(whole)
    assert cut == {
        (frozenset(objects[g] for g in extent), frozenset(attributes[m] for m in intent))
        for extent, intent in all_concepts(small.to_array())
    }
    gone = small.changes.objects
    assert sorted([*objects, *places(gone.merged), *places(gone.reducible)]) == [
        *range(len(matrix))
    ]
    assert (matrix[places(gone.merged)] == matrix[places(gone.merged.values())]).all()


def test_a_table_keeps_its_names_and_classes():
    context = pickle.loads(pickle.dumps(FormalContext(Table("zoo"))))
    zoo = context.data
    assert {"frog (1)", "frog (2)"} <= set(context.objects)
    np.testing.assert_array_equal(context.to_table().X, Scaling()(zoo).X)
    small = context.clarified()
    assert "bear" in str(small.changes)
    table = small.to_table()
    assert (
        dict(zip(table.ids, table.Y, strict=True)).items()
        < dict(zip(zoo.ids, zoo.Y, strict=True)).items()
    )
    with pytest.raises(Refusal, match="Did you mean 'feathers'"):
        context.closure(["fethers"])
    with pytest.raises(Refusal, match="no object named 'Bear'. Did you mean 'bear'"):
        context.intent("Bear")


def test_too_many_cells_for_latex():
    with pytest.raises(LimitError, match="at most 200,000 cells"):
        named(np.zeros((3000, 100), bool)).to_latex()


@needs_pdflatex
def test_the_context_and_the_rules_compile(tmp_path):
    hard = ["a_b", "50%", "R&D", "x ≥ 3", "[a]", "*", r"\end{x}#$^~", "größe 旗"]
    crosses = np.random.default_rng(0).random((64, 24)) < 0.2
    context = FormalContext.from_crosses(hard * 8, hard * 3, crosses)
    exploration = AttributeExploration(context)
    for _ in range(20):
        exploration.accept()
    rules = Implications(context.to_table(), basis="both", min_confidence=0.5)
    for document in (
        context.to_latex(arrows=True, standalone=True),
        rules.to_latex(standalone=True),
        exploration.to_latex(standalone=True),
    ):
        assert r"50\%" in document
        assert "Overfull" not in compile_latex(document, tmp_path)
