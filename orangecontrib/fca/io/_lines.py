"""The lines of a text file, and errors that say where it is broken."""

from typing import NamedTuple

from Orange.data.io_util import detect_encoding

from ..core.limits import Refusal


def broken(line_number: int, cause: str) -> Refusal:
    return Refusal(f"Line {line_number}: {cause}.")


def excerpt(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:40] + "…")


class Line(NamedTuple):
    number: int
    text: str

    def unexpected(self, expected: str) -> Refusal:
        found = excerpt(self.text.strip()) if self.text.strip() else "an empty line"
        return broken(self.number, f"expected {expected}, but found {found}")

    def count_of(self, things: str) -> int:
        digits = self.text.strip()
        if not is_number(digits):
            raise self.unexpected(f"the number of {things}")
        return int(digits)


def is_number(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) <= 30


def read_lines(filename: str) -> list[Line]:
    try:
        with open(filename, encoding=detect_encoding(str(filename))) as file:
            text = file.read().removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise Refusal(
            f"The text cannot be decoded ({error}). Save it as UTF-8 with a byte order mark (BOM)."
        ) from error
    if not text:
        raise broken(1, "the file is empty")
    return [Line(*line) for line in enumerate(text.removesuffix("\n").split("\n"), 1)]


def filled(lines: list[Line]) -> list[Line]:
    return [line for line in lines if line.text.strip()]
