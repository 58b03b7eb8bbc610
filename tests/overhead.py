"""Spare the tests work that is not the add-on's and that no test looks at."""

import gc
import inspect
import sys
from functools import lru_cache

from AnyQt.QtGui import QIcon
from orangewidget.utils import messagewidget


def cut_overhead():
    # Orange calls `getattr_static` for each name of a new widget. Python 3.12 has this cache.
    if sys.version_info < (3, 12):
        inspect._shadowed_dict = lru_cache(inspect._shadowed_dict)
    # Each signal would render the status bar's SVG icons anew.
    messagewidget.message_icon = lambda *_, **__: QIcon()
    # What has been imported stays, so the collector need not visit it again.
    gc.freeze()
