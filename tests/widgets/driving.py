"""Drive any of our widgets through its signals."""

from importlib import import_module
from pkgutil import iter_modules

from Orange.widgets.tests.base import WidgetTest

from orangecontrib.fca import widgets

WAIT = 180_000  # milliseconds; allows for compiling
WIDGETS = [
    widget
    for module in iter_modules(widgets.__path__, f"{widgets.__name__}.")
    for name, widget in vars(import_module(module.name)).items()
    if name.startswith("OW") and name.lower() == module.name.rpartition(".")[2]
]


class Driver(WidgetTest):
    __test__ = False

    def send_data(self, widget, data):
        inputs = widget.Inputs
        signal = inputs.data if hasattr(inputs, "data") else inputs.reference
        self.send_signal(signal, data, widget=widget)

    def results(self, widget):
        """What the widget has sent for its data, by signal. Unfitted settings need no data."""
        self.wait_until_finished(widget, WAIT)
        sent = {
            signal.name: self.get_output(signal, widget)
            for signal in vars(widget.Outputs).values()
            if signal.name not in ("Factorizer", "Preprocessor", "Scaling", "Learner")
        }
        return {name: value for name, value in sent.items() if value is not None}
