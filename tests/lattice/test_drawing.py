import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table

from orangecontrib.fca import ConceptLattice, IntervalHypothesisTreeLearner, Scale, Scaling, core
from orangecontrib.fca.lattice.labels import label_lines
from orangecontrib.fca.lattice.marks import factor_marks, hypothesis_marks
from orangecontrib.fca.lattice.places import Arrangement
from orangecontrib.fca.tables.results import result_table
from tests.contexts import contexts
from tests.lattice.test_lattice import as_table
from tests.pdflatex import compile_latex, needs_pdflatex

EVERY_VALUE = Scaling(numeric=Scale("interordinal", discretizer="values"))


def paper_table():
    """Table 1 of Assaghir, Kaytoue, Meira and Villerd (2011)."""
    rows = {
        "p1": [7, 3.2, 4.7, 1.4], "p2": [5, 2, 3.5, 1], "p3": [5.9, 3.2, 4.8, 1.8],
        "p4": [5.5, 2.3, 4, 1.3], "n1": [6.7, 3.3, 5.7, 2.1], "n2": [7.2, 3.2, 6, 1.8],
        "n3": [6.2, 2.8, 4.8, 1.8],
    }  # fmt: skip
    features = [ContinuousVariable(f"m{number}") for number in range(1, 5)]
    domain = Domain(features, DiscreteVariable("class", ("+", "-")), [StringVariable("name")])
    return Table.from_list(
        domain, [[*row, int(name[0] == "n"), name] for name, row in rows.items()]
    )


def paper_hypotheses():
    learner = IntervalHypothesisTreeLearner("all", pruning=0, target_class="+", open_bounds=False)
    return learner(paper_table()).hypotheses_table()


def tolerant_factors(intents, rows):
    table = result_table("Factors", [("Rows", np.array(rows), 0)], {"Factor": list(intents)})
    table.attributes.update(intents=intents, approximate=True)
    return table


def test_the_figure_of_the_second_paper():
    lattice = ConceptLattice(paper_table()[:4], EVERY_VALUE)
    marks = hypothesis_marks(lattice, paper_hypotheses())
    assert not any(mark.is_loose for mark in marks)
    assert {", ".join(lattice.describe(mark.concept)) for mark in marks} == {
        "m1 ∈ [5, 7], m2 ∈ [2, 3.2], m3 ∈ [3.5, 4.7], m4 ∈ [1, 1.4]",
        "m1 ∈ [5, 5.9], m2 ∈ [2, 3.2], m3 ∈ [3.5, 4.8], m4 ∈ [1, 1.8]",
        "m1 ∈ [5.9, 7], m2 = 3.2, m3 ∈ [4.7, 4.8], m4 ∈ [1.4, 1.8]",
    }
    assert lattice.describe(-1) == [f"m{number} ∈ ∅" for number in range(1, 5)]
    assert lattice.to_table()[0]["Intervals"].value.startswith("m1 ∈ [5, 7], m2")
    assert "m1 ≤ 7" in lattice.intent(0)


@settings(max_examples=15)
@given(st.integers(0, 999))
def test_intervals_are_the_bounding_boxes_of_the_extents(seed):
    cells = np.random.default_rng(seed).integers(2, 12, (6, 2))
    lattice = ConceptLattice(as_table(cells), EVERY_VALUE)
    for concept in np.flatnonzero(lattice.supports):
        rows = cells[lattice.extent(concept)]
        assert lattice.describe(concept) == [
            f"a{at} = {low}" if low == high else f"a{at} ∈ [{low}, {high}]"
            for at, (low, high) in enumerate(zip(rows.min(axis=0), rows.max(axis=0), strict=True))
        ]


def test_only_bounds_are_merged():
    data = as_table([[2, 2, 1], [5, 5, 0], [9, 9, 1]])
    scaling = Scaling(scales={"a0": Scale("ordinal", [3, 6]), "a1": Scale("intervals", [3, 6])})
    lattice = ConceptLattice(data, scaling)
    assert lattice.describe(lattice.concept(objects="o2")) == ["a0 ≥ 6", "a1 ≥ 6", "a2"]
    assert label_lines(["sepal length ∈ [5.5, 7.2]"]) == ["sepal length", "∈ [5.5, 7.2]"]


def test_hypotheses_that_the_scale_cannot_state_or_that_hold_no_row():
    coarse = ConceptLattice(paper_table(), Scaling(numeric=Scale("ordinal", [100])))
    marks = hypothesis_marks(coarse, paper_hypotheses())
    assert [(mark.concept, mark.tag[0]) for mark in marks] == [(0, "≈")] * 3
    negative = ConceptLattice(paper_table()[4:6], EVERY_VALUE)
    assert [mark.concept for mark in hypothesis_marks(negative, paper_hypotheses())] == [None] * 3
    for lattice, table in (
        (coarse, Table("zoo")),
        (ConceptLattice(Table("zoo")), paper_hypotheses()),
    ):
        with pytest.raises(core.Refusal, match="ypotheses"):
            hypothesis_marks(lattice, table)


@pytest.mark.usefixtures("brief_searches")
def test_hypotheses_over_categories_with_commas():
    domain = Domain([DiscreteVariable("v", ("a", "a, b", "b"))], DiscreteVariable("c", ("n", "y")))
    data = Table.from_list(domain, [[0, 0], [1, 1], [2, 0]])
    model = IntervalHypothesisTreeLearner("all", pruning=0, target_class="y")(data[[0, 1]])
    lattice = ConceptLattice(data)
    (mark,) = hypothesis_marks(lattice, model.hypotheses_table())
    assert (lattice.intent(mark.concept), mark.tag) == (["v=a, b"], "H1: y")


@pytest.mark.usefixtures("brief_searches")
def test_tolerant_factors_mark_the_concept_most_like_them():
    lattice = ConceptLattice(as_table([[1, 1, 1, 0, 0]] * 3 + [[1, 0, 0, 0, 0], [0, 0, 0, 0, 1]]))
    intents = {
        "closed": ["a4"], "more rows": ["a0", "a1", "a2"], "not closed": ["a1"],
        "in no row": ["a0", "a1", "a2", "a3"], "unlike any": ["a3"], "foreign": ["a4", "b"],
    }  # fmt: skip
    marks = factor_marks(lattice, tolerant_factors(intents, [1, 4, 3, 3, 2, 1]))
    block = lattice.find(["a0", "a1", "a2"])
    assert [mark.concept for mark in marks] == [lattice.find("a4"), *[block] * 3, None, None]
    assert [mark.is_loose for mark in marks[:4]] == [False, True, True, True]


@settings(max_examples=30)
@given(contexts(7, 6, 4, 4), st.randoms())
def test_concepts_that_outlive_a_changed_cross_stay(matrix, random):
    edited = matrix.copy()
    edited[random.randrange(len(matrix)), random.randrange(matrix.shape[1])] ^= True
    old, new = ConceptLattice(as_table(matrix)), ConceptLattice(as_table(edited))
    before = Arrangement.fresh(old, 3.0 * old.layout())  # with room for new layers
    after = before.carried_to(new)
    assert np.all(np.diff(after.places[new.edges, 1]) > 0)
    assert len(np.unique(after.places, axis=0)) == len(new)
    for concept in range(len(old)):
        same = new.find(old.intent(concept))
        if same is not None and np.array_equal(old.extent(concept), new.extent(same)):
            np.testing.assert_array_equal(after.places[same], before.places[concept])
    np.testing.assert_array_equal(after.carried_to(old).places, before.places)


def test_another_table_is_no_edit():
    lattice = ConceptLattice(as_table(np.eye(3)))
    arrangement = Arrangement.fresh(lattice, lattice.layout())
    assert arrangement.carried_to(ConceptLattice(Table("iris")[:2])) is None


def test_tikz_has_the_geometry_of_the_diagram():
    lattice = ConceptLattice(as_table(1 - np.eye(3)))
    picture = lattice.to_tikz(selected=[1, 2])
    points = np.array(re.findall(r"\\coordinate \(c\d\) at \((.+),(.+)\)", picture), float)
    pixels = lattice.diagram().points
    np.testing.assert_allclose(
        (points - points[0]) * [1, -1] / 2.54 * 96, pixels - pixels[0], atol=0.1
    )
    edges = re.findall(r"\\draw\[(\w+)\] \(c(\d)\) -- \(c(\d)\)", picture)
    assert sorted([int(one), int(other)] for _, one, other in edges) == sorted(
        lattice.edges.tolist()
    )
    assert sum(style == "lit" for style, *_ in edges) == 9
    assert re.search(rf"c{lattice.meet(1, 2)}\) {{meet}}", picture) and "c0) {join}" in picture


@needs_pdflatex
@pytest.mark.parametrize("plain", [False, True])
def test_tikz_compiles_whatever_the_names_hold(plain, tmp_path):
    names = ["fat_%", "R&D", "x ≥ 5", "[a]\\b{", "#$^~", "*\x01日本"]
    domain = Domain(
        list(map(ContinuousVariable, names)),
        DiscreteVariable("c", names[:3]),
        [StringVariable("n")],
    )
    cells = np.eye(6) + np.eye(6, k=1)
    data = Table.from_numpy(domain, cells, np.arange(6) % 3, np.array(names, object)[:, None])
    factors = tolerant_factors({"F_1": names[:2], "F%2": names[1:3]}, [1, 2])
    document = ConceptLattice(data).to_tikz(
        selected=[1, 2], standalone=True, plain=plain, factors=factors, attribute_labels="full"
    )
    assert r"fat\_\%" in document and r"R\&D" in document and r"\geq" in document
    assert "Overfull" not in compile_latex(document, tmp_path)


def test_bad_styles_are_named():
    lattice = ConceptLattice(as_table(np.eye(2)))
    for options in {"layout": "round"}, {"font_size": 0}, {"object_labels": "some"}:
        with pytest.raises(core.Refusal, match=f"{next(iter(options.values()))}"):
            lattice.diagram(**options)
