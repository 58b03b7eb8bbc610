import numpy as np
from Orange.data import Table
from Orange.preprocess import Discretize
from Orange.widgets.tests.base import WidgetTest

from orangecontrib.fca import BooleanFactors, FactorExtend, FactorReplace
from orangecontrib.fca.factors.settings import SUGGESTED_COUNT
from orangecontrib.fca.widgets.owfactorextendreplace import REPLACE, OWFactorExtendReplace
from tests.widgets.driving import WAIT


class TestOWFactorExtendReplace(WidgetTest):
    def setUp(self):
        self.widget = self.create_widget(OWFactorExtendReplace)

    def data_for(self, data):
        self.send_signal(self.widget.Inputs.data, data)
        return self.get_output(self.widget.Outputs.data, wait=WAIT)

    def test_preprocessor_needs_no_data(self):
        assert isinstance(self.get_output(self.widget.Outputs.preprocessor), FactorExtend)
        self.widget.controls.mode.buttons[REPLACE].click()
        assert isinstance(self.get_output(self.widget.Outputs.preprocessor), FactorReplace)

    def test_warns_only_when_the_class_was_read(self):
        titanic = Table("titanic")
        self.widget.controls.by_class.click()
        assert self.data_for(titanic).domain.attributes[:3] == titanic.domain.attributes
        assert not self.widget.Warning.seen_class.is_shown()
        self.send_signal(self.widget.Inputs.factorizer, BooleanFactors(cover_weight=0.5))
        self.data_for(titanic)
        assert "Labels changed: 0." in str(self.widget.Warning.seen_class)

    def test_default_factors_follow_the_class_where_there_is_one(self):
        for name, weight in ("heart_disease", 0), ("housing", 1):
            factors = BooleanFactors(cover_weight=weight, max_factors=SUGGESTED_COUNT)
            assert self.data_for(Table(name)).domain == FactorExtend(factors)(Table(name)).domain
            assert self.widget.Warning.seen_class.is_shown() == (weight == 0)

    def test_counts_changed_labels(self):
        titanic = Table("titanic")
        self.widget.controls.mode.buttons[REPLACE].click()
        changed = np.sum(self.data_for(titanic).Y != titanic.Y)
        assert changed > 0
        assert f"Labels changed: {changed}." in self.widget.summary.text()
        self.widget.controls.relabel.click()
        self.widget.controls.by_class.click()
        np.testing.assert_array_equal(self.data_for(titanic).Y, titanic.Y)
        assert not self.widget.Warning.seen_class.is_shown()

    def test_runs_after_a_given_preprocessor(self):
        iris = Table("iris")
        self.send_signal(self.widget.Inputs.preprocessor, Discretize())
        extended = self.data_for(iris)
        assert all(variable.is_discrete for variable in extended.domain.attributes)
        assert self.get_output(self.widget.Outputs.preprocessor)(iris).domain == extended.domain
