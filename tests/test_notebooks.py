"""What a notebook shows: tables that agree with their results, with users' text as text."""

import io
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from IPython.core.formatters import DisplayFormatter
from Orange.data import DiscreteVariable, Domain, StringVariable, Table

from orangecontrib import fca
from orangecontrib.fca.core import Refusal
from orangecontrib.fca.tables.display import html_table
from tests.saved_results import load

pytestmark = pytest.mark.usefixtures("brief_searches")

MARKUP = '<b>&"$x$'
SAVED = Path(__file__).with_name("fixtures") / "0.1"


def shown(result):
    """The rows of the table, its header first, and all the text."""
    page = ElementTree.fromstring(result if isinstance(result, str) else result._repr_html_())
    assert [bold.text for bold in page.iter("b")] == [page[0][0].text]
    return [[cell.text or "" for cell in row] for row in page.iter("tr")], "".join(page.itertext())


def column(result, title):
    header, *rows = shown(result)[0]
    return [row[header.index(title)] for row in rows]


def numbers(result, title):
    return pytest.approx([float(cell or "nan") for cell in column(result, title)], abs=1e-3)


def marked_up():
    values = np.random.default_rng(0).integers(0, 2, (60, 4)).astype(float)
    values[:, 1] = values[:, 0]
    features = [DiscreteVariable(f"{MARKUP}{at}", ("0", "1")) for at in range(4)]
    target = DiscreteVariable("class", (f"{MARKUP}a", f"{MARKUP}b"))
    names = np.array([[f"{MARKUP}\0{row}"] for row in range(60)], object)
    domain = Domain(features, target, [StringVariable("name")])
    return Table.from_numpy(domain, values, values[:, 0].copy(), names)


def explored(data):
    exploration = fca.AttributeExploration(fca.FormalContext(data))
    exploration.accept()
    return exploration


RESULTS = {
    "context": fca.FormalContext,
    "rules": fca.Implications,
    "exploration": explored,
    "factors": lambda data: fca.BooleanFactors()(data),
    "hypothesis factors": lambda data: fca.HypothesisFactors()(data),
    "imputer": lambda data: fca.MFImputer().fit(data),
    "report": lambda data: fca.MFImputer().fit(data).report(data),
    "experiment": lambda data: fca.hide_and_complete(data, {MARKUP: fca.MFImputer()}, rates=[0.1]),
    "list": lambda data: fca.IntervalHypothesisTreeLearner()(data),
    "vote": lambda data: fca.HypothesisForestLearner()(data),
    "weighted": lambda data: fca.HypothesisForestLearner(max_rules=3)(data),
}


@pytest.mark.parametrize("name", RESULTS)
def test_ipython_shows_a_table_in_which_markup_is_text(name):
    formats, _ = DisplayFormatter().format(RESULTS[name](marked_up()))
    rows, _ = shown(formats["text/html"])
    assert any(MARKUP in cell for row in rows for cell in row)
    assert len(formats["text/plain"]) < 200 and " at 0x" not in formats["text/plain"]


@pytest.mark.parametrize(
    "name", ["results/" + n + ".pkl" for n in ("lattice", "implications", "scores", "experiment")]
    + ["results/assessed-imputer.pkl", "factors.pkcls", "hypotheses.pkcls"],
)  # fmt: skip
def test_saved_results_show(name):
    result = load(SAVED / name)
    assert any(tag in result._repr_html_() for tag in ("<td", "<img"))
    assert " at 0x" not in repr(result)


def test_cross_table_is_cut_and_says_so():
    crosses = np.random.default_rng(0).random((2000, 40)) < 0.5
    context = fca.FormalContext.from_crosses(map(str, range(2000)), map(str, range(40)), crosses)
    rows, text = shown(context)
    assert [[cell == "×" for cell in row[1:]] for row in rows[1:]] == crosses[:30, :30].tolist()
    assert "first 30 of 2,000 objects" in text and "first 30 of 40 attributes" in text
    assert "Showing" not in shown(fca.FormalContext.from_crosses("a", "b", [[1]]))[1]
    assert shown(fca.FormalContext.from_crosses("a", [], np.empty((1, 0))))[0] == [[""], ["a"]]


def test_only_the_first_rows_are_read_and_nothing_rounds_to_perfect():
    cells = iter([0.9999, 1.0, 0.00002, np.nan, "x" * 500, *range(1000)])
    page = html_table("", [("a", cells)], 1005, "row")
    assert column(page, "a")[:4] == ["0.999", "1.000", "2.0e-05", ""]
    assert column(page, "a")[4].endswith("x… (100 more characters)")
    assert next(cells) == 25


def test_rules_agree_with_their_table():
    rules = fca.Implications(Table("zoo"), basis="both")
    table = rules.to_table()
    for title in "Premise", "Conclusion":
        assert column(rules, title) == table.get_column(title)[:30].tolist()
    for title in "Support", "Confidence", "Lift":
        assert table.get_column(title)[:30].tolist() == numbers(rules, title)
    assert f"first 30 of {len(rules)} rules" in shown(rules)[1]
    assert shown(fca.Implications(Table("zoo"), min_support=101))[0] == []


def test_scores_and_factors_agree_with_their_results():
    zoo = Table("zoo")
    scores = fca.concept_precision_recall(zoo, fca.hide_cells(zoo, 0.1))
    assert scores.to_table().get_column("Recall").tolist() == numbers(scores, "Recall")
    assert "162 in the estimated table" in shown(scores)[1]
    trials = fca.hide_and_complete(zoo, {"MF": fca.MFImputer()}, rates=[0.1, 0.3], repeats=2)
    assert column(trials, "Imputer") == ["Mode or mean", "MF"] * 2
    assert column(trials, "Hidden")[1] == "10 %"
    assert column(trials, "F1 of intents")[1] == f"{trials.scores('intents')[1, 0].mean():.3f}"
    factors = fca.BooleanFactors()(zoo)
    assert factors.describe(zoo).get_column("Rows").tolist() == numbers(factors, "Training rows")


def test_models_agree_with_their_tables():
    heart = Table("heart_disease")
    imputer = fca.MFImputer().fit(heart, assessed=True)
    assert shown(imputer)[0] == shown(imputer.report(heart))[0]
    assert column(imputer, "Gaps")[:3] == ["4", "2", "0"] and "Verdict" in shown(imputer)[1]
    model = fca.IntervalHypothesisTreeLearner()(heart)
    for title in "Support", "Purity", "Probability":
        assert model.rules_table().get_column(title).tolist() == numbers(model, title)


def test_concepts_by_number_and_name():
    zoo = Table("zoo")
    lattice = fca.ConceptLattice(zoo)
    assert [concept.intent for concept in lattice] == list(map(lattice.intent, range(357)))
    assert lattice[-1] == lattice[np.int64(356)] == next(reversed(lattice))
    assert lattice["feathers"].extent == zoo.metas[zoo.get_column("feathers") == 1, 0].tolist()
    assert lattice[lattice.supports > 75] == lattice[:3] == lattice[[0, 1, 2]]
    assert lattice[5] in lattice and lattice[[]] == []
    for key, error in (357, IndexError), ([True], IndexError), (1.5, TypeError), ("mlik", Refusal):
        with pytest.raises(error):
            lattice[key]
    with pytest.raises(TypeError):
        lattice.__contains__("milk")
    with pytest.raises(Refusal, match="not among those kept"):
        fca.ConceptLattice(zoo, top=3)["milk"]


def test_rules_by_number_and_name():
    rules = fca.Implications(Table("zoo"), basis="both")
    sides = [(rules.premise(at), rules.conclusion(at)) for at in range(len(rules))]
    assert [(rule.premise, rule.conclusion) for rule in rules] == sides
    np.testing.assert_array_equal(pd.DataFrame(rules[:]).lift, rules.lifts)
    wanted = [rule for rule in rules if {"milk", "hair"} <= {*rule.premise, *rule.conclusion}]
    assert rules["milk", "hair"] == wanted != []
    assert "⊥" in repr(rules[-1]) and rules[-1] in rules and rules[3:3] == []


@pytest.mark.parametrize("kind", [fca.ConceptLattice, fca.Implications])
def test_arrays_and_frames_hold_a_result_as_one_object(kind):
    result = kind(Table("zoo"), min_support=50)
    for held in np.array([result, result]), np.array([result, result], object):
        assert held.shape == (2,) and held[1] is result
    frame = pd.DataFrame({"support": [1, 2], "result": result})
    frame.loc[0, "result"] = result
    assert frame.result[0] is frame.result[1] is result
    assert pd.Series([result, result])[1] is result
    assert pd.DataFrame([{"result": result}]).result[0] is result
    assert {result: 1}[result]


def test_progress_bar():
    with fca.ProgressBar("Learning", out := io.StringIO()) as bar:
        fca.IntervalHypothesisTreeLearner()(Table("iris"), progress_callback=bar)
    lines = out.getvalue().split("\r")[1:]
    assert lines[0].startswith(f"Learning [{'.' * 30}]   0 %")
    assert f"[{'#' * 30}] 100 %" in lines[-1] and lines[-1].endswith("\n")


def test_progress_bar_neither_floods_nor_claims_to_have_finished(capsys, monkeypatch):
    monkeypatch.setattr("orangecontrib.fca.progress_bar.monotonic", lambda: 0)
    with pytest.raises(KeyboardInterrupt), fca.ProgressBar() as bar:
        for step in range(1001):
            bar(step / 2000)
        raise KeyboardInterrupt
    lines = capsys.readouterr().err.split("\r")[1:]
    assert len(lines) == 2 and lines[1].endswith(" 50 % 0:00 stopped\n")


def test_results_of_a_data_frame_show_its_names():
    cells = {"flies": [True, True, False], "beak": [True, False, False]}
    frame = pd.DataFrame(cells, ["duck", "bat", "cat"])
    assert column(fca.FormalContext(frame), "") == ["duck", "bat", "cat"]
    lattice = fca.ConceptLattice(frame)
    assert lattice["flies"].extent == ["duck", "bat"] and "<img" in lattice._repr_html_()
    assert column(fca.Implications(frame), "Conclusion") == ["flies"]
    assert column(fca.MFImputer().fit(frame), "Column") == ["flies", "beak"]
    assert "flies" in column(fca.BooleanFactors()(frame), "Intent")[0]
    assert column(fca.concept_precision_recall(frame, frame), "F1") == ["1.000"] * 3
