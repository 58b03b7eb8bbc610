"""What the Concept Lattice widget computes off the GUI thread."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from Orange.data import Table

from ...core.diagram.layout import ADDITIVE, LAYERS, fits_additive, in_layers
from ...core.limits import Refusal
from ...core.progress import Callback, stage
from ...lattice.concept_lattice import ConceptLattice
from ...lattice.labelling import Labelling
from ...lattice.marks import FACTOR, HYPOTHESIS, Mark, factor_marks, hypothesis_marks
from ...lattice.places import Arrangement
from ...lattice.sizing import readable_lattice
from ...scaling.settings import Scaling

MAX_NODES = 3_000
MAX_NEIGHBOURS = 300
AUTOMATIC, ALL, SUPPORT, STABILITY = "automatic", "all", "support", "stability"
LABELLED, AROUND = "labelled", "around"


class Choice(NamedTuple):
    """Which concepts are drawn, and how. Places are kept only while this stays the same."""

    mode: str
    number: int  # of concepts, or of steps from the centre
    min_support: int
    centre: list[str]
    layout: str


class Memory(NamedTuple):
    arrangements: Sequence[Arrangement]  # the first that suits the lattice is taken
    # Workflows of version 0.1 hold the dragged nodes by number, with a digest of their diagram.
    moves: list[list[float]]
    moved_diagram: str


@dataclass(frozen=True)
class Found:
    lattice: ConceptLattice
    choice: Choice
    total: int | None  # concepts in the whole lattice, if they were counted
    arrangement: Arrangement
    concepts: Table
    labelling: Labelling
    n_gaps: int
    marks: Sequence[Mark] = ()
    refusals: Sequence[str] = ()  # of the tables to mark

    @property
    def is_whole(self) -> bool:
        return len(self.lattice) == self.total

    @property
    def is_too_large_for_layout(self) -> bool:
        return _layout_kind(self.lattice, self.choice) != self.choice.layout


def find(
    data: Table,
    scaling: Scaling,
    choice: Choice,
    memory: Memory,
    to_mark: dict[str, Table | None],
    callback: Callback,
) -> Found:
    lattice, total = _chosen(data, scaling, choice, stage(callback, 0, 0.35)), None
    if choice.mode not in (LABELLED, AROUND):
        total = lattice.count_all(callback=stage(callback, 0.35, 0.45))
    concepts = lattice.to_table(callback=stage(callback, 0.45, 0.55))
    arrangement = _arranged(lattice, choice, memory, stage(callback, 0.55, 0.9))
    labelling = Labelling(lattice, stage(callback, 0.9, 0.95))
    gaps = lattice.count_gaps(data)
    found = Found(lattice, choice, total, arrangement, concepts, labelling, gaps)
    return marked(found, to_mark, stage(callback, 0.95, 1))


def marked(found: Found, to_mark: dict[str, Table | None], callback: Callback) -> Found:
    marks, refusals = [], []
    finders = {FACTOR: factor_marks, HYPOTHESIS: hypothesis_marks}
    for kind, table in to_mark.items():
        try:
            marks += [] if table is None else finders[kind](found.lattice, table, callback)
        except Refusal as refusal:
            refusals.append(str(refusal))
    return replace(found, marks=marks, refusals=refusals)


def _chosen(data: Table, scaling: Scaling, choice: Choice, callback: Callback) -> ConceptLattice:
    mode, number, min_support = choice[:3]
    if mode == AUTOMATIC:
        return readable_lattice(data, scaling, min_support, callback)
    if mode not in (LABELLED, AROUND):
        build = partial(ConceptLattice, data, scaling, min_support, callback=callback)
        return build(top=MAX_NODES) if mode == ALL else build(top=number, by=mode)
    unlisted = ConceptLattice(data, scaling, top=1, callback=stage(callback, 0, 0.5))
    rest = stage(callback, 0.5, 1)
    if mode == LABELLED:
        return unlisted.labelled(min_support, top=MAX_NODES, callback=rest)
    return unlisted.neighbourhood(
        set(choice.centre).intersection(unlisted.attribute_names),
        steps=number, min_support=min_support, top=MAX_NEIGHBOURS, callback=rest,
    )  # fmt: skip


def _layout_kind(lattice: ConceptLattice, choice: Choice) -> str:
    fits = choice.layout != ADDITIVE or fits_additive(len(lattice.edges), len(lattice))
    return choice.layout if fits else LAYERS


def _arranged(
    lattice: ConceptLattice, choice: Choice, memory: Memory, callback: Callback
) -> Arrangement:
    for arrangement in memory.arrangements:
        if (carried := arrangement.carried_to(lattice, callback)) is not None:
            return carried
    places = lattice.layout(_layout_kind(lattice, choice), callback=callback)
    fresh = Arrangement.fresh(lattice, in_layers(places, lattice.edges))
    digest = hashlib.sha256(places.tobytes() + lattice.edges.tobytes()).hexdigest()
    if not memory.moves or digest != memory.moved_diagram:
        return fresh
    for node, *place in memory.moves:
        fresh.places[int(node)], fresh.dragged[int(node)] = place, True
    return replace(fresh, is_fresh=False)
