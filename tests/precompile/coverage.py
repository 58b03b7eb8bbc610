"""In a new process: what the precompile command misses, of all kernels and of the widgets' work."""

import tests.environment  # noqa: F401

# isort: split
import json
import os
import runpy
from importlib import import_module
from pkgutil import walk_packages

from numba.core.dispatcher import Dispatcher
from Orange.data import Table

from orangecontrib.fca import core
from orangecontrib.fca.precompile.child import SWITCH, start_compiling
from tests.awkward import sparse
from tests.brief import searching_briefly
from tests.overhead import cut_overhead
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
    """Two of each at once."""
    Driver.setUpClass()
    driver = Driver()
    sets = [[driver.create_widget(widget_class) for widget_class in WIDGETS] for _ in range(2)]
    for tables in (Table("zoo"), Table("heart_disease")), (Table("iris"), sparse()):
        for widgets, data in zip(sets, tables, strict=True):
            for widget in widgets:
                driver.send_data(widget, data)
        assert all(driver.results(widget) for widgets in sets for widget in widgets)
    driver.doCleanups()
    Driver.tearDownClass()


if __name__ == "__main__":
    entries, kernels = entry_kernels()
    cut_overhead()
    runpy.run_module("orangecontrib.fca.precompile", run_name="__main__")
    never_called = sorted(f"{k.__module__}.{k.__name__}" for k in entries if not k.signatures)
    before = forms(kernels)
    with searching_briefly():
        use_widgets()
    later = sorted(forms(kernels) - before)
    os.environ[SWITCH] = ""
    start_compiling.cache_clear()  # the widgets asked while it was switched off
    found = {"entries": len(entries), "never called": never_called, "compiled later": later}
    print(json.dumps(found | {"starts a child": start_compiling() is not None}))
