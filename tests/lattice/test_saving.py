"""Diagrams as files, and in a notebook."""

import re
from base64 import b64decode
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from Orange.data import Table

from orangecontrib.fca import ConceptLattice, FormalContext
from orangecontrib.fca.core import Refusal

pytestmark = pytest.mark.usefixtures("brief_searches")


def texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")]


def edges(svg):
    paths = ElementTree.fromstring(svg).findall(".//{*}g[@id='LineCollection_1']/{*}path")
    return np.array([re.findall(r"[-\d.]+", path.get("d")) for path in paths], float)


def image(lattice):
    return b64decode(re.search('base64,(.*?)"', lattice._repr_html_())[1]).decode()


@pytest.fixture(scope="module")
def lattice():
    return ConceptLattice(Table("zoo"), min_support=50)


def test_svg_has_the_diagram_of_the_widget(lattice):
    svg, geometry = lattice.to_svg(), lattice.diagram()
    drawn, wanted = edges(svg).reshape(-1, 2), geometry.points[lattice.edges].reshape(-1, 2)
    stretched = [(ends - ends.min(axis=0)) / np.ptp(ends, axis=0) for ends in (drawn, wanted)]
    np.testing.assert_allclose(*stretched, atol=1e-4)
    words = [line for side in geometry.lines for label in side for line in label]
    assert texts(svg) == [*words, *lattice.domain.class_var.values, *geometry.diagram.notes]
    assert {"join", "meet"} <= {*texts(lattice.to_svg(selected=[1, 2]))}


def test_formats(lattice, tmp_path):
    for name in "a.svg", "a.PDF", "a.tex", "a.tikz":
        lattice.save_diagram(tmp_path / name, plain=True)
    assert (tmp_path / "a.svg").read_bytes().decode() == lattice.to_svg(plain=True)
    assert (tmp_path / "a.PDF").read_bytes().startswith(b"%PDF")
    assert (tmp_path / "a.tikz").read_text("utf-8") == lattice.to_tikz(plain=True)
    assert r"\documentclass" in (tmp_path / "a.tex").read_text("utf-8")
    with pytest.raises(Refusal, match="not 'a.doc'"):
        lattice.save_diagram(tmp_path / "a.doc")
    with pytest.raises(Refusal):
        lattice.save_diagram(tmp_path / "a.svg", font_size=0)
    assert texts((tmp_path / "a.svg").read_bytes())


@pytest.mark.filterwarnings("error::UserWarning")
def test_names_stay_text_whatever_the_settings():
    names = ["<b>&amp;", r"$\nosuch$ 5%", "猫", "a\0b"]
    context = FormalContext.from_crosses("wxyz", names, np.eye(4))
    with matplotlib.rc_context({"text.usetex": True, "savefig.bbox": "tight"}):
        svg = ConceptLattice(context.to_table()).to_svg()
        assert matplotlib.rcParams["text.usetex"]
    assert {*names[:3], "a\N{REPLACEMENT CHARACTER}b"} <= {*texts(svg)}


def test_a_notebook_shows_all_or_says_which_part(lattice):
    assert image(lattice) == lattice.to_svg() and "Showing" not in lattice._repr_html_()
    whole = ConceptLattice(Table("zoo"))
    assert "Showing 30 of 357 concepts: the most frequent" in whole._repr_html_()
    assert len(edges(image(whole))) == (whole.edges < 30).all(axis=1).sum()
    near = whole.neighbourhood("tail", steps=9)
    assert "the centre" in near._repr_html_() and "tail" in " ".join(texts(image(near)))
    assert "no concept" in ConceptLattice(Table("zoo"), min_support=200)._repr_html_()
    assert "most stable" in repr(ConceptLattice(Table("zoo"), top=5, by="stability"))
