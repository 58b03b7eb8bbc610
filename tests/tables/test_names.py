import pytest

from orangecontrib.fca.core import Refusal
from orangecontrib.fca.tables.names import indices_of, numbered, typed_names

KNOWN = ["feathers", "legs=2", "legs=4", "eggs", "size ≥ 3", "eggs", "lives in water"]


def test_names_give_their_first_places():
    assert indices_of(iter(["eggs", "feathers"]), KNOWN, "attribute") == [3, 0]
    assert indices_of("legs=4", KNOWN, "attribute") == [2]


@pytest.mark.parametrize(
    "typed, advice",
    [
        ("fethers", "Did you mean 'feathers'?"),
        (" Eggs", "Did you mean 'eggs'?"),
        ("size>=3", "Did you mean 'size ≥ 3'?"),
        ("legs", "Did you mean 'legs=2' or 'legs=4'?"),
        ("water", "Did you mean 'lives in water'?"),
        ("qqq", "and 2 more."),
    ],
)
def test_a_mistyped_name_suggests_the_right_one(typed, advice):
    with pytest.raises(Refusal, match="There is no attribute named") as refusal:
        indices_of([typed], KNOWN, "attribute")
    assert str(refusal.value).endswith(advice)


def test_typed_lists_allow_any_case_and_commas_in_names():
    known = ["red, ripe", "red", "Big", "big", "size ≥ 3"]
    assert typed_names("RED,ripe , size>=3,, red", known, "x") == ["red, ripe", "size ≥ 3", "red"]
    assert typed_names(" big,Big", known, "x") == ["big", "Big"]
    with pytest.raises(Refusal, match="named 'rde'. Did you mean 'red'"):
        typed_names("big, rde, red", known, "x")


def test_numbered_names_are_unique():
    assert numbered(["a", "a (1)", "a"]) == ["a (2)", "a (1)", "a (3)"]
