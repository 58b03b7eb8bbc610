"""In a new process: what the precompile jobs miss, of all kernels and of the widgets' work."""

import tests.conftest  # noqa: F401

# isort: split
import json
from importlib import import_module
from pkgutil import walk_packages

from numba.core.dispatcher import Dispatcher
from Orange.data import Table

from orangecontrib.fca import core
from orangecontrib.fca.precompile.jobs import JOBS
from tests.awkward import sparse
from tests.widgets.driving import WIDGETS, Driver


def entry_kernels():
    """The kernels that no other kernel calls, and all kernels."""
    modules = [import_module(m.name) for m in walk_packages(core.__path__, f"{core.__name__}.")]
    kernels = {k for m in modules for k in vars(m).values() if isinstance(k, Dispatcher)}
    called = {name for kernel in kernels for name in kernel.py_func.__code__.co_names}
    return {kernel for kernel in kernels if kernel.__name__ not in called}, kernels


def forms(kernels):
    return {f"{k.__module__}.{k.__name__}{form}" for k in kernels for form in k.signatures}


def use_widgets():
    Driver.setUpClass()
    driver = Driver()
    for widget in map(driver.create_widget, WIDGETS):
        for data in (Table("zoo"), Table("heart_disease"), Table("iris"), sparse()):
            driver.send_data(widget, data)
            driver.results(widget)
    driver.doCleanups()
    Driver.tearDownClass()


if __name__ == "__main__":
    entries, kernels = entry_kernels()
    for job in JOBS.values():
        job()
    never_called = sorted(f"{k.__module__}.{k.__name__}" for k in entries if not k.signatures)
    before = forms(kernels)
    use_widgets()
    later = sorted(forms(kernels) - before)
    print(
        json.dumps({"entries": len(entries), "never called": never_called, "compiled later": later})
    )
