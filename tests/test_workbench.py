"""A first lecture in the real canvas: type, draw, edit, explore, save, reopen and go on."""

from pathlib import Path

import pytest

from orangecontrib.fca import FormalContext, Implications, workflows
from tests.canvas import open_workflow
from tests.contexts import all_concepts
from tests.widgets.context.editing import click_cell, give_counterexample, type_context

pytestmark = pytest.mark.usefixtures("brief_searches")

ATTRIBUTES = ["flies", "swims", "eggs", "fur"]
WORLD = FormalContext.from_crosses(
    ["duck", "bat", "trout", "otter", "platypus", "bee"],
    ATTRIBUTES,
    [[1, 1, 1, 0], [1, 0, 0, 1], [0, 1, 1, 0], [0, 1, 0, 1], [0, 1, 1, 1], [1, 0, 1, 0]],
)


def answer(canvas):
    widget = canvas.widgets["Attribute Exploration"]
    if against := WORLD.counterexamples(*widget.found.question):
        give_counterexample(widget, against[0], WORLD.intent(against[0]))
    else:
        widget.box.accept_button.click()
    canvas.settle()


def drawn(canvas, title="Concept Lattice"):
    widget = canvas.widgets[title]
    return len(widget.found.lattice)


def test_type_draw_edit_explore_save_and_go_on(tmp_path):
    saved = tmp_path / "lecture.ows"
    with open_workflow(Path(workflows.__file__).with_name("workbench.ows")) as canvas:
        editor = canvas.widgets["Context Editor"]
        editor.show()
        editor.buttons["Start Over"].click()
        type_context(editor, WORLD.objects[:3], ATTRIBUTES, "xxx." + "x..x" + ".x..")
        canvas.settle()
        assert drawn(canvas) == 6
        click_cell(editor, 2, 2)
        canvas.settle()
        assert editor.draft.context.to_array().tolist() == WORLD.to_array()[:3].tolist()
        assert canvas.widgets["Concept Lattice"].data.X[2, 2] == 1
        answer(canvas), answer(canvas)
        question = canvas.widgets["Attribute Exploration"].found.question
        assert canvas.window.save_scheme_to(canvas.scheme, str(saved))
    assert 'format="pickle"' not in saved.read_text(encoding="utf-8")

    with open_workflow(saved) as canvas:
        exploration = canvas.widgets["Attribute Exploration"]
        assert (len(exploration.answers), exploration.found.question) == (2, question)
        while exploration.found.question:
            answer(canvas)
        basis = Implications(WORLD.to_table()).to_table()
        assert sorted(exploration.found.rules.metas.tolist()) == sorted(basis.metas.tolist())
        assert drawn(canvas, "With the counterexamples") == len(all_concepts(WORLD.to_array()))
        assert not canvas.errors()
