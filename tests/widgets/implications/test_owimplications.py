from unittest.mock import patch

import numpy as np
from AnyQt.QtCore import Qt
from Orange.data import Table
from Orange.widgets.tests.base import WidgetTest
from Orange.widgets.tests.utils import simulate

from orangecontrib.fca import Implications
from orangecontrib.fca.implications import rules as implications
from orangecontrib.fca.widgets.owimplications import OWImplications

WAIT = 120_000  # allows for compiling


class TestOWImplications(WidgetTest):
    def setUp(self):
        self.zoo = Table("zoo")
        self.open(self.zoo)

    def open(self, data, **settings):
        self.widget = self.create_widget(OWImplications, stored_settings=settings)
        self.send_signal(self.widget.Inputs.data, data, widget=self.widget)
        self.wait_until_finished(self.widget, WAIT)

    def output(self, name):
        return self.get_output(getattr(self.widget.Outputs, name), self.widget, wait=WAIT)

    def test_rules_match_the_script(self):
        assert (
            self.output("rules").metas.tolist() == Implications(self.zoo).to_table().metas.tolist()
        )
        assert self.output("matching_data") is self.output("counterexamples") is None
        self.widget.controls.min_support.setValue(10)
        self.widget.controls.max_premise.setValue(2)
        assert len(self.output("rules")) == len(Implications(self.zoo, None, 10, max_premise=2))

    def test_a_partial_rule_sends_its_counterexamples(self):
        self.widget.basis_combo.setCurrentIndex(1)
        assert self.output("rules").metas[0].tolist() == ["tail", "backbone"]
        self.widget.list.sortByColumn(2, Qt.AscendingOrder)
        self.widget.list.selectRow(len(self.output("rules")) - 1)
        assert len(self.output("matching_data")) == 74
        assert self.output("counterexamples").metas[:, 0].tolist() == ["scorpion"]

    def test_filter_and_selection_are_saved(self):
        simulate.combobox_activate_item(self.widget.filter_combos["premise"], "milk")
        rules = self.output("rules")
        assert len(rules) == len(Implications(self.zoo).where(premise="milk")) > 1
        self.widget.list.selectRow(1)
        matching, saved = (
            self.output("matching_data"),
            self.widget.settingsHandler.pack_data(self.widget),
        )
        assert len(matching) == rules[1]["Support"]
        self.open(self.zoo, **saved)
        np.testing.assert_array_equal(self.output("matching_data").ids, matching.ids)
        assert len(self.output("rules")) == len(rules)
        self.open(Table("titanic"), **saved)
        assert self.widget.Warning.unknown_attribute.is_shown()
        assert len(self.output("rules")) == len(Implications(Table("titanic")))

    def test_a_partial_basis_says_so(self):
        assert not self.widget.Warning.support_raised.is_shown()
        with patch.object(implications, "QUICK_CONCEPTS", 300):
            self.open(self.zoo)
        assert self.widget.Warning.support_raised.is_shown()
        assert self.output("rules").get_column("Support").min() > 0
