"""Progress and cancelling: a `callback(fraction)` that cancels by raising, as in Orange."""

from collections.abc import Callable

Callback = Callable[[float], object]


def no_progress(_fraction: float) -> None:
    """The callback of a caller who does not care."""


def stage(callback: Callback | None, start: float = 0.0, end: float = 1.0) -> Callback:
    """Return the callback for the part of a job that spans `start` to `end` of the whole."""
    if callback is None:
        return no_progress
    return lambda fraction: callback(start + fraction * (end - start))
