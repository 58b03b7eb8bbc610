from Orange.widgets.tests.base import WidgetTest

from orangecontrib.fca.widgets.owattributeexploration import OWAttributeExploration
from tests.implications.test_exploration import animals
from tests.widgets.context.editing import give_counterexample

WAIT = 120_000


class TestOWAttributeExploration(WidgetTest):
    def setUp(self):
        self.widget = self.create_widget(OWAttributeExploration)
        self.send(animals())
        assert self.question() == "Does every object with 'bird' also have 'flies', 'eggs'?"
        self.widget.box.accept_button.click()
        assert self.rules() == [["bird", "flies, eggs"]]

    def send(self, context):
        self.send_signal(self.widget.Inputs.data, context.to_table(), widget=self.widget)

    def question(self):
        self.wait_until_finished(self.widget, WAIT)
        return self.widget.box.question.text()

    def rules(self):
        return self.get_output(self.widget.Outputs.rules, self.widget, WAIT).metas.tolist()

    def objects(self):
        return self.get_output(self.widget.Outputs.data, self.widget, WAIT).metas[:, 0].tolist()

    def test_counterexamples_are_checked_sent_and_undone(self):
        asked = self.question()
        give_counterexample(self.widget, "emu", ["bird", "eggs"])
        assert "breaks the accepted implication" in self.widget.box.objection.text()
        give_counterexample(self.widget, "bee", ["flies", "eggs"])
        assert self.objects() == ["duck", "bat", "stone", "bee"]
        give_counterexample(self.widget, "frog", ["eggs"])
        assert self.question() == "The exploration is complete."
        for _ in range(2):
            self.widget.undo_button.click()
            self.question()
        assert (self.question(), len(self.objects())) == (asked, 3)

    def test_starting_over_can_be_undone(self):
        self.widget.restart_button.click()
        assert self.rules() == []
        self.widget.undo_button.click()
        assert len(self.rules()) == 1

    def test_answers_outlast_a_context_that_refutes_them(self):
        self.send(animals(("emu", [0, 1, 1])))
        assert self.rules() == []
        assert "does not hold for 'emu'" in str(self.widget.Warning.set_aside)
        self.send(animals())
        assert len(self.rules()) == 1
        self.send(animals(("emu", [0, 1, 1])))
        self.question()
        self.widget.forget_button.click()
        self.question()
        assert not self.widget.Warning.active
