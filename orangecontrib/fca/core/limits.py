"""Refusals of input. Any other exception is a bug."""

from numbers import Integral
from typing import Any


class Refusal(ValueError):
    """The input or an option cannot be used. The message is worded for the user."""


class LimitError(Refusal):
    """The input is past a stated limit. The message says what to change."""


class TooManyConcepts(LimitError):
    """There are more concepts than `cap`; at `suggested_support` there are not."""

    def __init__(self, cap: int, suggested_support: int) -> None:
        super().__init__(cap, suggested_support)
        self.cap = cap
        self.suggested_support = suggested_support

    def __str__(self) -> str:
        return (
            f"There are more than {self.cap:,} concepts. "
            f"A minimum support of {self.suggested_support:,} rows would fit."
        )


def check_whole(name: str, value: Any, lowest: int, highest: int | None = None) -> None:
    is_whole = isinstance(value, Integral)  # True too, which released programs may pass for 1
    if not (is_whole and lowest <= value and (highest is None or value <= highest)):
        span = f"from {lowest:,}" + ("" if highest is None else f" to {highest:,}")
        raise Refusal(f"{name} must be a whole number {span}, not {value!r}.")
