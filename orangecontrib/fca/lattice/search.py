"""The concepts that a typed list of names stands for."""

from ..core.limits import Refusal
from ..tables.columns import name_column
from ..tables.names import typed_names
from .concept_lattice import ConceptLattice

_MAX_NUMBERED = 20_000  # rows without names that can be found by their numbers


def searchable_names(lattice: ConceptLattice) -> list[str]:
    """The attributes, then the objects."""
    has_objects = name_column(lattice.data) is not None or len(lattice.data) <= _MAX_NUMBERED
    return lattice.attribute_names + (lattice.object_names if has_objects else [])


def searched_intents(lattice: ConceptLattice, text: str) -> list[list[str]]:
    """The intent of the attributes among the names, then that of the objects among them."""
    known = searchable_names(lattice)
    n_attributes = len(lattice.attribute_names)
    attributes, objects = set(known[:n_attributes]), set(known[n_attributes:])
    try:
        names = typed_names(text, list(dict.fromkeys(known)), "object or attribute")
    except Refusal as error:
        raise Refusal(str(error).replace("The object or attributes", "The names")) from None
    intents = []
    if chosen := [name for name in names if name in attributes]:
        intents.append(lattice.closure(chosen))
    if chosen := [name for name in names if name in objects]:
        intents.append(lattice.closure(objects=chosen))
    return intents
