"""The matcher, and rules from names."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from stages import RUSSIAN
from theme_support import matches

from l2pg.encoders import BUNDLED, MAX_TOKENS
from l2pg.errors import InputError
from l2pg.models.aspects import parse_aspects
from l2pg.models.cues import cue_scores
from l2pg.models.matching import named_themes
from l2pg.models.themes import Themes


def named(names, kept=None):
    return named_themes(parse_aspects(names), BUNDLED, kept)


def said(predictor, texts, aspects, **options):
    found = predictor.predict(texts, aspects=aspects, **options)
    return [{name: each.label for name, each in one.aspects.items()} for one in found]


def test_names_match_by_meaning_and_each_gets_its_clauses_class(predictor):
    expected = {
        "The pasta was superb, but our waiter was rude.": {
            "food": "positive",
            "service": "negative",
        },
        "Charging is painfully slow. The parcel came a day early, which was lovely.": {
            "battery": "negative",
            "delivery": "positive",
        },
        "The screen is far too dim.": {},
        "The puppy hates the leash.": {"dog": "negative"},
        "Love it!": {},
    }
    found = said(predictor, list(expected), "food,service,price,battery,delivery,dog")
    assert found == list(expected.values())


def test_a_lone_name_does_not_match_what_is_merely_of_its_trade(predictor):
    texts = ["I have a tablet too.", "It plays music all day.", "The battery is flat by noon."]
    assert list(map(list, said(predictor, texts, "battery"))) == [[], [], ["battery"]]


def test_a_word_that_all_names_share_matches_none(predictor):
    texts = ["The seat was too narrow.", "My seat would not recline.", "My seat had a dead screen."]
    found = said(predictor, texts, "Seat width,Seat comfort,Seat recline,Seat legroom")
    assert list(map(list, found)) == [["Seat width"], ["Seat recline"], []]


def test_a_hint_matches_in_any_form(predictor):
    texts = ["Both zorbs were shut.", "The lift was shut."]
    assert list(map(list, said(predictor, texts, "amenities:zorb|sauna"))) == [["amenities"], []]


def test_cues_need_whole_words_in_spaced_scripts_only():
    cues = [[("cat", 1.0)], [("free parking", 1.0)], [("早餐", 1.0)]]
    clauses = ["Two Cats", "a category", "parking is free", "free tea", "没有早餐了"]
    assert cue_scores(cues, clauses).nonzero()[0].tolist() == [0, 2, 4]


def test_what_gives_no_answer_or_cannot_be_read_mentions_nothing(predictor):
    foreign = f"kettle {RUSSIAN}"
    texts = [None, " ", foreign, "Nothing. Thanks for asking!", "the kettle " + "," * MAX_TOKENS]
    assert said(predictor, texts, "kettle,nothing") == [{}] * 5
    assert "kettle" in said(predictor, [foreign], "kettle", any_language=True)[0]


def test_a_texts_themes_depend_on_it_alone_to_the_last_bit(predictor, flights):
    table, themes = flights[0], named("delays,bags,crew,seats")
    together = themes.strengths(table)
    for row in range(0, len(table), 17):
        assert np.array_equal(themes.strengths(table.take([row]))[0], together[row])
    texts = table.texts[:20]
    alone = [predictor.predict([text], aspects="delays,bags", threads=1)[0] for text in texts]
    assert predictor.predict(texts, aspects="delays,bags") == alone
    mentions = [(t, m) for t, each in zip(texts, alone, strict=True) for m in each.aspects.values()]
    assert mentions
    assert all(text[each.start : each.end] == each.text for text, each in mentions)


def test_edits_leave_the_other_themes_as_they_were(flights):
    table, first = flights[0], named("delays,bags,crew,seats,refunds")
    edited = named("food", first.renamed("DELAYS", "lateness").merged(["bags", "seats"], "things"))
    edited = edited.without("refunds")
    before, after = matches(first, table), matches(edited, table)
    assert list(after) == ["lateness", "things", "crew", "food"]
    assert after["lateness"] == before["delays"] and after["crew"] == before["crew"]
    assert after["things"] == before["bags"] | before["seats"]
    assert edited.fingerprint("lateness") == first.fingerprint("delays")
    assert len({edited.fingerprint("things"), *map(first.fingerprint, first.names)}) == 6


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda themes: themes.without("tea"), "no theme 'tea'. The themes are: 'bags'"),
        (lambda themes: themes.renamed("bags", "Crew"), "'crew' already"),
        (lambda themes: themes.renamed("bags", "?"), "has no name"),
        (lambda themes: themes.renamed("bags", "a\0"), "control character"),
        (lambda themes: themes.merged(["bags", "BAGS"], "x"), "two themes or more"),
        (lambda themes: themes.merged(["bags", "crew"], "seats"), "'seats' already"),
    ],
)
def test_a_bad_edit_is_refused(edit, cause):
    with pytest.raises(InputError, match=cause):
        edit(named("bags,crew,seats"))


@given(st.integers(0, 300))
def test_themes_survive_as_bytes_and_damage_is_named(cut):
    themes = named("bags:luggage,crew").without("crew")
    packed = themes.to_bytes()
    again = Themes.from_bytes(packed)
    assert (again.rules, again.fingerprint("bags")) == (themes.rules, themes.fingerprint("bags"))
    with pytest.raises(InputError, match="damaged"):
        Themes.from_bytes(packed[:cut])
