"""The files that a line diagram can be saved as."""

from pathlib import Path

from ..core.diagram.geometry import Geometry
from ..core.diagram.parts import Highlight
from ..core.limits import Refusal
from .tikz import tikz_picture


def kind_of(path: str | Path) -> str:
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in ("svg", "pdf", "tex", "tikz"):
        raise Refusal(f"A diagram is saved as .svg, .pdf, .tex or .tikz, not '{Path(path).name}'.")
    return kind


def drawn(kind: str, geometry: Geometry, highlight: Highlight | None) -> bytes:
    if kind in ("tex", "tikz"):
        return tikz_picture(geometry, highlight, standalone=kind == "tex").encode()
    from .figure import picture  # Matplotlib is slow to import

    return picture(geometry.diagram, geometry.font.size, highlight, kind)
