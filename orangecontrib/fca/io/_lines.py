"""The lines of a text file, and errors that say where it is broken."""

import io
from pathlib import Path
from typing import NamedTuple

import chardet

from ..core.limits import Refusal
from ..tables.text import excerpt


def broken(line_number: int, cause: str) -> Refusal:
    return Refusal(f"Line {line_number}: {cause}.")


class Line(NamedTuple):
    number: int
    text: str

    def unexpected(self, expected: str) -> Refusal:
        found = excerpt(self.text.strip()) if self.text.strip() else "an empty line"
        return broken(self.number, f"expected {expected}, but found {found}")

    def count_of(self, things: str) -> int:
        digits = self.text.strip()
        if not is_count(digits):
            raise self.unexpected(f"the number of {things}")
        return int(digits)


def is_count(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) <= 30


def read_text(filename: str) -> str:
    content = Path(filename).read_bytes()
    # By default chardet looks only at the start, and takes short Windows texts for DOS or old Mac.
    era = chardet.EncodingEra.MODERN_WEB
    encoding = chardet.detect(content, encoding_era=era, max_bytes=len(content) + 1)["encoding"]
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding or "utf-8").read()
    except (UnicodeError, LookupError) as error:
        raise Refusal(f"The text cannot be decoded ({error}). Save it as UTF-8.") from error
    return text.removeprefix("\ufeff")


def read_lines(filename: str) -> list[Line]:
    if not (text := read_text(filename)):
        raise broken(1, "the file is empty")
    return [Line(*line) for line in enumerate(text.removesuffix("\n").split("\n"), 1)]


def filled(lines: list[Line]) -> list[Line]:
    return [line for line in lines if line.text.strip()]
