import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orangecontrib.fca import AttributeExploration, FormalContext
from orangecontrib.fca.core import Refusal
from tests.context.test_formal_context import named, places
from tests.contexts import all_concepts, contexts
from tests.core.implications.test_bases import true_basis


@given(contexts(max_objects=14, max_attributes=7), st.integers(0, 5), st.randoms())
def test_answers_from_a_hidden_context_end_at_its_canonical_basis(matrix, n_known, random):
    hidden, start = named(matrix), named(matrix[:n_known])
    exploration = AttributeExploration(start)
    while (question := exploration.question) is not None:
        if against := hidden.counterexamples(*question):
            name = random.choice(against)
            exploration.reject(name, hidden.intent(name))
        else:
            exploration.accept()
        if (luck := random.random()) > 0.9 and len(exploration.answers) % 3 == 1:
            exploration.undo()
            assert exploration.question == question
        elif luck > 0.7:
            exploration = AttributeExploration(start, ast.literal_eval(repr(exploration.answers)))
    found = [(frozenset(places(p)), frozenset(places(p + c))) for p, c in exploration.implications]
    assert len(found) == len(dict(found))
    assert dict(found) == true_basis(matrix)
    intents = [{i for _, i in all_concepts(m)} for m in (matrix, exploration.context.to_array())]
    assert intents[0] == intents[1]


def animals(*more):
    rows = {"duck": [1, 1, 1], "bat": [1, 0, 0], "stone": [0, 0, 0], **dict(more)}
    return FormalContext.from_crosses(rows, ["flies", "bird", "eggs"], list(rows.values()))


@pytest.mark.parametrize(
    "name, attributes, reason",
    [
        ("", ["eggs"], "a name"),
        ("bat", ["eggs"], "already an object"),
        ("cat", [], "lacks 'eggs', so it does not have the premise"),
        ("hen", ["flies", "bird", "eggs"], "no counterexample"),
        ("emu", ["bird", "eggs"], "lacks 'flies', which breaks the accepted implication bird → "),
        ("frog", ["egs"], "Did you mean 'eggs'"),
    ],
)
def test_a_counterexample_is_checked(name, attributes, reason):
    exploration = AttributeExploration(animals())
    exploration.accept()
    with pytest.raises(Refusal, match=reason):
        exploration.reject(name, attributes)
    assert exploration.question == (["eggs"], ["flies", "bird"])
    assert len(exploration.answers) == 1


def test_answers_that_a_changed_context_refutes_are_set_aside():
    first = AttributeExploration(animals())
    first.accept()
    second = AttributeExploration(animals(("emu", [0, 1, 1])), first.answers)
    assert second.set_aside == ["bird → flies, eggs does not hold for 'emu'."]
    assert (second.implications, second.answers) == ([], first.answers)
