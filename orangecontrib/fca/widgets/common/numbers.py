"""Lists of numbers as people type them."""

import re
from collections.abc import Callable
from math import isfinite

from ...core.limits import Refusal

_AMBIGUOUS = re.compile(r"[-+]?(\d+,\d+|\d{1,3}(,\d{3})+(\.\d+)?)")  # a decimal comma? thousands?


def parse_numbers(text: str, parse: Callable[[str], float] = float) -> list[float]:
    """Numbers separated by commas, semicolons or spaces."""
    numbers = []
    for group in re.split(r"[;\s]+", text):
        if _AMBIGUOUS.fullmatch(group.strip(",")):
            raise Refusal(
                f"'{group.strip(',')}' could be one number or several. Put a space between "
                "numbers, and write decimals with a point."
            )
        for word in filter(None, group.split(",")):
            try:
                number = parse(word)
            except ValueError:
                number = float("nan")
            if not isfinite(number):
                raise Refusal(f"'{word}' is not a number.")
            numbers.append(number)
    if not numbers:
        raise Refusal("Type one or more numbers.")
    return numbers
