"""Numbers, dates and lists as text."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta, timezone
from typing import Any

from Orange.data import Variable

_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_LAST_SECOND = 2.5e11  # Python's dates end with the year 9999
_FIRST_SECOND = -6.2e10


def number_text(variable: Variable, value: float) -> str:
    is_moment = variable.is_time and (variable.have_date or variable.have_time)
    if not is_moment or not _FIRST_SECOND < value < _LAST_SECOND:
        return repr(float(value)).removesuffix(".0")
    moment = (_EPOCH + timedelta(seconds=value)).astimezone(variable.timezone)
    if not variable.have_date and 0 <= value < 86400:
        return moment.time().isoformat()
    if not variable.have_time and moment.time() == time():
        return moment.date().isoformat()
    return moment.replace(tzinfo=None).isoformat(" ")


def value_text(variable: Variable, value: float) -> str:
    return variable.values[int(value)] if variable.is_discrete else number_text(variable, value)


def listing(names: Sequence[Any], limit: int = 5) -> str:
    shown = ", ".join(f"'{name}'" for name in names[:limit])
    return shown + (f" and {len(names) - limit:,} more" if len(names) > limit else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
