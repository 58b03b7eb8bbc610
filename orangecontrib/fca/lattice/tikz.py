"""A line diagram as a TikZ picture, in which moving a coordinate moves all that belongs to it."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..core.diagram.geometry import Geometry
from ..core.diagram.parts import ABOVE, BELOW, MAX_LEGEND, Highlight
from ..core.limits import LimitError
from ..tables.latex import escape_latex, latex_document
from ..tables.text import and_more

MAX_COMMANDS = 8_000
_POINT, _CENTIMETRE = 0.75, 2.54 / 96  # in a pixel
_PAGE = 15, 20  # centimetres that a picture is shrunk to
_COLORS = {"fcaAttribute": (27, 84, 153), "fcaMark": (200, 90, 0), "fcaLit": (48, 140, 198)}


def tikz_picture(geometry: Geometry, highlight: Highlight | None, standalone: bool = False) -> str:
    """The picture needs only the package tikz. `standalone` makes a whole document of it."""
    picture = _Picture(geometry, highlight)
    parts = picture.opening, picture.edges, picture.labels, picture.nodes, picture.legend
    lines = [line for part in parts for line in part()]
    if len(lines) > MAX_COMMANDS:
        raise LimitError(
            f"The picture takes {len(lines):,} TikZ commands, and more than {MAX_COMMANDS:,} can "
            "exhaust TeX's memory. Show fewer concepts, or save the diagram as PDF."
        )
    return latex_document("\n".join([*lines, r"\end{tikzpicture}"]), ["tikz"], standalone)


class _Picture:
    def __init__(self, geometry: Geometry, highlight: Highlight | None) -> None:
        self.geometry, self.diagram, self.highlight = geometry, geometry.diagram, highlight
        self.corner, far = geometry.bounds().reshape(2, 2)
        self.size = far - self.corner
        self.scale = min(1, *(_PAGE / (self.size * _CENTIMETRE)))

    def length(self, pixels: float) -> str:
        return f"{pixels * self.scale * _CENTIMETRE + 0:.3f}"

    def vector(self, pixels: Sequence[float] | np.ndarray) -> str:
        return f"({self.length(pixels[0])},{self.length(-pixels[1])})"

    def beside(self, node: int, rect: np.ndarray) -> str:
        shift = self.vector((rect[:2] + rect[2:]) / 2 - self.geometry.points[node])
        return f"([shift={{{shift}}}]c{node})"

    def opening(self) -> Iterator[str]:
        plain, font = self.diagram.plain, self.geometry.font
        size = rf"\fontsize{{{_POINT * font.size:.1f}}}{{{_POINT * font.line_height:.1f}}}"
        thin = max(self.scale, 0.3)
        styles = {
            "every node": rf"scale={self.scale:.3f}, font=\sffamily{size}\selectfont",
            "cover": f"draw=black{'' if plain else '!65'}, line width={0.6 * thin:.2f}pt",
            "lit": f"draw=fcaLit, line width={1.6 * thin:.2f}pt",
            "ring": f"draw=fcaMark, line width={1.2 * thin:.2f}pt",
            "names": "align=center, inner sep=1pt, fill=white, fill opacity=0.75, text opacity=1",
            "attributes": "names, text=fcaAttribute",
            "objects": "names",
            "badge": "inner sep=2pt, rounded corners=2pt, fill=fcaLit, text=white",
        }
        yield r"\begin{tikzpicture}["
        yield from (f"  {name}/.style={{{style}}}," for name, style in styles.items())
        yield "]"
        colors = {name: (0, 0, 0) if plain else color for name, color in _COLORS.items()}
        classes = {f"fcaClass{at}": color for at, (_, color) in enumerate(self.diagram.classes)}
        for name, color in (colors | classes).items():
            yield rf"\definecolor{{{name}}}{{RGB}}{{{','.join(map(str, color[:3]))}}}"
        for node, point in enumerate(self.geometry.points - self.corner):
            yield rf"\coordinate (c{node}) at {self.vector(point)};"

    def edges(self) -> Iterator[str]:
        edges = self.diagram.edges
        is_lit = np.zeros(len(edges), bool) if self.highlight is None else self.highlight.edges
        for style, chosen in ("cover", edges[~is_lit]), ("lit", edges[is_lit]):
            yield from (rf"\draw[{style}] (c{upper}) -- (c{lower});" for upper, lower in chosen)

    def labels(self) -> Iterator[str]:
        rects = self.geometry.label_rects()
        for side, style in (ABOVE, "attributes"), (BELOW, "objects"):
            for node, words in enumerate(self.geometry.lines[side]):
                lines = [f"{{{escape_latex(line)}}}" for line in words]
                if side == ABOVE and self.diagram.tags[node]:
                    lines[0] = rf"\textcolor{{fcaMark}}{lines[0]}"
                if text := r"\\".join(lines):
                    yield rf"\node[{style}] at {self.beside(node, rects[side, node])} {{{text}}};"

    def nodes(self) -> Iterator[str]:
        selected = () if self.highlight is None else self.highlight.selected
        for node, radius in enumerate(self.geometry.radii):
            if node in selected:
                yield rf"\fill[fcaLit, opacity=0.4] (c{node}) circle ({self.length(radius + 7)});"
            length = self.length(radius)
            yield rf"\fill[white] (c{node}) circle ({length});"
            for color, start, end in self._slices(node):
                arc = f"+({start:.1f}:{length}) arc ({start:.1f}:{end:.1f}:{length})"
                yield rf"\fill[{color}] (c{node}) -- {arc} -- cycle;"
            yield rf"\draw[cover] (c{node}) circle ({length});"
            if self.diagram.tags[node]:
                style = "ring, densely dotted" if self.diagram.loose[node] else "ring"
                yield rf"\draw[{style}] (c{node}) circle ({self.length(radius + 3)});"
        for node, word in () if self.highlight is None else self.highlight.badges:
            place = self.beside(node, self.geometry.badge_rect(node, word))
            yield rf"\node[badge] at {place} {{{word}}};"

    def _slices(self, node: int) -> list[tuple[str, float, float]]:
        """The colour and the two angles of each filled part of a node."""
        diagram = self.diagram
        if not diagram.classes:
            halves = ("black!45" if diagram.plain else "fcaAttribute", 0, 180), ("black", 180, 360)
            return [halves[side] for side in (ABOVE, BELOW) if diagram.introduces[side, node]]
        return [(f"fcaClass{at}", 90 + start, 90 + end) for at, start, end in diagram.pie(node)]

    def legend(self) -> Iterator[str]:
        classes = self.diagram.classes
        entries = [
            rf"\textcolor{{fcaClass{at}}}{{$\bullet$}}~{escape_latex(name[:60])}"
            for at, (name, _) in enumerate(classes[:MAX_LEGEND])
        ]
        if len(classes) > MAX_LEGEND:
            entries.append(and_more(len(classes) - MAX_LEGEND))
        for name, is_loose in self.diagram.rings:
            sign = r"\approx" if is_loose else r"\circ"
            entries.append(rf"\textcolor{{fcaMark}}{{${sign}$}}~{name}")
        if entries := entries + list(self.diagram.notes):
            width = max(self.size[0] * _CENTIMETRE, 6)
            style = f"anchor=north, align=center, text width={min(width, 100):.1f}cm"
            text = r"\quad ".join(rf"\mbox{{{entry}}}" for entry in entries)
            yield rf"\node[{style}] at {self.vector(self.size * [0.5, 1])} {{{text}}};"
