"""What users saved with a release opens, whole, in this version. Never regenerate the fixtures."""

import ast
import json
import pickle
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from Orange.base import Model
from Orange.data import Table

from tests.canvas import open_workflow
from tests.widgets.driving import WIDGETS

FIXTURES = Path(__file__).with_name("fixtures")


def answers(model):
    """What a model makes of rows that it has not seen, some of which have gaps."""
    rows = Table("heart_disease")[[87, 166, 192, 266, 287, 300, 301, 302]]
    return model(rows, Model.Probs) if isinstance(model, Model) else model(rows).X


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*/*.pkcls")), ids=lambda path: path.stem)
def test_saved_model(path):
    expected = json.loads(path.with_name("answers.json").read_text())[path.stem]
    np.testing.assert_allclose(answers(pickle.loads(path.read_bytes())), expected, atol=1e-4)


def test_saved_workflow():
    path = FIXTURES / "0.1" / "every-widget.ows"
    document = ElementTree.parse(path)
    titles = {node.get("id"): node.get("title") for node in document.iter("node")}
    stored = {titles[node.get("node_id")]: node.text for node in document.iter("properties")}
    with open_workflow(path) as canvas:
        assert not canvas.errors()
        assert len(canvas.scheme.links) == len(document.findall("links/link"))
        for widget_class in WIDGETS:
            widget = canvas.widgets[widget_class.name]
            settings = ast.literal_eval(stored[widget_class.name])
            del settings["__version__"]
            assert {name: getattr(widget, name) for name in settings} == settings
        assert canvas.widgets["Boolean Factors"].list.selected() == [1]
        assert canvas.widgets["Implications"].list.selected() == [0]
        assert len(canvas.widgets["Concept Lattice"].view.selected) == 1
