import pytest
from hypothesis import given
from hypothesis import strategies as st

from l2pg.errors import InputError
from l2pg.models.aspects import MAX_ASPECTS, Aspect, parse_aspects


def test_a_string_and_a_list_give_the_same_aspects():
    expected = (Aspect("battery life"), Aspect("price", ("cost", "value")), Aspect("配送"))
    assert parse_aspects(" battery  life, price : cost | value ,配送") == expected
    assert parse_aspects(["battery life", "price:cost|value", "配送"]) == expected


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("", "has no name"),
        ("food,,price", "has no name"),
        (":cost", "has no name"),
        ("price:", "'price' has a blank hint"),
        ("price:cost||value", "blank hint"),
        ("cost|value", "needs a name and a colon"),
        ("food,Food:dish", "'Food' is given twice"),
        ([], "not 0"),
        ([f"a{i}" for i in range(MAX_ASPECTS + 1)], f"not {MAX_ASPECTS + 1}"),
        ("a:" + "|".join("b" * 21), "has 21 hints"),
        ("a" * 81, "has 81 characters"),
        ([3], "not int"),
    ],
)
def test_bad_aspects_are_refused_with_an_example(given, cause):
    with pytest.raises(InputError, match=f"{cause}.*aspects='food,price:cost"):
        parse_aspects(given)


@given(st.text("ab ,:|é(", max_size=20))
def test_parsed_aspects_read_back_the_same(text):
    try:
        aspects = parse_aspects(text)
    except InputError:
        return
    written = [f"{each.name}:{'|'.join(each.hints)}".removesuffix(":") for each in aspects]
    assert parse_aspects(",".join(written)) == aspects
