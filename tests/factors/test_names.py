import re

from hypothesis import given
from hypothesis import strategies as st

from orangecontrib.fca.factors.names import factor_names

NAMES = [letter * length for letter, length in zip("abcdef", (22, 22, 3, 60, 9, 22), strict=True)]


@given(st.lists(st.frozensets(st.sampled_from(NAMES), min_size=1), unique=True, min_size=1))
def test_names_differ_by_more_than_their_numbers(sets):
    intents = [sorted(intent) for intent in sets]
    names = factor_names(intents)
    assert len({re.sub(r"\d+", "", name) for name in names}) == len(names)
    assert factor_names(intents[:-1]) == names[:-1]
    for name, intent in zip(names, intents, strict=True):
        shown, _, rest = name.partition(": ")[2].removesuffix(" more").partition(" and ")
        assert set(shown.split(", ")) <= set(intent)
        assert shown.count(",") + 1 + int(rest or 0) == len(intent)
