"""A callback that shows its progress, in a terminal or a notebook."""

import sys
from time import monotonic
from typing import TextIO

_WIDTH = 30  # letters
_PAUSE = 0.2  # seconds between two drawings; a notebook drops a flood of output


class ProgressBar:
    """Give it as the `callback` of a long call, or as a learner's `progress_callback`.

    As a context manager it ends its line, and shows 100 % only if the block succeeded.
    `file` is standard error by default.
    """

    _percent: int

    def __init__(self, title: str = "", file: TextIO | None = None) -> None:
        self._title, self._file = title, file
        self._start()

    def __enter__(self) -> "ProgressBar":
        self._start()
        self(0)
        return self

    def __call__(self, fraction: float, *_message: object) -> None:
        """Orange's learners also pass a message."""
        self._percent = max(self._percent, min(int(100 * fraction), 100))
        is_last = self._percent == 100 and self._drawn != 100
        if is_last or monotonic() >= self._due:
            self._draw()

    def __exit__(self, error: type | None, *_: object) -> None:
        if error is None:
            self._percent = 100
        self._draw("\n" if error is None else " stopped\n")

    def _start(self) -> None:
        self._began = self._due = monotonic()
        self._percent = self._drawn = 0

    def _draw(self, end: str = "") -> None:
        self._due, self._drawn = monotonic() + _PAUSE, self._percent
        bar = ("#" * (self._percent * _WIDTH // 100)).ljust(_WIDTH, ".")
        minutes, seconds = divmod(int(monotonic() - self._began), 60)
        line = f"{self._title} [{bar}] {self._percent:3} % {minutes}:{seconds:02}".lstrip()
        # In one piece: a notebook may show the output between two writes.
        print(f"\r{line}{end}", end="", file=self._file or sys.stderr, flush=True)
