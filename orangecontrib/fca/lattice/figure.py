"""A line diagram as SVG or PDF. Matplotlib draws it, with no screen and no Qt."""

import warnings
from functools import cache
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib import rc_context, rcParams, rcParamsDefault
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Circle, Patch, Rectangle, Wedge
from matplotlib.textpath import text_to_path

from ..core.diagram.geometry import Geometry
from ..core.diagram.parts import ABOVE, BELOW, MAX_LEGEND, Diagram, Font, Highlight
from ..core.limits import LimitError
from ..tables.text import and_more

_POINT, _INCH = 0.75, 1 / 96  # in a pixel
_MAX_PAGE = 19_000  # pixels; PDF readers take 200 inches
_BLUE, _MARK, _LIT = "#1b5499", "#c85a00", "#308cc6"
_SYMBOL, _SPACE = 14, 14  # pixels before and after an entry of the legend
_SETTINGS = {
    "svg.fonttype": "none",  # text stays text
    "svg.hashsalt": "fca",  # the same diagram gives the same file
    "pdf.fonttype": 42,  # publishers refuse Type 3
    "text.parse_math": False,
}
_METADATA: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def picture(diagram: Diagram, font_size: float, highlight: Highlight | None, kind: str) -> bytes:
    """`kind` is "svg" or "pdf". Of the user's settings for Matplotlib, only the font counts."""
    settings: Any = {
        key: value
        for key, value in rcParamsDefault.copy().items()
        if key.startswith(("figure.", "savefig.", "text.", "patch.", "lines.", "path."))
    }
    with rc_context(settings | _SETTINGS), warnings.catch_warnings():
        if kind == "svg":  # its viewer finds the letters that this font lacks
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
        figure = _Painter(Geometry(diagram, measured_font(font_size)), highlight).paint()
        figure.savefig(content := BytesIO(), format=kind, metadata=_METADATA[kind])
    return content.getvalue()


def measured_font(size: float) -> Font:
    properties = FontProperties(family=rcParams["font.family"], size=size)

    @cache
    def width(text: str) -> float:
        return text_to_path.get_text_width_height_descent(text, properties, False)[0]

    return Font(size, 1.2 * size, 0.93 * size, width)


class _Painter:
    """Works in the geometry's pixels, in which y grows downwards."""

    def __init__(self, geometry: Geometry, highlight: Highlight | None) -> None:
        self.geometry, self.diagram, self.highlight = geometry, geometry.diagram, highlight
        self.blue, self.mark, self.lit = ["k"] * 3 if self.diagram.plain else (_BLUE, _MARK, _LIT)
        self.line = "k" if self.diagram.plain else "0.35"
        self.colors = [np.array(color[:3]) / 255 for _, color in self.diagram.classes]
        badges = () if highlight is None else highlight.badges
        self.badges = [(geometry.badge_rect(node, word), word) for node, word in badges]
        rects = np.array([geometry.bounds(), *(rect for rect, _ in self.badges)])
        (left, top), (right, self.bottom) = rects[:, :2].min(axis=0), rects[:, 2:].max(axis=0)
        self.middle = (left + right) / 2
        self.legend = self._legend_rows(max(right - left, 24 * geometry.font.size))
        width = max([right - left, *(self._row_width(row) + _SPACE for row in self.legend)]) + 4
        height = self.bottom - top + (len(self.legend) + 0.3) * (geometry.font.line_height + 3)
        self.scale = min(1, _MAX_PAGE / max(width, height))
        if self.scale * geometry.font.size * _POINT < 1:
            raise LimitError("The diagram is too large for a page. Show fewer concepts or labels.")
        self.figure = Figure((width * self.scale * _INCH, height * self.scale * _INCH))
        self.axes = self.figure.add_axes((0, 0, 1, 1))
        self.axes.set_axis_off()
        self.axes.set(xlim=(self.middle - width / 2, self.middle + width / 2))
        self.axes.set(ylim=(top + height, top))

    def paint(self) -> Figure:
        self._edges()
        self._labels()
        self._nodes()
        self._legend()
        return self.figure

    def _shapes(self, shapes: list[Patch], fill: Any, line: Any = "none", **style: Any) -> None:
        style["linewidths"] = style.pop("width", 1.1) * self.scale * _POINT
        shown = PatchCollection(shapes, facecolors=fill, edgecolors=line, zorder=2, **style)
        self.axes.add_collection(shown, autolim=False)

    def _text(self, x: float, top: float, text: str, color: str, align: str = "center") -> None:
        font = self.geometry.font
        size = font.size * self.scale * _POINT
        self.axes.text(x, top + 1 + font.ascent, text, color=color, size=size, ha=align)

    def _edges(self) -> None:
        ends = self.geometry.points[self.diagram.edges]
        is_lit = np.zeros(len(ends), bool) if self.highlight is None else self.highlight.edges
        faint = np.interp(len(ends), [50, 300, 3000], [0, 0.25, 0.5])
        grey = str(faint + 0.3 * (not self.diagram.plain))
        for chosen, color, width in (ends[~is_lit], grey, 1.1), (ends[is_lit], self.lit, 2.2):
            lines = LineCollection(list(chosen), colors=color, zorder=1)
            lines.set_linewidth(width * self.scale * _POINT)
            self.axes.add_collection(lines, autolim=False)

    def _labels(self) -> None:
        geometry, rects = self.geometry, self.geometry.label_rects()
        tint = "w" if self.diagram.plain else "#e4ebf3"
        for side, ink, paper in (ABOVE, self.blue, tint), (BELOW, "k", "w"):
            # An edge behind a label must not seem to end there.
            self._shapes([_box(r) for r in rects[side] if r[2] > r[0]], paper, alpha=0.72)
            for node, (left, top, right, _) in enumerate(rects[side]):
                for row, line in enumerate(geometry.lines[side][node]):
                    is_tag = side == ABOVE and row == 0 and self.diagram.tags[node]
                    place = (left + right) / 2, top + row * geometry.font.line_height
                    self._text(*place, line, self.mark if is_tag else ink)

    def _nodes(self) -> None:
        points, radii, diagram = self.geometry.points, self.geometry.radii, self.diagram

        def discs(nodes: Any, margin: float = 0) -> list[Patch]:
            return [Circle(points[node], radii[node] + margin) for node in nodes]

        if self.highlight is not None:
            self._shapes(discs(self.highlight.selected, 7), self.lit, alpha=0.4)
        nodes = range(len(points))
        self._shapes(discs(nodes), "w")
        slices = [(node, *part) for node in nodes for part in self._slices(node)]
        wedges: list[Patch] = [Wedge(points[at], radii[at], *angles) for at, _, *angles in slices]
        self._shapes(wedges, [color for _, color, *_ in slices])
        self._shapes(discs(nodes), "none", self.line)
        for is_loose in False, True:
            marked = [at for at in nodes if diagram.tags[at] and diagram.loose[at] == is_loose]
            self._rings(discs(marked, 3), is_loose)
        self._shapes([_box(rect) for rect, _ in self.badges], "k")
        for (left, top, right, _), word in self.badges:
            self._text((left + right) / 2, top, word, "w")

    def _rings(self, circles: list[Patch], is_loose: bool) -> None:
        self._shapes(circles, "none", self.mark, width=1.8, linestyles=":" if is_loose else "-")

    def _slices(self, node: int) -> list[tuple[Any, float, float]]:
        """The colour and the two angles, clockwise, of each filled part of a node."""
        diagram = self.diagram
        if not diagram.classes:
            halves = ("0.55" if diagram.plain else self.blue, 180, 360), ("k", 0, 180)
            return [halves[side] for side in (ABOVE, BELOW) if diagram.introduces[side, node]]
        return [(self.colors[at], 270 - end, 270 - start) for at, start, end in diagram.pie(node)]

    def _legend_rows(self, width: float) -> list[list[tuple[str, Any]]]:
        """An entry has a class's colour, or whether its ring is loose, or None."""
        names = [name[:60] + "…" * (len(name) > 60) for name, _ in self.diagram.classes]
        entries: list[tuple[str, Any]] = list(zip(names, self.colors, strict=True))
        if len(entries) > MAX_LEGEND:
            entries[MAX_LEGEND:] = [(and_more(len(entries) - MAX_LEGEND), None)]
        rows: list[list[tuple[str, Any]]] = []
        for entry in [*entries, *self.diagram.rings, *((n, None) for n in self.diagram.notes)]:
            if not rows or self._row_width([*rows[-1], entry]) > width:
                rows.append([])
            rows[-1].append(entry)
        return rows

    def _row_width(self, row: list[tuple[str, Any]]) -> float:
        return sum(_SYMBOL + self.geometry.font.width(name) + _SPACE for name, _ in row) - _SPACE

    def _legend(self) -> None:
        height = self.geometry.font.line_height + 3
        for number, row in enumerate(self.legend):
            left, top = self.middle - self._row_width(row) / 2, self.bottom + number * height
            for name, symbol in row:
                circle = Circle((left + 5, top + height / 2), 4.5)
                if isinstance(symbol, np.ndarray):
                    self._shapes([circle], [symbol])
                elif symbol is not None:
                    self._rings([circle], symbol)
                self._text(left + _SYMBOL, top, name, "k", "left")
                left += self._row_width([(name, symbol)]) + _SPACE


def _box(rect: np.ndarray) -> Patch:
    return Rectangle((rect[0], rect[1]), rect[2] - rect[0], rect[3] - rect[1])
