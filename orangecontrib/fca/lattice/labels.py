"""Lists of names, broken into the short lines of a diagram's label."""

import re
import textwrap
from collections.abc import Sequence

_BOUND = re.compile(r" ([<≤≥∈]) ")  # a line may break before the sign, and not after it
_ENDS = re.compile(r"(∈\s\[\S*,) ")  # nor inside an interval


def label_lines(
    names: Sequence[str], max_lines: int = 8, width: int = 16, total: int | None = None
) -> list[str]:
    """Short names share a line and long ones wrap. The last line counts what does not fit.

    `total` is the number of names, if only the first are given.
    """
    lines: list[str] = []
    total = len(names) if total is None else total
    for index, name in enumerate(names):
        parts = _wrapped(name, width + 2)
        if lines and len(parts) == 1 and len(lines[-1]) + len(parts[0]) + 2 <= width:
            lines[-1] += f", {parts[0]}"
            continue
        if lines:
            lines[-1] += ","
            if len(lines) + len(parts) > max_lines - (index < total - 1):
                return [*lines, _more(total - index)]
        lines += parts
    return lines if total == len(names) else [*lines, _more(total - len(names))]


def _more(count: int) -> str:
    return f"+{count:,} more"  # "and" would not fit a label


def _wrapped(name: str, width: int) -> list[str]:
    name = " ".join(name.split()) or "?"
    if len(name) <= width:
        return [name]
    name = _ENDS.sub("\\1\N{NO-BREAK SPACE}", _BOUND.sub(" \\1\N{NO-BREAK SPACE}", name))
    lines = textwrap.wrap(name, width, break_long_words=False)
    # A word is split only if it is far too long.
    step = 3 * width // 2
    lines = [line[at : at + step] for line in lines for at in range(0, len(line), step)]
    lines = [line.replace("\N{NO-BREAK SPACE}", " ") for line in lines]
    return lines if len(lines) <= 4 else [*lines[:3], lines[3] + "…"]
