"""Numbers, dates and lists as text."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime, time, timedelta, timezone
from typing import Any
from unicodedata import normalize

from Orange.data import Variable

NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_LAST_SECOND = 2.5e11  # Python's dates end with the year 9999
_FIRST_SECOND = -6.2e10


def number_text(variable: Variable, value: float) -> str:
    is_moment = variable.is_time and (variable.have_date or variable.have_time)
    if not is_moment or not _FIRST_SECOND < value < _LAST_SECOND:
        return repr(float(value)).removesuffix(".0")
    moment = (_EPOCH + timedelta(seconds=float(value))).astimezone(variable.timezone)
    if not variable.have_date and moment.date() == _EPOCH.date():
        return moment.time().isoformat()
    if not variable.have_time and moment.time() == time():
        return moment.date().isoformat()
    return moment.replace(tzinfo=None).isoformat(" ")


def value_text(variable: Variable, value: float) -> str:
    return variable.values[int(value)] if variable.is_discrete else number_text(variable, value)


def and_more(count: int) -> str:
    return f"and {count:,} more"


def joined(names: Sequence[str], limit: int = 5, total: int | None = None) -> str:
    """The first names, and how many follow. `total` is their number, if only some are given."""
    shown = names[:limit]
    rest = (len(names) if total is None else total) - len(shown)
    return ", ".join(shown) + (f" {and_more(rest)}" if rest else "")


def listing(names: Sequence[Any], limit: int = 5) -> str:
    """As `joined`, with each name in quotes."""
    return joined([f"'{name}'" for name in names[:limit]], limit, len(names))


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def excerpt(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:40] + "…")


def look_alikes(texts: Iterable[str]) -> tuple[str, str] | None:
    """Two texts that differ only in case, in a final full stop or in how a letter is encoded."""
    first: dict[str, str] = {}
    for text in texts:
        key = normalize("NFKC", text).casefold()
        if (twin := first.setdefault(key.removesuffix(".") or key, text)) != text:
            return twin, text
    return None


def is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True
