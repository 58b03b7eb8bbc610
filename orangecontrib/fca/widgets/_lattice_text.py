"""The words of the Concept Lattice widget: labels, tooltips and its summary."""

import textwrap
from collections.abc import Sequence
from html import escape

from ..lattice import LABEL_COLUMNS, ConceptLattice

REDUCED, FULL, COUNTS, NONE = "reduced", "full", "counts", "none"
LABEL_MODES = {REDUCED: "Reduced", FULL: "Full", COUNTS: "Counts", NONE: "None"}
LISTED = 200  # names in a tooltip; a screen holds no more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def label_lines(
    names: Sequence[str], max_lines: int, width: int = LABEL_COLUMNS, total: int | None = None
) -> list[str]:
    """Short names share a line and long ones wrap. The last line counts what does not fit."""
    lines: list[str] = []
    total = len(names) if total is None else total
    for index, name in enumerate(names):
        name = " ".join(name.split()) or "?"
        if lines and len(lines[-1]) + len(name) + 2 <= width:
            lines[-1] += f", {name}"
            continue
        parts = (
            [name]
            if len(name) <= 1.5 * width
            else textwrap.wrap(name, width + 4, max_lines=3, placeholder="…")
        )
        if lines:
            lines[-1] += ","
            if len(lines) + len(parts) > max_lines - (index < total - 1):
                return [*lines, f"+{total - index:,} more"]
        lines += parts
    return lines if total == len(names) else [*lines, f"+{total - len(names):,} more"]


def tooltip(lattice: ConceptLattice, concept: int, objects: Sequence[str], tag: str) -> str:
    def listing(names: Sequence[str], total: int) -> str:
        rest = f", and {total - LISTED:,} more" if total > LISTED else ""
        return escape(", ".join(name[:80] for name in names[:LISTED])) + rest if total else "none"

    intent, rows = lattice.intent(concept), lattice.extent(concept)
    names = [objects[row] for row in rows[:LISTED]]
    parts = {
        f"Intent ({counted(len(intent), 'attribute')})": listing(intent, len(intent)),
        f"Extent ({counted(len(rows), 'row')})": listing(names, len(rows)),
    }
    if (counts := lattice._class_counts[concept]).any():
        classes = zip(lattice._data.domain.class_var.values, counts, strict=True)
        shares = [f"{name}: {count:,}" for name, count in classes if count]
        parts["Classes"] = listing(shares, len(shares))
    lower, upper = (f"{bound:.4f}" for bound in lattice.stability()[concept])
    parts["Stability"] = lower if lower == upper else f"from {lower} to {upper}"
    if tag:
        parts["Factor"] = escape(tag)
    return "".join(f"<p><b>{title}:</b> {text}</p>" for title, text in parts.items())


def summary(lattice: ConceptLattice, total: int | None, by_stability: bool) -> str:
    """`total` is the size of the whole lattice, if it was counted."""
    edges = counted(len(lattice.edges), "edge")
    if len(lattice) == total:
        return f"The whole lattice: {counted(total, 'concept')}, {edges}."
    whole = "too many concepts to count" if total is None else counted(total, "concept")
    rows = counted(lattice.min_support, "row")
    if not by_stability:
        left_out = f"Concepts with fewer than {rows} are left out."
    elif lattice.min_support:
        left_out = f"Less stable concepts are left out, and any with fewer than {rows}."
    else:
        left_out = "Less stable concepts are left out."
    return f"{len(lattice):,} of {whole}, {edges}. {left_out}"
