import operator
from collections import defaultdict
from functools import partial

import numpy as np
from AnyQt.QtCore import QSize, Qt
from AnyQt.QtWidgets import QFormLayout
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.annotated_data import ANNOTATED_DATA_SIGNAL_NAME
from Orange.widgets.widget import Input, Msg, Output

from ..lattice.concept_lattice import ConceptLattice
from .common.base import ContextWidget, Job
from .common.controls import SPIN_WIDTH, add_choice, add_modes
from .common.report import report_items
from .common.text import plain_label
from .lattice.geometry import Diagram
from .lattice.job import ALL, AUTOMATIC, MAX_NODES, STABILITY, SUPPORT, Found, find
from .lattice.text import LABEL_MODES, REDUCED, diagram_labels, summary, tooltip
from .lattice.view import DiagramView


class OWConceptLattice(ContextWidget):
    name = "Concept Lattice"
    description = "Draw the line diagram of the formal concepts, and select their rows."
    icon = "icons/ConceptLattice.svg"
    priority = 70
    keywords = "concept lattice, fca, hasse, line diagram, galois, iceberg, stability"

    class Inputs(ContextWidget.Inputs):
        factors = Input("Factors", Table, explicit=True)

    class Outputs:
        selected_data = Output("Selected Data", Table, default=True)
        annotated_data = Output(ANNOTATED_DATA_SIGNAL_NAME, Table)
        concepts = Output("Concepts", Table, dynamic=False)

    class Warning(ContextWidget.Warning):
        too_many = Msg("A diagram holds {:,} concepts, so the minimum support was raised to {:,}.")
        rare_unranked = Msg("There are too many concepts to rank: those under {:,} rows were not.")
        no_concepts = Msg("No concept has {:,} rows: the data has {:,}.")
        not_factors = Msg("Factors takes the Factors output of Boolean Factors.")

    class Information(ContextWidget.Information):
        partial = Msg("{}")
        factors_left_out = Msg("Factors that are not in the diagram: {:,} of {:,}.")

    settings_version = 1
    mode = Setting(AUTOMATIC)
    n_frequent = Setting(50)
    n_stable = Setting(30)
    min_support = Setting(0, schema_only=True)
    attribute_labels = Setting(REDUCED)
    object_labels = Setting(REDUCED)
    selected_intents: list[list[str]] = Setting([], schema_only=True)
    moves: list[list[float]] = Setting([], schema_only=True)
    moved_diagram = Setting("", schema_only=True)  # the fingerprint of the one they belong to

    graph_name = "view.figure"

    found: Found | None

    def __init__(self) -> None:
        super().__init__()
        self.factors: Table | None = None
        self._factors_changed = False
        self._sources: tuple[object, object] = None, None
        self.view = DiagramView(self.mainArea, self._tooltip)
        self.view.selection_changed.connect(self._on_selection_changed)
        self.view.node_moved.connect(self._on_node_moved)
        self.mainArea.layout().addWidget(self.view)
        self._add_controls()
        self.show_found(None)

    def sizeHint(self) -> QSize:
        return QSize(1180, 720)

    def _add_controls(self) -> None:
        box = gui.vBox(self.controlArea, "Concepts")
        labels = {
            AUTOMATIC: "As many as read well",
            ALL: "All",
            SUPPORT: "Most frequent:",
            STABILITY: "Most stable:",
        }
        counts = {SUPPORT: ("n_frequent", MAX_NODES), STABILITY: ("n_stable", MAX_NODES)}
        self.mode_buttons = add_modes(box, self, "mode", self.recompute, labels, counts)
        gui.spin(
            box, self, "min_support", 0, 10**7 - 1, label="Minimum support (rows):",
            callback=self.recompute, keyboardTracking=False, alignment=Qt.AlignRight,
            controlWidth=SPIN_WIDTH,
        )  # fmt: skip
        self.add_negations_switch(box)

        form = QFormLayout(fieldGrowthPolicy=QFormLayout.AllNonFixedFieldsGrow)
        box = gui.widgetBox(self.controlArea, "Labels", orientation=form)
        self.label_combos = {}
        for title, setting in ("Attributes:", "attribute_labels"), ("Objects:", "object_labels"):
            holder = gui.hBox(None)
            self.label_combos[setting] = add_choice(holder, self, setting, LABEL_MODES, self._draw)
            form.addRow(title, holder)

        box = gui.vBox(self.controlArea, "View")
        row = gui.hBox(box)
        button = partial(gui.button, autoDefault=False)
        button(row, self, "Zoom in", lambda: self.view.zoom(1.4))
        button(row, self, "Zoom out", lambda: self.view.zoom(1 / 1.4))
        button(row, self, "Fit", lambda: self.view.fit())
        self.reset_button = button(box, self, "Put dragged nodes back", self._reset_moves)

        self.summary = plain_label(gui.vBox(self.controlArea, "Shown"))
        gui.rubber(self.controlArea)
        gui.auto_send(self.buttonsArea, self, "auto_commit")

    @Inputs.factors
    def set_factors(self, factors: Table | None) -> None:
        self.factors = factors
        self._factors_changed = True

    def handleNewSignals(self) -> None:
        sources = self.data, self._given_scaling
        only_factors = self._factors_changed and all(map(operator.is_, sources, self._sources))
        self._sources, self._factors_changed = sources, False
        if only_factors:
            self.show_found(self.found)
        else:
            super().handleNewSignals()

    def job(self, data: Table) -> Job:
        top = self.n_stable if self.mode == STABILITY else self.n_frequent
        return partial(find, data, self.scaling, self.mode, self.min_support, top)

    def show_found(self, found: Found | None) -> None:
        self.Warning.clear()
        self.Information.clear()
        self.summary.setText("No concepts.")
        if found is not None:
            lattice = found.lattice
            self.summary.setText(summary(found))
            self.Information.partial(self.summary.text(), shown=not found.is_whole)
            self.Warning.no_concepts(self.min_support, len(found.objects), shown=not len(lattice))
            if lattice.min_support > self.min_support:
                self.Warning.too_many(MAX_NODES, lattice.min_support, shown=self.mode == ALL)
                self.Warning.rare_unranked(lattice.min_support, shown=self.mode == STABILITY)
            self.show_gaps(found.n_gaps)
        self._draw()

    def _draw(self) -> None:
        found = self.found
        self.reset_button.setEnabled(False)
        if found is None or not len(found.lattice):
            self.view.show_diagram(None)
            return
        lattice, domain = found.lattice, found.lattice.domain
        own = [list(map(bool, labels)) for labels in (found.own_attributes, found.own_objects)]
        classes = []
        if domain.has_discrete_class and domain.class_var.values:
            colors = domain.class_var.colors.tolist()
            classes = list(zip(domain.class_var.values, colors, strict=True))
        labels, notes = diagram_labels(found, self.attribute_labels, self.object_labels)
        diagram = Diagram(
            found.places, lattice.edges, lattice.supports, labels, self._tag_factors(lattice),
            np.array(own), lattice.class_counts, classes, notes,
        )  # fmt: skip
        self.view.show_diagram(diagram)
        selected = map(lattice.find, self.selected_intents)
        self.view.select(concept for concept in selected if concept is not None)
        if self.moves and self.moved_diagram == found.fingerprint:
            self.view.restore_moves(self.moves)
            self.reset_button.setEnabled(True)

    def _tag_factors(self, lattice: ConceptLattice) -> list[str]:
        """For each concept, the factors that have its intent."""
        tags = defaultdict(list)
        if self.factors is not None:
            intents = self.factors.attributes.get("intents")
            if isinstance(intents, dict) and "Factor" in self.factors.domain:
                labels = [label for label in self.factors.get_column("Factor") if label in intents]
                for label in labels:
                    tags[lattice.find(intents[label])].append(label)
                self.Information.factors_left_out(
                    len(tags[None]), len(labels), shown=bool(tags[None])
                )
            else:
                self.Warning.not_factors()
        return [", ".join(tags[concept]) for concept in range(len(lattice))]

    def _tooltip(self, concept: int) -> str:
        assert self.found is not None and self.view.drawing is not None
        tag = self.view.drawing.diagram.tags[concept]
        return tooltip(self.found, concept, tag)

    def _on_selection_changed(self) -> None:
        if self.found is not None:
            self.selected_intents = list(map(self.found.lattice.intent, self.view.selected))
            self.commit.deferred()

    def _on_node_moved(self) -> None:
        if self.found is not None:
            self.moves, self.moved_diagram = self.view.moves(), self.found.fingerprint
            self.reset_button.setEnabled(True)

    def _reset_moves(self) -> None:
        self.moves = []
        self._draw()

    def send_outputs(self) -> None:
        found = self.found
        self.send_selection(found.lattice.extent(self.view.selected) if found else np.empty(0, int))
        self.Outputs.concepts.send(found and found.concepts)

    def send_report(self) -> None:
        if self.found is None:
            return
        items = [("Scaling", repr(self.scaling)), ("Shown", self.summary.text())]
        if self.Information.factors_left_out.is_shown():
            items.append(("Factors", str(self.Information.factors_left_out)))
        items += [
            ("Selected", ", ".join(self.found.lattice.intent(node)) or "∅")
            for node in self.view.selected
        ]
        report_items(self, "", items)
        if self.view.drawing is not None:
            self.report_plot()
