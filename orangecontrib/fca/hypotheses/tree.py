"""A decision list as the linked nodes that Orange's tree viewers walk."""

import re
from collections.abc import Sequence
from html import escape
from textwrap import wrap

import numpy as np
from Orange.data import StringVariable
from Orange.tree import Node

# The viewers recurse once for each level, so later rules hang side by side from one last node.
MAX_CHAIN = 200
_LINE = 18  # characters that fit a node of Tree Viewer's default width


def build_tree(
    conditions: Sequence[Sequence[str]], counts: np.ndarray, deciding: np.ndarray
) -> Node:
    """The root, given each rule's conditions, its class counts and the rule of each row.

    `counts` has a last row for the default. A node's `condition` lists what its rows meet.
    """

    def add(parent: Node | None, first: int, last: int, edge: str) -> Node:
        """A node for the rows that rules `first` to `last` decide."""
        node = Node(None, -1, counts[first : last + 1].sum(axis=0))
        node.subset = np.flatnonzero((first <= deciding) & (deciding <= last))
        node.parent, node.description = parent, edge
        node.condition = list(conditions[first]) if first == last < n_rules else []
        if first:
            failed = "rule 1 does" if first == 1 else f"rules 1 to {first} do"
            node.condition.insert(0, f"{failed} not apply")
        if parent is not None:
            parent.children.append(node)
        return node

    n_rules = len(conditions)
    root = node = add(None, 0, n_rules, "")
    for index in range(min(n_rules, MAX_CHAIN)):
        node.attr = StringVariable(_label(conditions[index]))
        add(node, index, index, "yes")
        node = add(node, index + 1, n_rules, "no")
    if n_rules > MAX_CHAIN:
        node.attr = StringVariable(_label(["first rule that applies"]))
        for index in range(MAX_CHAIN, n_rules + 1):
            add(node, index, index, f"rule {index + 1}" if index < n_rules else "none")
    return root


def _label(conditions: Sequence[str]) -> str:
    """The conjunction as HTML, broken into lines: Tree Viewer cuts off what does not fit."""
    lines = []
    for index, condition in enumerate(conditions):
        text = re.sub("(?<=[≤≥<>=≠]) ", "\0", f"and {condition}" if index else condition)
        lines += wrap(text, _LINE, break_long_words=False, break_on_hyphens=False)
    return "<br/>".join(escape(line.replace("\0", " ")) for line in lines)
