"""Save Image as SVG that is valid whatever the names hold, and whatever the system's encoding."""

from pathlib import Path
from typing import Any

from orangewidget.io import SvgFormat
from orangewidget.widget import OWBaseWidget

from ...tables.text import NOT_IN_XML


class ValidSvgFormat(SvgFormat):
    PRIORITY = SvgFormat.PRIORITY + 1  # Orange registers every format; other widgets keep theirs

    @classmethod
    def write_image(cls, filename: str, scene: Any) -> None:
        # Qt writes UTF-8, with control characters as they are. Orange's own step, skipped here,
        # reads that in the system's encoding.
        super(SvgFormat, cls).write_image(filename, scene)
        svg = NOT_IN_XML.sub("\N{REPLACEMENT CHARACTER}", Path(filename).read_text("utf-8"))
        svg = svg.replace("<svg ", '<svg style="image-rendering:pixelated" ', 1)
        Path(filename).write_text(svg, "utf-8")


class ValidSvgMixin:
    graph_writers = [
        ValidSvgFormat if writer is SvgFormat else writer for writer in OWBaseWidget.graph_writers
    ]
