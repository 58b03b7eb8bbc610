"""A lattice in a notebook: its diagram, or a part that can be read."""

import re
from base64 import b64encode
from typing import TYPE_CHECKING

import numpy as np

from ..tables.display import html_block
from .drawing import AUTOMATIC_TOP, READABLE_EDGES, READABLE_NODES

if TYPE_CHECKING:
    from .concept_lattice import ConceptLattice

_LEAST_ZOOM = 0.7  # a diagram that would have to shrink more scrolls instead


def readable_concepts(lattice: "ConceptLattice") -> np.ndarray:
    """All of a small lattice. Else the most frequent, after a centre and its neighbours."""
    if len(lattice) <= READABLE_NODES and len(lattice.edges) <= READABLE_EDGES:
        return np.arange(len(lattice))
    first, centre = list(range(min(len(lattice), AUTOMATIC_TOP))), lattice.centre
    if centre is not None:
        above = lattice.upper_neighbours(centre)[: AUTOMATIC_TOP // 2]
        first = [centre, *above, *lattice.lower_neighbours(centre), *first]
    return np.sort(list(dict.fromkeys(first))[:AUTOMATIC_TOP])


def lattice_html(headline: str, shown: "ConceptLattice", total: int) -> str:
    """The picture is an image, whose styles cannot leak into the page."""
    if not len(shown):
        return html_block(headline, "", ["There is no concept to draw. Lower min_support."])
    svg = shown.to_svg()
    width = float(re.findall(r'<svg [^>]*?width="([\d.]+)pt"', svg)[0])
    image = (
        f'<img alt="Line diagram" style="max-width:100%;min-width:{_LEAST_ZOOM * width:.0f}pt" '
        f'src="data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}">'
    )
    if len(shown) == total:
        return html_block(headline, image)
    which = "" if shown.centre is None else "the centre, its neighbours and "
    note = (
        f"Showing {len(shown):,} of {total:,} concepts: {which}the most frequent. "
        "Choose a part with min_support, top or neighbourhood(), or use save_diagram()."
    )
    return html_block(headline, image, [note])
