"""Texts that only decline to answer."""

import pytest

from l2pg.data.answers import is_non_answer

DECLINING = (
    "Did not answer|Nothing|NOTHING!!|n/a|N.A.|NA|No comment.|no further comments, thank you|-|..."
    "|?|None|Nothing I can think of at the moment|I don’t know|Can't think of anything.|Not sure"
    "|Prefer not to say|[blank]|See above|Nothing to add|Keine Angabe|Rien à signaler|特になし"
)
OPINIONS = (
    "Nothing works|Nothing but trouble|Nothing, it was perfect|No complaints|No problems|No good"
    "|Not available|Nothing special|None of it works|No answer from support|:(|:)|👍|*****|!!!|1/5"
    "|No, never again|Not sure I would return|I don't know why I bother|Thanks|Nothing :(|| "
)


@pytest.mark.parametrize("text", DECLINING.split("|"))
def test_a_text_that_only_declines_is_no_answer(text):
    assert is_non_answer(text)


@pytest.mark.parametrize("text", OPINIONS.split("|"))
def test_an_opinion_or_a_blank_is_not(text):
    assert not is_non_answer(text)
