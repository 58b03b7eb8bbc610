"""Names as people type them, and what they may have meant."""

from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from itertools import count

from ..core.limits import Refusal
from .text import listing

_SUGGESTIONS = 3


def indices_of(names: str | Iterable[str], known: Sequence[str], noun: str) -> list[int]:
    """The first place of each name in `known`. A single string is one name.

    >>> indices_of(["eggs", "hair"], ["hair", "eggs"], "attribute")
    [1, 0]
    """
    places = dict(zip(reversed(known), range(len(known) - 1, -1, -1), strict=True))
    try:
        return [places[name] for name in ([names] if isinstance(names, str) else names)]
    except KeyError as error:
        raise unknown_name(error.args[0], known, noun) from None


def unknown_name(name: object, known: Sequence[str], noun: str) -> Refusal:
    """The refusal of a name that is not known, with the nearest ones that are."""
    message = f"There is no {noun} named {name!r}."
    if nearest := nearest_names(str(name), known):
        return Refusal(f"{message} Did you mean {' or '.join(map(repr, nearest))}?")
    return Refusal(f"{message} The {noun}s are {listing(known)}." if len(known) else message)


def nearest_names(name: str, known: Sequence[str]) -> list[str]:
    """Those that differ in spelling only; else those that hold the name; else the closest."""
    typed = plain_spelling(name)
    spellings = {plain_spelling(other): other for other in known}
    if typed in spellings:
        return [spellings[typed]]
    holding = [plain for plain in spellings if typed and typed in plain]
    scaled = [plain for plain in holding if plain.removeprefix(typed)[0] in "=≠<≤≥("]
    nearest = scaled or holding or get_close_matches(typed, spellings, 1)
    return [spellings[plain] for plain in nearest[:_SUGGESTIONS]]


def plain_spelling(name: str) -> str:
    """One spelling whatever the case and spaces, with the signs that keyboards lack."""
    plain = "".join(name.casefold().split())
    return plain.replace(">=", "≥").replace("<=", "≤").replace("!=", "≠")


def typed_names(text: str, known: Sequence[str], noun: str) -> list[str]:
    """The known names in a list typed with commas, whatever their case. Names may hold commas.

    >>> typed_names("Eggs, size>=3,", ["size ≥ 3", "eggs"], "attribute")
    ['eggs', 'size ≥ 3']
    """
    spelt: dict[str, list[str]] = {}
    for name in known:
        spelt.setdefault(plain_spelling(name), []).append(name)
    parts, names = text.split(","), []
    while parts:
        for end in range(len(parts), 0, -1):
            typed = ",".join(parts[:end]).strip()
            alike = spelt.get(plain_spelling(typed), [])
            if typed in alike or len(alike) == 1:
                names.append(typed if typed in alike else alike[0])
                break
        else:
            if typed:
                raise unknown_name(typed, known, noun)
        parts = parts[end:]
    return list(dict.fromkeys(names))


def numbered(names: Iterable[str]) -> list[str]:
    """Number the names that repeat, as Orange does columns, but in linear time.

    >>> numbered(["frog", "toad", "frog"])
    ['frog (1)', 'toad', 'frog (2)']
    """
    given = list(map(str, names))
    counts = Counter(given)
    numbers = {name: count(1) for name, times in counts.items() if times > 1}

    def next_free(name: str) -> str:
        return next(new for number in numbers[name] if (new := f"{name} ({number})") not in counts)

    return [next_free(name) if name in numbers else name for name in given]
