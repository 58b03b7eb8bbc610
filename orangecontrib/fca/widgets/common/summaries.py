"""How the status bar describes our own signal types."""

from html import escape

from orangewidget.utils.signals import PartialSummary, summarize

from ...factors.settings import BooleanFactors
from ...scaling.settings import Scaling


@summarize.register(BooleanFactors)
@summarize.register(Scaling)
def _summarize_settings(settings: object) -> PartialSummary:
    return PartialSummary("⚙", escape(repr(settings)))
