"""Classification by interval hypotheses: boxes around rows of one class, chained as rules."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp
from Orange.classification import Learner
from Orange.data import Domain, Table
from Orange.preprocess import Preprocess
from Orange.tree import Node, TreeModel

from ._rule_table import rule_table
from ._rule_text import clause_text, value_text
from ._rule_tree import build_tree
from .core.intervals.paths import paper_tree
from .core.intervals.patterns import Interval, IntervalPatterns, Pattern
from .core.intervals.pure_cover import pure_cover
from .core.intervals.rules import DecisionList, Examples, Path, first_match
from .core.intervals.tolerant_cover import tolerant_cover
from .core.limits import LimitError
from .core.progress import Callback, no_progress, stage

_MAX_CELLS = 20_000_000
_MAX_CLASSES = 1_000
_PSEUDO_ROWS = 2.0  # shared evenly by the classes: Laplace's correction, where there are two


@dataclass(frozen=True)
class Rule:
    """A step of the list. `str(rule)` gives it in words.

    Attributes:
        conditions: what a row must meet, in words.
        prediction: the name of the class.
        support: the weight of the training rows that the rule decides.
        purity: the share of that weight which is of the predicted class; NaN without support.
        path: for each condition, the intervals of which one must hold. Most have just one.
        hypothesis: the box that the path stands for, with an interval for each feature.
    """

    conditions: tuple[str, ...]
    prediction: str
    support: float
    purity: float
    path: Path = field(repr=False)
    hypothesis: Pattern = field(repr=False)

    def __str__(self) -> str:
        return f"if {' and '.join(self.conditions)} then {self.prediction}"


class IntervalHypothesisTreeModel(TreeModel):
    """The first of `rules` that applies decides a row; `default_class` takes the rest.

    A missing or undeclared value counts as its feature's entry in `substitutes`. Features that had
    gaps in training have none: there it fails each test, unless the test says "is missing".

    Attributes:
        class_counts: the training weight of each class under each rule, and lastly the default.
    """

    def __init__(self, data: Table, found: DecisionList, substitutes: dict[int, float]) -> None:
        # TreeModel's own constructor compiles nodes that test one feature each.
        super(TreeModel, self).__init__(data.domain)
        self.instances = data
        # Plain tuples, so that a saved model depends on no class but this one.
        self._paths = [
            [list(map(_plain, clause)) for clause in branch.path] for branch in found.branches
        ]
        self._boxes = [list(map(_plain, branch.hypothesis)) for branch in found.branches]
        self._labels = np.array([branch.label for branch in found.branches] + [found.default])
        self._substitutes = substitutes
        self.class_counts = self._count(self._deciding(data.X), data)

    @cached_property
    def rules(self) -> list[Rule]:
        """The rules in order, without the default."""
        rules = []
        for index, (path, box) in enumerate(zip(self._tests, self._boxes, strict=True)):
            counts, label = self.class_counts[index], self._labels[index]
            support = float(counts.sum())
            rules.append(
                Rule(
                    tuple(clause_text(clause, self.domain.attributes) for clause in path),
                    self.domain.class_var.values[label],
                    support,
                    float(counts[label]) / support if support else np.nan,
                    path,
                    tuple(Interval(*interval) for interval in box),
                )
            )
        return rules

    @property
    def default_class(self) -> str:
        return self.domain.class_var.values[self._labels[-1]]

    @property
    def substitutes(self) -> dict[str, str]:
        """For each tested feature that had no gaps in training, its median or mode in words."""
        features = self.domain.attributes
        return {
            features[index].name: value_text(features[index], value)
            for index, value in self._substitutes.items()
        }

    def deciding_rule(self, data: Table) -> np.ndarray:
        """For each row, the index in `rules` of its rule, or `len(rules)` for the default."""
        return self._deciding(self.data_to_model_domain(data).X)

    def hypotheses_table(self) -> Table:
        """A row for each rule: its text, class, support and purity, and its hypothesis."""
        return rule_table(self.rules, self.domain)

    def predict(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        counts = self._with_idle_rules(self.class_counts)
        is_seen = self.class_counts.any(axis=0)
        counts += _PSEUDO_ROWS * is_seen / is_seen.sum()
        deciding = self._deciding(X)
        return self._labels[deciding], (counts / counts.sum(axis=1, keepdims=True))[deciding]

    def data_to_model_domain(self, data: Table, progress_callback: Any = no_progress) -> Table:
        # Orange skips the conversion of an equal domain, whose categories may be in another order.
        if data.domain.attributes == self.original_domain.attributes != self.domain.attributes:
            data = data.transform(self.original_domain)
        data = super().data_to_model_domain(data, progress_callback)
        return data if data.domain is self.domain else data.transform(self.domain)

    @property
    def root(self) -> Node:
        """The list as a tree over `instances`. It is built on demand: it is too deep to pickle."""
        rows, root = vars(self).get("_tree", (None, None))
        if rows is not self.instances:
            data = self.data_to_model_domain(self.instances)
            deciding = self._deciding(data.X)
            counts = self._with_idle_rules(self._count(deciding, data), 1e-9)
            root = build_tree([rule.conditions for rule in self.rules], counts, deciding)
            self._tree = (self.instances, root)
        return root

    @classmethod
    def rule(cls, node: Node) -> list[str]:
        """What the rows of a node meet, for the viewers' tooltips."""
        return list(node.condition)

    def node_count(self) -> int:
        def count(node: Node) -> int:
            return 1 + sum(map(count, node.children))

        return count(self.root)

    def leaf_count(self) -> int:
        return len(self._labels)

    def get_values(self, X: Any) -> np.ndarray:
        return self.class_counts[self._deciding(X)]

    def __str__(self) -> str:
        lines = [("else " if index else "") + str(rule) for index, rule in enumerate(self.rules)]
        lines.append(f"{'else' if lines else 'always'} {self.default_class}")
        lines = [
            f"{line}  [{counts[label]:.10g} of {counts.sum():.10g}]"
            for line, label, counts in zip(lines, self._labels, self.class_counts, strict=True)
        ]
        if filled := [f"{name} = {value}" for name, value in self.substitutes.items()]:
            lines.append(f"where missing, take {', '.join(filled)}")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} with {len(self._paths)} rules>"

    def __getstate__(self) -> dict[str, Any]:
        derived = ("rules", "_tests", "_tree")
        return {key: value for key, value in super().__getstate__().items() if key not in derived}

    @cached_property
    def _tests(self) -> list[Path]:
        return [
            tuple(tuple(Interval(*test) for test in clause) for clause in path)
            for path in self._paths
        ]

    def _deciding(self, matrix: Any) -> np.ndarray:
        n_rows, n_features = matrix.shape
        if n_features != len(self.domain.attributes):
            raise ValueError(f"The model takes {len(self.domain.attributes)} features.")
        step = max(_MAX_CELLS // 4 // n_features, 1)
        matrix = matrix.tocsr() if sp.issparse(matrix) else matrix
        blocks = (_dense(matrix[start : start + step]) for start in range(0, max(n_rows, 1), step))
        return np.concatenate([first_match(self._tests, self._filled(block)) for block in blocks])

    def _filled(self, values: np.ndarray) -> np.ndarray:
        substitutes = np.full(values.shape[1], np.nan)
        substitutes[list(self._substitutes)] = list(self._substitutes.values())
        gaps = np.isnan(values)
        return np.asfortranarray(np.where(gaps, substitutes, values)) if gaps.any() else values

    def _count(self, deciding: np.ndarray, data: Table) -> np.ndarray:
        labels = _labels(data)
        known = ~np.isnan(labels)
        counts = np.zeros((len(self._labels), len(self.domain.class_var.values)))
        np.add.at(counts, (deciding[known], labels[known].astype(int)), _weights(data)[known])
        return counts

    def _with_idle_rules(self, counts: np.ndarray, weight: float = 1.0) -> np.ndarray:
        """A copy in which a rule that decides no row still favours its class."""
        counts, idle = counts.copy(), np.flatnonzero(~counts.any(axis=1))
        counts[idle, self._labels[idle]] = weight
        return counts


class IntervalHypothesisTreeLearner(Learner):
    """Learn a chain of rules, each standing for a box around rows of one class.

    After Z. Assaghir, M. Kaytoue, W. Meira Jr. and J. Villerd, "Extracting decision trees from
    interval pattern concept lattices", CLA 2011. Rows with an unknown class or no weight take no
    part. Weights count as numbers of rows; if they average less than 1, they are scaled up.

    Args:
        search: "cover" finds a few hypotheses that cover the classes. "all" is the paper's method
            for small data, and lists every minimal hypothesis.
        noise: the largest share of other classes among the rows that a rule decides. At 0, each
            rule stands for a minimal hypothesis. For "cover" only.
        min_support: the fewest rows that a rule may decide. For "cover" only.
        pruning: how much a test must earn to stay; more gives fewer and shorter rules, and 0 turns
            pruning off. With "all", any positive value keeps just enough hypotheses to cover.
        target_class: the name of the class whose rules come first. For "all" only.
        open_bounds: whether bounds at the training minimum or maximum open to infinity. For "all"
            only: "cover" always opens them.
        seed: for the random steps of "cover" with noise.

    >>> model = IntervalHypothesisTreeLearner(pruning=5)(Table("iris"))
    >>> len(model.rules)
    2
    """

    __returns__ = IntervalHypothesisTreeModel
    supports_weights = True
    _callback: Callback | None = None

    def __init__(
        self,
        search: str = "cover",
        *,
        noise: float = 0.5,
        min_support: float = 1,
        pruning: float = 1.0,
        target_class: str | None = None,
        open_bounds: bool = True,
        seed: int = 0,
        preprocessors: Preprocess | Sequence[Preprocess] | None = None,
    ) -> None:
        super().__init__(preprocessors)
        if search not in ("cover", "all"):
            raise ValueError(f"`search` must be 'cover' or 'all', not {search!r}.")
        if not 0 <= noise < 1:
            raise ValueError("`noise` is a share: it must be at least 0 and less than 1.")
        if not (0 <= min_support < np.inf and 0 <= pruning < np.inf):
            raise ValueError("`min_support` and `pruning` must be finite and not negative.")
        self.search = search
        self.noise = noise
        self.min_support = min_support
        self.pruning = pruning
        self.target_class = target_class
        self.open_bounds = open_bounds
        self.seed = seed

    def incompatibility_reason(self, domain: Domain) -> str | None:
        if len(domain.class_vars) != 1:
            return "The data must have exactly one target. Choose it with Select Columns."
        if not domain.class_var.is_discrete:
            return (
                f"The target '{domain.class_var.name}' is numeric, but hypotheses need classes. "
                "Discretize it, or choose a categorical target."
            )
        if len(domain.class_var.values) > _MAX_CLASSES:
            return f"The target has more than {_MAX_CLASSES:,} classes. Merge some of them."
        return None

    def __call__(self, data: Table, progress_callback: Any = None) -> IntervalHypothesisTreeModel:
        # Orange does not hand the callback on to `fit_storage`, and threads may share a learner.
        learner = copy(self)
        learner._callback = stage(progress_callback, 0.1)
        report = stage(progress_callback)
        model = Learner.__call__(learner, data, lambda fraction, *_, **__: report(fraction))
        model.instances = data  # viewers send the rows as the user knows them
        return model

    def preprocess(self, data: Table, progress_callback: Any = None) -> Table:
        data = super().preprocess(data, progress_callback)
        if data.has_weights() and not np.all(np.isfinite(data.W) & (data.W >= 0)):
            raise ValueError("Row weights must be finite and not negative.")
        counts = ~np.isnan(_labels(data))
        if data.has_weights():
            counts &= data.W.ravel() > 0
        return data if counts.all() else data[counts]

    def fit_storage(self, data: Table) -> IntervalHypothesisTreeModel:
        examples, classes = _examples(data), data.domain.class_var.values
        if self.search == "all":
            if self.target_class not in (None, *classes):
                raise ValueError(f"The target has no class {self.target_class!r}.")
            found = paper_tree(
                examples,
                first_class=0 if self.target_class is None else classes.index(self.target_class),
                open_bounds=self.open_bounds,
                prune=self.pruning > 0,
                callback=self._callback,
            )
        elif self.noise == 0:
            found = pure_cover(
                examples,
                min_support=self.min_support,
                pruning=self.pruning,
                callback=self._callback,
            )
        else:
            found = tolerant_cover(
                examples,
                noise=self.noise,
                min_support=self.min_support,
                pruning=self.pruning,
                seed=self.seed,
                callback=self._callback,
            )
        substitutes = examples.substitutes([branch.path for branch in found.branches])
        return IntervalHypothesisTreeModel(data, found, substitutes)


def _examples(data: Table) -> Examples:
    features = data.domain.attributes
    if not len(data):
        raise ValueError("The data has no rows with a known class.")
    if not features:
        raise ValueError("The data has no features to learn from.")
    if len(data) * len(features) > _MAX_CELLS:
        raise LimitError(f"The data has more than {_MAX_CELLS:,} cells. Use fewer rows or columns.")
    return Examples(
        IntervalPatterns(_dense(data.X), [feature.is_discrete for feature in features]),
        _labels(data).astype(np.int64),
        _weights(data),
        len(data.domain.class_var.values),
        np.array([feature.is_time for feature in features]),
    )


def _plain(interval: Interval) -> tuple[Any, ...]:
    return tuple(vars(interval).values())


def _dense(matrix: Any) -> np.ndarray:
    return np.asfortranarray(matrix.toarray() if sp.issparse(matrix) else matrix, float)


def _labels(data: Table) -> np.ndarray:
    return _dense(data.Y).ravel()


def _weights(data: Table) -> np.ndarray:
    if not data.has_weights():
        return np.ones(len(data))
    weights = np.array(data.W, float).ravel()
    return weights / min(weights.mean(), 1)
