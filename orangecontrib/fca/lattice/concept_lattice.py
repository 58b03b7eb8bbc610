"""The concept lattice of a table, or its most frequent or most stable part."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from Orange.data import Domain, Table

from ..core import bitset
from ..core.concepts.covers import cover_relation, covers_among
from ..core.concepts.finding import Concepts, check_support, find_concepts
from ..core.concepts.selection import count_concepts, most_frequent, most_stable
from ..core.concepts.stability import from_logarithm, log_stability
from ..core.diagram.layout import layered_layout
from ..core.limits import LimitError, Refusal
from ..core.progress import Callback, stage
from ..scaling.packed import class_extents, describe_sets
from ..scaling.settings import Scaling, fit_scaling
from ..tables.columns import name_column, object_names
from ..tables.results import class_columns, result_table
from .labels import label_lines

MAX_TOP = 10_000
MAX_DRAWN = 10_000
_LETTERS_PER_COLUMN = 4.2
_NUMBERED_ROWS = 50  # more rows without names are counted in a diagram, and not listed
_CHUNK = 256  # concepts whose extents are held at once


class ConceptLattice:
    """The concepts of a scaled table, numbered from the most frequent, and their order.

    min_support
        Keep the concepts with at least this many rows. At 0, the bottom one is included.
    top, by
        Keep at most `top` of those. By "support", the minimum support rises until they fit. By
        "stability", the top concept stays with the most stable others.

    Attributes: `attribute_names`, `supports`, and `min_support`, which is higher than the one
    given if `top` raised it. Row weights are not used.

    >>> lattice = ConceptLattice(Table("zoo"))
    >>> len(lattice), lattice.intent(1), len(lattice.extent(1))
    (357, ['backbone'], 83)
    """

    def __init__(
        self,
        data: Table,
        scaling: Scaling | None = None,
        min_support: int = 0,
        *,
        top: int | None = None,
        by: str = "support",
        callback: Callback | None = None,
    ) -> None:
        check_support(min_support)
        if by not in ("support", "stability"):
            raise Refusal(f"by is 'support' or 'stability', not {by!r}.")
        if top is not None and top not in range(1, MAX_TOP + 1):
            raise Refusal(f"top is a whole number from 1 to {MAX_TOP:,}, not {top}.")
        self._data = data
        self._scaling = fit_scaling(scaling, data, stage(callback, 0, 0.05))
        self._context = context = self._scaling.context(data, stage(callback, 0.05, 0.1))
        self.attribute_names = list(self._scaling.attribute_names)
        self.min_support, report = int(min_support), stage(callback, 0.1, 1)
        if top is None:
            found = find_concepts(context, min_support, callback=report)
        else:
            choose = most_frequent if by == "support" else most_stable
            found, self.min_support = choose(context, self.min_support, int(top), report)
        order = np.argsort(-found.supports, kind="stable")
        self._found = Concepts(context, found.packed_intents[order], found.supports[order])
        self.supports = self._found.supports
        self._stability: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self._found)

    def intent(self, concept: int) -> list[str]:
        """The names of the concept's attributes."""
        return self._scaling.describe(self._found.intents(concept))

    def extent(self, concepts: int | Iterable[int]) -> np.ndarray:
        """The indices of the rows in a concept, or in any of several."""
        chosen = list(concepts) if isinstance(concepts, Iterable) else [concepts]
        extents = self._context.extents_of(self._found.packed_intents[chosen])
        return np.flatnonzero(bitset.unpack(np.bitwise_or.reduce(extents), len(self._data)))

    def find(self, intent: Iterable[str]) -> int | None:
        """The concept that has exactly these attributes, or None if it is not among those kept."""
        names = {intent} if isinstance(intent, str) else set(intent)
        wanted = np.array([name in names for name in self.attribute_names], bool)
        matches = np.flatnonzero((self._found.packed_intents == bitset.pack(wanted)).all(axis=1))
        return int(matches[0]) if len(matches) and wanted.sum() == len(names) else None

    @cached_property
    def edges(self) -> np.ndarray:
        """The cover relation of the concepts kept: pairs of an upper and a lower one."""
        if len(self) <= MAX_TOP:  # the most stable concepts may lack those between them
            return covers_among(self._found.packed_intents, len(self.attribute_names))
        return cover_relation(self._found)

    def attribute_labels(self) -> list[list[str]]:
        """Reduced labelling: for each concept, its attributes that no concept above it has."""
        intents = self._found.packed_intents
        own = intents.copy()
        np.bitwise_and.at(own, self.edges[:, 1], ~intents[self.edges[:, 0]])
        return describe_sets(own, self.attribute_names)

    def object_labels(self) -> list[list[str]]:
        """Reduced labelling: for each concept, the objects that have its intent and no more."""
        concepts = {row.tobytes(): index for index, row in enumerate(self._found.packed_intents)}
        labels: list[list[str]] = [[] for _ in range(len(self))]
        for name, row in zip(object_names(self._data), self._context.rows, strict=True):
            if (concept := concepts.get(row.tobytes())) is not None:
                labels[concept].append(name)
        return labels

    def layout(self, *, callback: Callback | None = None) -> np.ndarray:
        """The column and the layer of each concept in a line diagram, with room for its labels."""
        if len(self) > MAX_DRAWN:
            raise LimitError(
                f"A diagram has at most {MAX_DRAWN:,} concepts, not {len(self):,}. "
                "Set min_support or top."
            )
        objects = self.object_labels() if self.names_objects else [[]] * len(self)
        labels = zip(self.attribute_labels(), objects, strict=True)
        lines = (label_lines(above) + label_lines(below) for above, below in labels)
        widths = np.array([max(map(len, label), default=0) for label in lines])
        widths = (widths + 1) / _LETTERS_PER_COLUMN
        return layered_layout(self.edges, widths, callback)

    def stability(self, *, callback: Callback | None = None) -> np.ndarray:
        """A lower and an upper bound for each concept; equal where the value is exact.

        Stability is the share of an extent's subsets whose common attributes are the intent.
        """
        return from_logarithm(self._log_stability(callback))

    def to_table(self, *, callback: Callback | None = None) -> Table:
        """A row for each concept: its intent, support, stability and rows of each class."""
        logarithms = self._log_stability(stage(callback, 0, 0.9))
        lower, upper = from_logarithm(logarithms).T
        columns = [
            ("Support", self.supports, 0),
            ("Attributes", bitset.sizes(self._found.packed_intents), 0),
            ("Stability (at least)", lower, 4),
            ("Stability (at most)", upper, 4),
            ("Log stability", np.where(np.isinf(logarithms[:, 0]), np.nan, logarithms[:, 0]), 2),
            *class_columns(self._data, self.class_counts),
        ]
        intents = describe_sets(self._found.packed_intents, self.attribute_names)
        return result_table("Concepts", columns, {"Intent": list(map(", ".join, intents))})

    def count_gaps(self, data: Table) -> int:
        """The number of missing cells, which have none of their column's attributes."""
        return self._scaling.count_gaps(data)

    def count_all(self, *, callback: Callback | None = None) -> int | None:
        """The number of concepts in the whole lattice, or None if they are too many to count."""
        return count_concepts(self._context, callback)

    @property
    def domain(self) -> Domain:
        """That of the table."""
        return self._data.domain

    def _log_stability(self, callback: Callback | None = None) -> np.ndarray:
        if self._stability is None:
            intents = self._found.packed_intents
            self._stability = log_stability(self._context, intents, callback=callback)
        return self._stability

    @cached_property
    def names_objects(self) -> bool:
        """Whether a diagram lists objects. Reduced labels add up only if none is left out."""
        is_named = name_column(self._data) is not None or len(self._data) <= _NUMBERED_ROWS
        return is_named and sum(map(len, self.object_labels())) == len(self._data)

    @cached_property
    def class_counts(self) -> np.ndarray:
        """Concepts by classes. There is no column unless the class is categorical."""
        members = class_extents(self._data)
        counts = np.empty((len(self), len(members)), np.int64)
        for first in range(0, len(self), _CHUNK):
            extents = self._context.extents_of(self._found.packed_intents[first : first + _CHUNK])
            counts[first : first + _CHUNK] = bitset.overlaps(extents, members)
        return counts
