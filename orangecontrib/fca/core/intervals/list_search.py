"""Grow a decision list of boxes over binned rows, and improve it as a whole."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..jit import kernel
from ..progress import Callback
from .binning import Binning, Box
from .box_search import count_failures, improve_box

_GROWING_DISCOUNT = 0.25  # boxes grow with cheap tests; `refine` then charges the full price


class BoxList(NamedTuple):
    boxes: list[Box]
    default: int


@dataclass(frozen=True)
class ListSearch:
    """Rows to fit. Some may be copies: `support` is a row's real weight, and zero for a copy."""

    binning: Binning
    bins: np.ndarray
    labels: np.ndarray
    weights: np.ndarray
    support: np.ndarray
    n_classes: int
    noise: float
    min_support: float

    def grow(self, prior: float, price: float, report: Callback) -> BoxList:
        """Take the box with the best m-estimate of purity, remove its rows, and repeat.

        A class's candidate is searched anew only when its old score leads, which saves most of
        the work with many classes.
        """
        rows, boxes, total = self._everyone(), [], self.weights.sum()
        candidates: dict[int, tuple[float, Box]] = {}
        while np.count_nonzero(counts := self._counts(rows)) > 1:
            present = np.flatnonzero(counts > price).tolist()
            keeps_scores = len(present) > 3
            scores = {
                label: candidates[label][0] if keeps_scores and label in candidates else np.inf
                for label in present
            }
            fresh = set()
            while scores and (label := max(scores, key=scores.__getitem__)) not in fresh:
                report(1 - counts.sum() / total)
                candidates[label] = self._best_box(label, rows, counts, prior, price)
                scores[label] = candidates[label][0]
                fresh.add(label)
            if not scores or scores[label] == -np.inf:
                break
            boxes.append(candidates.pop(label)[1])
            boxes[-1].costs /= _GROWING_DISCOUNT * price
            rows = rows.compress(~self._holds(boxes[-1], rows))
        return BoxList(boxes, int(counts.argmax()))

    def _best_box(
        self, label: int, rows: np.ndarray, counts: np.ndarray, prior: float, price: float
    ) -> tuple[float, Box]:
        weights, box = self.weights.take(rows), self.binning.whole_space(label)
        profit, share = weights * (self.labels.take(rows) == label), counts[label] / counts.sum()
        for strength in (prior, prior / 4, prior / 16, prior / 256):  # ever purer boxes
            _, holds = self._improve(
                box, rows, profit, weights, strength * share, strength, _GROWING_DISCOUNT * price
            )
            if not holds.any() or (holds.all() and strength < prior):
                break
            if not holds.all() and self._is_pure_enough(label, rows.compress(holds)):
                earned = (profit * holds).sum() + prior * share - box.costs.sum()
                return earned / ((weights * holds).sum() + prior), box
        return -np.inf, box

    def refine(self, found: BoxList, price: float, report: Callback) -> BoxList:
        """Refit each box, last to first, to the rows whose fate it changes; drop the idle ones.

        Each step lowers the weight of errors plus `price` for each test and each rule.
        """
        everyone, first = self._everyone(), self.first_match(found)
        found = self._without_tail(found, first, price)
        is_right_later = self.labels == found.default
        kept = []
        for index, old in reversed(list(enumerate(found.boxes))):
            report(1 - index / len(found.boxes))
            is_own, reaches = self.labels == old.label, first >= index
            at_stake, profit = _stakes(reaches, is_own, is_right_later, self.weights)
            box = Box(old.label, old.allowed.copy(), old.costs * price)
            gain, _ = self._improve(box, at_stake, profit, np.zeros(len(profit)), 0.0, 1.0, price)
            box.costs /= price
            if gain <= price:
                continue
            holds = self._holds(box, everyone)
            if not self._earns_place(holds & reaches, is_own, is_right_later):
                box, holds = old, self._holds(old, everyone)
                if (profit * holds[at_stake]).sum() <= price * (1 + old.costs.sum()):
                    continue
                if not self._earns_place(holds & reaches, is_own, is_right_later):
                    continue
            is_right_later = (holds & is_own) | (~holds & is_right_later)
            kept.append(box)
        return BoxList(kept[::-1], found.default)

    def _without_tail(self, found: BoxList, first: np.ndarray, price: float) -> BoxList:
        """Let the best default take over from the last rules, if together they do not pay."""
        shape = (len(found.boxes) + 1, self.n_classes)
        cells = first * self.n_classes + self.labels
        counts = np.bincount(cells, self.weights, shape[0] * shape[1]).reshape(shape)
        earned = [
            own[box.label] - price * (1 + box.costs.sum())
            for own, box in zip(counts, found.boxes, strict=False)
        ]
        reaching = np.cumsum(counts[::-1], axis=0)[::-1]
        length = int(np.argmax(np.cumsum([0, *earned]) + reaching.max(axis=1)))
        return BoxList(found.boxes[:length], int(reaching[length].argmax()))

    def first_match(self, found: BoxList) -> np.ndarray:
        rows = self._everyone()
        first = np.full(len(rows), len(found.boxes))
        for index, box in enumerate(found.boxes):
            holds = self._holds(box, rows)
            first[rows.compress(holds)] = index
            rows = rows.compress(~holds)
        return first

    def errors(self, found: BoxList) -> float:
        """The real weight of the rows that the list gets wrong."""
        labels = np.array([box.label for box in found.boxes] + [found.default])
        return float(self.support[labels[self.first_match(found)] != self.labels].sum())

    def subset(self, rows: np.ndarray) -> "ListSearch":
        return replace(
            self,
            bins=np.ascontiguousarray(self.bins[:, rows]),
            labels=self.labels[rows],
            weights=self.weights[rows],
            support=self.support[rows],
        )

    def _earns_place(
        self, decides: np.ndarray, is_own: np.ndarray, is_right_later: np.ndarray
    ) -> bool:
        """Whether the real rows that a box decides justify it."""
        rows = np.flatnonzero(decides)
        support = self.support[rows]
        total, own = support.sum(), (support * is_own[rows]).sum()
        is_allowed = total >= self.min_support and total - own <= self.noise * total
        return is_allowed and own > (support * is_right_later[rows]).sum()

    def _is_pure_enough(self, label: int, rows: np.ndarray) -> bool:
        support = self.support.take(rows)
        return (support * (self.labels.take(rows) != label)).sum() <= self.noise * support.sum()

    def _improve(
        self, box: Box, rows: np.ndarray, profit: np.ndarray, weights: np.ndarray, *terms: float
    ) -> tuple[float, np.ndarray]:
        failures = np.empty(len(rows), np.int32)
        score = improve_box(
            self.bins, self.binning.starts, self.binning.categorical, rows, profit, weights,
            *map(float, terms), box.allowed, box.costs, failures,
        )  # fmt: skip
        return score, failures == 0

    def _holds(self, box: Box, rows: np.ndarray) -> np.ndarray:
        failures = np.empty(len(rows), np.int32)
        count_failures(self.bins, rows, box.allowed, box.costs, failures)
        return failures == 0

    def _counts(self, rows: np.ndarray) -> np.ndarray:
        return np.bincount(self.labels.take(rows), self.weights.take(rows), self.n_classes)

    def _everyone(self) -> np.ndarray:
        return np.arange(len(self.labels), dtype=np.uint32)


@kernel
def _stakes(
    reaches: np.ndarray, is_own: np.ndarray, is_right_later: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The rows that a rule would put right or wrong by taking them, and what each would earn."""
    rows, profit, count = np.empty(len(weights), np.uint32), np.empty(len(weights)), 0
    for row in range(len(weights)):
        rows[count], profit[count] = row, weights[row] * (2 * is_own[row] - 1)
        count += reaches[row] & (is_own[row] != is_right_later[row])
    return rows[:count], profit[:count]
