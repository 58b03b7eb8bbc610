"""Rules as text and as LaTeX."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..core.limits import LimitError
from ..tables.latex import escape_latex, latex_document
from ..tables.text import joined

IMPOSSIBLE = "⊥"  # the conclusion of a premise that no row has: every attribute follows
MAX_LATEX_RULES = 20_000


def side_text(names: Sequence[str]) -> str:
    return ", ".join(names) or "∅"


def rule_text(premise: Sequence[str], conclusion: Sequence[str]) -> str:
    """A rule within a message, so a long side is cut short."""
    return f"{joined(premise, 8) or '∅'} → {joined(conclusion, 8)}"


def percent_text(share: float) -> str:
    """Rounded down, so that a rule with counterexamples never shows as certain."""
    return f"{np.floor(1000 * share + 1e-9) / 10:.1f} %"


def check_latex_size(n_rules: int) -> None:
    if n_rules > MAX_LATEX_RULES:
        raise LimitError(
            f"LaTeX is written for at most {MAX_LATEX_RULES:,} rules, and there are "
            f"{n_rules:,}. Raise the minimum support, or filter them."
        )


def rules_latex(
    premises: Sequence[str],
    conclusions: Sequence[str],
    numbers: Mapping[str, Sequence[str]],
    standalone: bool,
) -> str:
    """A table that runs over pages, in which long sides wrap."""
    side = rf">{{\raggedright\arraybackslash}}p{{{0.42 - 0.06 * len(numbers):.2f}\linewidth}}"
    # No cell is wider than its header, or longtable would need a second run to align them.
    titles = [
        rf"\makebox[{0.52 * max(map(len, [title, *texts])):.1f}em][r]{{{title}}}"
        for title, texts in numbers.items()
    ]
    lines = [
        rf"\begin{{longtable}}{{{side}c{side}{'r' * len(numbers)}}}",
        " & ".join(["Premise", r"\hspace*{1em}", "Conclusion", *titles]) + r" \\ \hline",
        r"\endhead",
    ]
    for cells in zip(premises, conclusions, *numbers.values(), strict=True):
        premise, *others = map(escape_latex, cells)
        lines.append(" & ".join([premise, r"$\rightarrow$", *others]) + r" \\")
    body = "\n".join([*lines, r"\end{longtable}"])
    return latex_document(body, ["array", "longtable"], standalone)
