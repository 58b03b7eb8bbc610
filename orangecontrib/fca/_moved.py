"""Module paths that saved objects name, and the modules that hold their classes now."""

import sys
from collections.abc import Callable
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import Any

# These paths are packages now; each one's `__getattr__` is `former_names`.
_PACKAGES = {
    "scaling": ["scaling.fitted"],
    "factors": ["factors.settings", "factors.preprocess"],
    "impute": ["impute.model", "impute.completing"],
    "core.comparison": ["core.comparison.pairing"],
    "core.completion": ["core.completion.fitting"],
    "core.concepts": ["core.concepts.finding"],
    "core.factorization": ["core.factorization.search"],
}
_GONE = {
    "_derived": ["tables.derived"],
    "_experiment": ["evaluation.experiment"],
    "_factor_model": ["factors.model"],
    "_hypothesis_model": ["hypotheses.model", "hypotheses.rule"],
    "_scales": ["scaling.scales"],
    "_scores": ["evaluation.scores"],
    "core.basis": ["core.implications.basis"],
    "core.cell_coding": ["core.completion.coding"],
    "core.completion_errors": ["core.completion.errors"],
    "core.covers": ["core.concepts.covers"],
    "core.latent": ["core.completion.latent"],
    "core.luxenburger": ["core.implications.luxenburger"],
    "core.similarity": ["core.comparison.similarity"],
}


def former_names(path: str) -> Callable[[str], Any]:
    """A module-level `__getattr__` that finds what the module at `path` once held."""
    homes = (_PACKAGES | _GONE)[path.removeprefix(f"{__package__}.")]

    def getattr_(name: str) -> Any:
        # Python asks for a submodule as an attribute before it imports it.
        submodules = iter_modules(vars(sys.modules[path]).get("__path__", []))
        if not name.startswith("__") and all(name != module.name for module in submodules):
            for home in homes:
                if name in (names := vars(import_module(f"{__package__}.{home}"))):
                    return names[name]
        raise AttributeError(f"module {path!r} has no attribute {name!r}")

    return getattr_


def register_gone_modules() -> None:
    """Let `pickle` import the paths that have no file. Nothing loads until it asks for a name."""
    for path in (f"{__package__}.{old}" for old in _GONE):
        sys.modules[path] = ModuleType(path)
        vars(sys.modules[path])["__getattr__"] = former_names(path)
