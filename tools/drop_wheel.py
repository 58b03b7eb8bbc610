"""Install a wheel as a user would: by dropping it on Orange's add-on dialog."""

import sys

from AnyQt.QtCore import QMimeData, QPointF, Qt, QUrl
from AnyQt.QtGui import QDropEvent
from AnyQt.QtWidgets import QApplication
from orangecanvas.application.addons import AddonManagerDialog
from orangecanvas.application.utils.addons import PipInstaller

application = QApplication([])
dialog = AddonManagerDialog()  # never started, so it asks no server for its list
dropped = QMimeData()
dropped.setUrls([QUrl.fromLocalFile(sys.argv[1])])
dialog.dropEvent(QDropEvent(QPointF(), Qt.CopyAction, dropped, Qt.LeftButton, Qt.NoModifier))
((_, queued),) = dialog.itemState()
if "Formal Concept Analysis" not in queued.installable.description:
    sys.exit("The dialog does not show the add-on's description.")
PipInstaller().install(queued.installable)
