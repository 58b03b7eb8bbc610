"""A step of a decision list, in words and as intervals."""

from dataclasses import dataclass, field

from ..core.intervals.patterns import Pattern
from ..core.intervals.rules import Path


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
