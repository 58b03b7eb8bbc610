"""What users saved with a release opens, whole, in this version. Never regenerate the fixtures."""

import ast
import json
from importlib import import_module
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from Orange.base import Model
from Orange.data import Table

from tests.canvas import open_workflow
from tests.saved_results import READINGS, load, plain

FIXTURES = Path(__file__).with_name("fixtures")
RELEASED_NAMES = {
    "": "Scale Scaling BooleanFactors FactorExtend FactorReplace MFImputer hide_and_complete "
    "concept_precision_recall hide_cells IntervalHypothesisTreeLearner ConceptLattice Implications",
    ".core": "LimitError TooManyConcepts find_concepts factorize cover_relation canonical_basis "
    "IntervalPatterns meet is_subsumed minimal_hypotheses luxenburger_basis",
    ".scaling": "Scale Scaling",
    ".factors": "BooleanFactors FactorExtend FactorModel FactorReplace",
    ".impute": "MFImputer",
    ".hypotheses": "IntervalHypothesisTreeLearner IntervalHypothesisTreeModel",
    ".lattice": "ConceptLattice",
    ".implications": "Implications",
    ".evaluation": "concept_precision_recall hide_and_complete hide_cells",
}
WITH_SAVED_SETTINGS = (
    "Boolean Factors", "Concept Lattice", "Concept Precision/Recall", "Conceptual Scaling",
    "Factor Extend/Replace", "Implications", "Interval Hypothesis Tree", "MF Imputer",
)  # fmt: skip


def answers(model):
    """What a model makes of rows that it has not seen, some of which have gaps."""
    rows = Table("heart_disease")[[87, 166, 192, 266, 287, 300, 301, 302]]
    return model(rows, Model.Probs) if isinstance(model, Model) else model(rows).X


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*/*.pkcls")), ids=lambda path: path.stem)
def test_saved_model(path):
    expected = json.loads(path.with_name("answers.json").read_text())[path.stem]
    np.testing.assert_allclose(answers(load(path)), expected, atol=1e-4)


@pytest.mark.parametrize("name", READINGS)
def test_saved_result(name):
    path = FIXTURES / "0.1" / "results" / f"{name}.pkl"
    expected = json.loads(path.with_name("answers.json").read_text())[name]
    assert plain(READINGS[name](load(path))) == expected


def test_file_widgets_keep_their_chosen_formats():
    path = FIXTURES / "0.1" / "chosen-formats" / "chosen-formats.ows"
    with open_workflow(path, trusted=True) as canvas:
        assert not canvas.errors()
        assert {title: widget.data.X.shape for title, widget in canvas.widgets.items()} == {
            "burmeister.txt": (6, 18),
            "conexp.xml": (6, 18),
            "fimi.txt": (3, 4),
            "galicia.txt": (2, 2),
        }


@pytest.mark.parametrize("module", RELEASED_NAMES)
def test_released_names_import(module):
    imported, names = import_module(f"orangecontrib.fca{module}"), RELEASED_NAMES[module].split()
    assert all(callable(getattr(imported, name)) for name in names)
    assert set(names) <= set(imported.__all__) <= set(dir(imported))


def test_saved_workflow():
    path = FIXTURES / "0.1" / "every-widget.ows"
    document = ElementTree.parse(path)
    titles = {node.get("id"): node.get("title") for node in document.iter("node")}
    stored = {titles[node.get("node_id")]: node.text for node in document.iter("properties")}
    with open_workflow(path) as canvas:
        assert not canvas.errors()
        assert len(canvas.scheme.links) == len(document.findall("links/link"))
        for title in WITH_SAVED_SETTINGS:
            widget = canvas.widgets[title]
            settings = ast.literal_eval(stored[title])
            del settings["__version__"]
            assert {name: getattr(widget, name) for name in settings} == settings
        assert canvas.widgets["Boolean Factors"].list.selected() == [1]
        assert canvas.widgets["Implications"].list.selected() == [0]
        assert len(canvas.widgets["Concept Lattice"].view.selected) == 1
