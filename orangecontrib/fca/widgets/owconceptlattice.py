"""Concept Lattice: the line diagram, to search, select from and publish."""

import operator
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from AnyQt.QtCore import QSize
from AnyQt.QtWidgets import QSizePolicy
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.annotated_data import ANNOTATED_DATA_SIGNAL_NAME
from Orange.widgets.utils.widgetpreview import WidgetPreview
from Orange.widgets.widget import Input, Msg, Output

from ..core.diagram.geometry import Geometry
from ..core.diagram.layout import LAYERS, LAYOUTS, MAX_ADDITIVE_EDGES
from ..core.diagram.parts import Highlight
from ..core.limits import Refusal
from ..lattice import drawing
from ..lattice.labelling import REDUCED
from ..lattice.marks import FACTOR, HYPOTHESIS
from ..lattice.places import Arrangement
from ..lattice.search import searchable_names, searched_intents
from ..lattice.tikz import tikz_picture
from .common.base import ContextWidget, Job
from .common.latex import LatexMenu
from .common.report import report_items
from .common.text import plain_label
from .lattice import text
from .lattice.controls import add_concept_controls, add_diagram_controls
from .lattice.job import (
    ALL,
    AROUND,
    AUTOMATIC,
    LABELLED,
    MAX_NODES,
    STABILITY,
    SUPPORT,
    Choice,
    Found,
    Memory,
    find,
    marked,
)
from .lattice.painter import measured_font
from .lattice.toolbar import Toolbar
from .lattice.view import DiagramView


class OWConceptLattice(ContextWidget):
    name = "Concept Lattice"
    description = "Draw the line diagram of the formal concepts, and select their rows."
    icon = "icons/ConceptLattice.svg"
    priority = 70
    keywords = "concept lattice, fca, hasse, line diagram, galois, iceberg, stability, tikz"

    class Inputs(ContextWidget.Inputs):
        factors = Input("Factors", Table, explicit=True)
        hypotheses = Input("Hypotheses", Table, explicit=True)

    class Outputs:
        selected_data = Output("Selected Data", Table, default=True)
        annotated_data = Output(ANNOTATED_DATA_SIGNAL_NAME, Table)
        concepts = Output("Concepts", Table, dynamic=False)

    class Warning(ContextWidget.Warning):
        too_many = Msg("A diagram holds {:,} concepts, so the minimum support was raised to {:,}.")
        rare_unranked = Msg("There are too many concepts to rank: those under {:,} rows were not.")
        no_concepts = Msg("No concept has {:,} rows: the data has {:,}.")
        not_marked = Msg("{}")
        not_found = Msg("{}")
        no_latex = Msg("{}")
        only_nearest = Msg("Only the {:,} nearest concepts are shown. Raise the minimum support.")
        centre_changed = Msg("The concept in the centre had attributes that the data lacks.")
        in_layers = Msg(f"Past {MAX_ADDITIVE_EDGES:,} edges, a diagram is drawn in layers.")

    class Information(ContextWidget.Information):
        labels_hidden = Msg("Labels are hidden for want of room. Zoom in, or show fewer concepts.")
        partial = Msg("{}")
        marks_left_out = Msg("{}")
        loose_marks = Msg("{}")

    settings_version = 2
    mode = Setting(AUTOMATIC)
    n_frequent = Setting(50)
    n_stable = Setting(30)
    n_steps = Setting(1)
    min_support = Setting(0, schema_only=True)
    centre: list[str] = Setting([], schema_only=True)
    layout_kind = Setting(LAYOUTS[0])
    attribute_labels = Setting(REDUCED)
    object_labels = Setting(REDUCED)
    font_size = Setting(drawing.FONT_SIZE)
    plain = Setting(False)
    drags_below = Setting(False)
    selected_intents: list[list[str]] = Setting([], schema_only=True)
    # An arrangement that dragging or editing has made, with the choice that it belongs to.
    kept: dict[str, Any] = Setting({}, schema_only=True)
    moves: list[list[float]] = Setting([], schema_only=True)  # these two: see job.Memory
    moved_diagram = Setting("", schema_only=True)

    graph_name = "view.figure"

    found: Found | None

    def __init__(self) -> None:
        super().__init__()
        self._to_mark: dict[str, Table | None] = {}
        self._sources: tuple[object, object] = None, None
        self._marks_changed = False
        self._drawn: tuple[Choice, Arrangement] | None = None  # the last, kept between inputs
        self.view = DiagramView(self.mainArea, self._tooltip, self._light)
        self.toolbar = Toolbar(self.mainArea, self.view, LatexMenu(self, self.tikz, "Picture"))
        self.toolbar.searched.connect(self.search)
        self.view.selection_changed.connect(self._on_selection_changed)
        self.view.node_moved.connect(self._on_node_moved)
        self.view.node_opened.connect(self._on_node_opened)
        self.view.view_changed.connect(self._on_view_changed)
        self.mainArea.layout().addWidget(self.toolbar)
        self.mainArea.layout().addWidget(self.view)
        self.mode_buttons = add_concept_controls(self, self._on_mode_changed)
        self.layout_combo, self.label_combos, self.reset_button = add_diagram_controls(
            self, self._draw, self._set_drag, self._forget_places
        )
        box = gui.vBox(self.controlArea, "Shown")
        self.summary, self.details = plain_label(box), plain_label(box)
        policy = self.details.sizePolicy()
        policy.setHorizontalPolicy(QSizePolicy.Ignored)  # long names must not widen the controls
        self.details.setSizePolicy(policy)
        gui.rubber(self.controlArea)
        gui.auto_send(self.buttonsArea, self, "auto_commit")
        self._set_drag()
        self.show_found(None)

    def sizeHint(self) -> QSize:
        return QSize(1180, 760)

    @classmethod
    def migrate_settings(cls, settings: dict[str, Any], version: int | None) -> None:
        if (version or 1) < 2 and "moves" in settings:  # a workflow's, and not the user's defaults
            settings["layout_kind"] = LAYERS
        super().migrate_settings(settings, version)

    @Inputs.factors
    def set_factors(self, factors: Table | None) -> None:
        self._to_mark, self._marks_changed = self._to_mark | {FACTOR: factors}, True

    @Inputs.hypotheses
    def set_hypotheses(self, hypotheses: Table | None) -> None:
        self._to_mark, self._marks_changed = self._to_mark | {HYPOTHESIS: hypotheses}, True

    def handleNewSignals(self) -> None:
        sources = self.data, self._given_scaling
        only_marks = self._marks_changed and all(map(operator.is_, sources, self._sources))
        self._sources, self._marks_changed = sources, False
        if only_marks and self.found is not None:
            self.run_job(partial(marked, self.found, self._to_mark))
        else:
            super().handleNewSignals()

    def job(self, data: Table) -> Job:
        numbers = {SUPPORT: self.n_frequent, STABILITY: self.n_stable, AROUND: self.n_steps}
        centre = self.centre if self.mode == AROUND else []
        number = numbers.get(self.mode, 0)
        choice = Choice(self.mode, number, self.min_support, centre, self.layout_kind)
        arrangements = [self._drawn[1]] if self._drawn and self._drawn[0] == choice else []
        if self.kept.get("choice") == list(choice):
            arrangements.append(Arrangement.from_literal(self.kept))
        memory = Memory(arrangements, self.moves, self.moved_diagram)
        return partial(find, data, self.scaling, choice, memory, self._to_mark)

    def on_done(self, found: Found) -> None:
        if self.found is None or found.lattice is not self.found.lattice:
            if self._drawn is not None and self._drawn[0] != found.choice:
                self.view.show_drawing(None)  # its zoom means nothing in the next
            self._drawn = found.choice, found.arrangement
        super().on_done(found)

    def on_failed(self) -> None:
        super().on_failed()
        self.view.show_drawing(None)

    def show_found(self, found: Found | None) -> None:
        self.Warning.clear()
        self.Information.clear()
        self.summary.setText("No concepts." if found is None else text.summary(found))
        if found is not None:
            self._show_messages(found)
        self.toolbar.set_names([] if found is None else searchable_names(found.lattice))
        self._draw(in_place=True)

    def _show_messages(self, found: Found) -> None:
        lattice, warning, note = found.lattice, self.Warning, self.Information
        note.partial(self.summary.text(), shown=not found.is_whole)
        warning.no_concepts(self.min_support, len(lattice.data), shown=not len(lattice))
        if lattice.min_support > self.min_support:
            warning.too_many(MAX_NODES, lattice.min_support, shown=self.mode in (ALL, LABELLED))
            warning.rare_unranked(lattice.min_support, shown=self.mode == STABILITY)
        warning.only_nearest(len(lattice), shown=lattice.is_cut)
        warning.centre_changed(shown=not set(lattice.attribute_names) >= set(found.choice.centre))
        warning.in_layers(shown=found.is_too_large_for_layout)
        for message, words in (
            (warning.not_marked, " ".join(found.refusals)),
            (note.marks_left_out, text.marks_left_out(found)),
            (note.loose_marks, text.loose_marks(found)),
        ):
            message(words, shown=bool(words))
        self.show_gaps(found.n_gaps)

    def _draw(self, in_place: bool = False) -> None:
        found = self.found
        if found is None and self.data is not None:
            self.view.suspend()
        elif found is None or self._drawn is None or not len(found.lattice):
            self.view.show_drawing(None)
        else:
            placed, modes = self._drawn[1], (self.attribute_labels, self.object_labels)
            diagram = drawing.diagram(
                found.labelling, placed.places, placed.dragged, modes, found.marks, self.plain
            )
            font = measured_font(self.font(), self.font_size)
            geometry = Geometry(diagram, font, None if placed.is_fresh else placed.units)
            self.view.show_drawing(geometry, in_place and not placed.is_fresh)
            if in_place or placed.is_fresh:
                self._remember(replace(placed, units=geometry.fitted_units))
            self._select_saved()
        is_drawn = self.view.drawing is not None
        self.toolbar.tikz_button.setEnabled(is_drawn)
        self.reset_button.setEnabled(is_drawn and bool(self._drawn and not self._drawn[1].is_fresh))
        self._show_details()

    def _remember(self, arrangement: Arrangement) -> None:
        assert self.found is not None
        self._drawn = self.found.choice, arrangement
        if not arrangement.is_fresh:
            self.kept = {"choice": list(self.found.choice), **arrangement.to_literal()}

    def _forget_places(self) -> None:
        self._drawn, self.kept, self.moves = None, {}, []
        self.recompute()

    def _on_node_moved(self) -> None:
        moved = self.view.drawing
        assert self._drawn is not None and moved is not None
        keys = self._drawn[1].keys
        self._remember(
            Arrangement(keys, moved.places, moved.dragged.copy(), False, moved.fitted_units)
        )
        self.reset_button.setEnabled(True)

    def _set_drag(self) -> None:
        self.view.drags_below = self.drags_below

    def _on_view_changed(self) -> None:
        if self.view.hides_labels != self.Information.labels_hidden.is_shown():
            self.Information.labels_hidden(shown=self.view.hides_labels)

    def _on_mode_changed(self) -> None:
        was_around = self._drawn is not None and self._drawn[0].mode == AROUND
        if self.mode == AROUND and not was_around and self.selected_intents:
            self.centre = self.selected_intents[0]
        self.recompute()

    def _on_node_opened(self, concept: int) -> None:
        assert self.found is not None
        self._show_around(self.found.lattice.intent(concept))

    def _show_around(self, intent: list[str]) -> None:
        self.mode, self.centre, self.selected_intents = AROUND, intent, [intent]
        self.mode_buttons[AROUND].setChecked(True)
        self.recompute()

    def search(self, names: str) -> None:
        """Select the concept of the names. If the diagram lacks it, show its neighbourhood."""
        self.Warning.not_found.clear()
        if self.found is None:
            return
        lattice = self.found.lattice
        try:
            intents = searched_intents(lattice, names)
        except Refusal as refusal:
            self.Warning.not_found(str(refusal))
            return
        if not intents:
            return
        if self.mode == AROUND or (concept := lattice.find(intents[0])) is None:
            self._show_around(intents[0])
        else:
            self.selected_intents = intents
            self._select_saved()
            self.view.reveal(concept)
            self._on_selection_changed()

    def _select_saved(self) -> None:
        assert self.found is not None
        selected = map(self.found.lattice.find, self.selected_intents)
        self.view.select(concept for concept in selected if concept is not None)

    def _on_selection_changed(self) -> None:
        if self.found is not None:
            self.selected_intents = list(map(self.found.lattice.intent, self.view.selected))
            self._show_details()
            self.commit.deferred()

    def _show_details(self) -> None:
        parts = text.details(self.found.lattice, self.view.selected) if self.found else []
        self.details.setText("\n".join(map(": ".join, parts)))
        self.details.setVisible(bool(parts))

    def _tooltip(self, concept: int) -> str:
        assert self.found is not None
        return text.tooltip(self.found, concept)

    def _light(self, selected: Sequence[int]) -> Highlight | None:
        assert self.found is not None
        return drawing.highlight(self.found.lattice, selected)

    def tikz(self, standalone: bool = False) -> str:
        """The diagram as it is shown, with its dragged nodes and its highlight."""
        whole = self.view.whole
        return "" if whole is None else tikz_picture(whole, self.view.highlight, standalone)

    def send_outputs(self) -> None:
        found = self.found
        self.send_selection(found.lattice.extent(self.view.selected) if found else np.empty(0, int))
        self.Outputs.concepts.send(found and found.concepts)

    def send_report(self) -> None:
        if (found := self.found) is None:
            return
        selected = (", ".join(found.lattice.describe(node)) or "∅" for node in self.view.selected)
        items = [
            ("Scaling", repr(self.scaling)),
            ("Shown", self.summary.text()),
            ("Marks", f"{text.marks_left_out(found)} {text.loose_marks(found)}".strip()),
            *(("Selected", intent) for intent in selected),
        ]
        if len(self.view.selected) > 1:
            items += text.details(found.lattice, self.view.selected)
        report_items(self, "", [(name, words) for name, words in items if words])
        if self.view.drawing is not None:
            self.report_plot()


if __name__ == "__main__":
    WidgetPreview(OWConceptLattice).run(set_data=Table("zoo"))
