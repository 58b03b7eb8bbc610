"""The words of the Concept Lattice widget: labels, tooltips and its summary."""

from collections.abc import Sequence
from html import escape

from ...lattice.labels import label_lines
from ...tables.text import counted, joined
from .job import STABILITY, Found

REDUCED, FULL, COUNTS, NONE = "reduced", "full", "counts", "none"
LABEL_MODES = {REDUCED: "Reduced", FULL: "Full", COUNTS: "Counts", NONE: "None"}
LISTED = 200  # names in a tooltip; a screen holds no more


def diagram_labels(
    found: Found, attribute_mode: str, object_mode: str
) -> tuple[list[list[list[str]]], list[str]]:
    """The lines above and below each node, and notes that say what numbers there count."""
    lattice, notes = found.lattice, []
    concepts, supports = range(len(lattice)), lattice.supports.tolist()
    above: list[list[str]] = [[] for _ in concepts]
    below = list(above)
    if attribute_mode == REDUCED:
        above = [label_lines(names) for names in found.own_attributes]
    elif attribute_mode == FULL:
        above = [label_lines(lattice.intent(concept), 10, 22) for concept in concepts]
    elif attribute_mode == COUNTS:
        above = [[f"{size:,.0f}"] for size in found.concepts.get_column("Attributes")]
        notes.append("above a node: its attributes")
    if object_mode == REDUCED and lattice.names_objects:
        below = [label_lines(names, 6) for names in found.own_objects]
    elif object_mode == FULL:
        below = [label_lines(found.first_objects[at], 10, 22, supports[at]) for at in concepts]
    elif object_mode != NONE:
        below = [[f"{support:,}"] for support in supports]
        notes.append("number: rows in the concept")
    return [above, below], notes


def tooltip(found: Found, concept: int, tag: str) -> str:
    def listing(names: Sequence[str], total: int) -> str:
        return escape(joined([name[:80] for name in names[:LISTED]], LISTED, total)) or "none"

    lattice = found.lattice
    intent, rows = lattice.intent(concept), lattice.extent(concept)
    names = [found.objects[row] for row in rows[:LISTED]]
    parts = {
        f"Intent ({counted(len(intent), 'attribute')})": listing(intent, len(intent)),
        f"Extent ({counted(len(rows), 'row')})": listing(names, len(rows)),
    }
    if (counts := lattice.class_counts[concept]).any():
        classes = zip(lattice.domain.class_var.values, counts, strict=True)
        shares = [f"{name}: {count:,}" for name, count in classes if count]
        parts["Classes"] = listing(shares, len(shares))
    lower, upper = (f"{bound:.4f}" for bound in lattice.stability()[concept])
    parts["Stability"] = lower if lower == upper else f"from {lower} to {upper}"
    if tag:
        parts["Factor"] = escape(tag)
    return "".join(f"<p><b>{title}:</b> {text}</p>" for title, text in parts.items())


def summary(found: Found) -> str:
    lattice, total = found.lattice, found.total
    edges = counted(len(lattice.edges), "edge")
    if found.is_whole:
        return f"The whole lattice: {counted(len(lattice), 'concept')}, {edges}."
    whole = "too many concepts to count" if total is None else counted(total, "concept")
    rows = counted(lattice.min_support, "row")
    if found.mode != STABILITY:
        left_out = f"Concepts with fewer than {rows} are left out."
    elif lattice.min_support:
        left_out = f"Less stable concepts are left out, and any with fewer than {rows}."
    else:
        left_out = "Less stable concepts are left out."
    return f"{len(lattice):,} of {whole}, {edges}. {left_out}"
