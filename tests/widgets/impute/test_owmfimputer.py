import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.preprocess import Discretize
from Orange.widgets.tests.base import WidgetTest

from orangecontrib.fca import MFImputer
from orangecontrib.fca.widgets.owmfimputer import OWMFImputer

WAIT = 120_000  # allows for compiling


class TestOWMFImputer(WidgetTest):
    def setUp(self):
        self.widget = self.create_widget(OWMFImputer, stored_settings={"search": False})
        self.heart = Table("heart_disease")

    def data_for(self, data):
        self.send_signal(self.widget.Inputs.data, data, widget=self.widget)
        return self.output("data")

    def output(self, name):
        return self.get_output(getattr(self.widget.Outputs, name), self.widget, wait=WAIT)

    def test_gives_what_its_preprocessor_gives(self):
        assert isinstance(self.output("preprocessor"), MFImputer)
        self.widget.controls.search.click()
        filled = self.data_for(self.heart)
        np.testing.assert_array_equal(filled.X, MFImputer()(self.heart).X)
        np.testing.assert_array_equal(filled.X, self.output("preprocessor")(self.heart).X)
        assert self.output("row_factors").X.shape == (303, self.output("column_factors").X.shape[1])

    def test_shows_gaps_errors_and_chosen_settings(self):
        self.data_for(self.heart)
        model = MFImputer(search=False).fit(self.heart, assessed=True)
        _, *rows = self.widget.columns.report_rows()
        assert [int(row[2]) for row in rows] == np.isnan(self.heart.X).sum(0).tolist()
        assert rows[0][4] == f"{model.assessment.errors[0]:.3g}"
        assert rows[0][5] == f"{model.assessment.baseline_errors[0]:.3g}"
        curve = self.widget.curve.held_out.getData()[1]
        np.testing.assert_array_equal(curve, model.assessment.held_out_curve)
        assert {n: self.widget.editor.boxes[n].value() for n in model.settings} == model.settings
        assert "Gaps filled: 6 of 6." in self.widget.summary.text()

    def test_taking_data_away_clears_all(self):
        self.data_for(self.heart)
        assert self.data_for(None) is None
        assert self.output("row_factors") is None and self.output("column_factors") is None
        assert self.widget.columns.model().rowCount() == 0
        assert self.widget.editor.boxes["passes"].text() == "auto"

    def test_refuses_an_empty_table(self):
        self.data_for(self.heart)
        assert self.data_for(self.heart[:0]) is None
        assert "no rows" in str(self.widget.Error.failed)

    def test_values_set_by_hand_are_used_and_saved_for_each_method(self):
        editor = self.widget.editor
        editor.checks["n_factors"].click()
        editor.boxes["n_factors"].setValue(3)
        self.widget.method_combo.setCurrentIndex(1)
        editor.checks["learning_rate"].click()
        editor.boxes["learning_rate"].setValue(0.00003)
        saved = self.widget.settingsHandler.pack_data(self.widget)
        self.widget = self.create_widget(OWMFImputer, stored_settings=saved)
        imputer = self.output("preprocessor")
        assert (imputer.method, imputer.learning_rate, imputer.n_factors) == ("paper", 3e-5, None)
        self.widget.method_combo.setCurrentIndex(0)
        self.data_for(self.heart)
        assert self.output("row_factors").X.shape[1] == 3
        self.widget.editor.checks["n_factors"].click()
        assert self.output("row_factors").X.shape[1] == 16

    def test_warns_of_a_diverging_rate_and_of_poor_estimates(self):
        self.widget.method_combo.setCurrentIndex(1)
        self.widget.editor.checks["learning_rate"].click()
        self.widget.editor.boxes["learning_rate"].setValue(5)
        noise = Table.from_numpy(None, np.random.default_rng(0).normal(size=(200, 8)))
        self.data_for(noise)
        assert "diverges" in str(self.widget.Warning.of_model)
        assert self.widget.Warning.no_better.is_shown()

    def test_marks_imputed_cells(self):
        self.data_for(self.heart)
        self.widget.controls.mark_imputed.click()
        marks = self.output("data").get_column("thal imputed")
        np.testing.assert_array_equal(marks, np.isnan(self.heart.get_column("thal")))

    def test_names_what_it_leaves_alone_as_text(self):
        domain = Domain([DiscreteVariable("flies", ("x",)), ContinuousVariable("<b>legs</b>")])
        self.data_for(Table.from_numpy(domain, np.array([[0, 2], [np.nan, np.nan]])))
        assert self.widget.Information.marks.is_shown()
        assert self.output("row_factors") is None
        self.widget.report_html = ""
        self.widget.send_report()
        assert "&lt;b&gt;legs" in self.widget.report_html

    def test_runs_after_a_given_preprocessor(self):
        self.send_signal(self.widget.Inputs.preprocessor, Discretize())
        filled = self.data_for(self.heart)
        assert all(feature.is_discrete for feature in filled.domain.attributes)
        assert self.output("preprocessor")(self.heart).domain == filled.domain
