"""`find_themes`, and the choice of quotations."""

from collections import Counter

import pytest
from made_up import centre
from stages import RUSSIAN

from l2pg import Store
from l2pg.errors import InputError
from l2pg.models.aspects import parse_aspects
from l2pg.reports import scoring
from l2pg.reports.quotations import Candidate, Remark, typical
from l2pg.reports.themes import MAX_THEMES, find_themes

TEXTS = ["", *centre({"lockers": 6, "showers": 9}, {"pool": 12})]


def test_themes_count_each_row_once_and_quote_their_own():
    themes = find_themes(Store.starter().predictor(), TEXTS)
    assert [(each.name, len(each.mentions)) for each in themes] == [
        ("Pool", 12),
        ("Showers", 9),
        ("Lockers", 6),
    ]
    for theme in themes:
        assert +Counter(theme.counts) == Counter(each.label for each in theme.mentions)
        for label, remarks in theme.typical.items():
            assert all(each in theme.mentions and each.label == label for each in remarks)


def test_named_themes_agree_with_predict_in_any_chunks(monkeypatch):
    monkeypatch.setattr(scoring, "_CHUNK", 2)
    predictor = Store.starter().predictor()
    themes = find_themes(predictor, TEXTS, aspects=parse_aspects("parking,lockers"))
    assert [theme.name for theme in themes] == ["parking", "lockers"]
    predictions = enumerate(predictor.predict(TEXTS, aspects="parking,lockers"))
    assert [each[:4] for each in themes[1].mentions] == [
        (row, found.start, found.end, found.label)
        for row, each in predictions
        if (found := each.aspects.get("lockers"))
    ]


@pytest.mark.parametrize("texts", [[], [None, " "], ["the kettle"], [RUSSIAN], ["?!"]])
def test_too_little_gives_no_themes(texts):
    assert find_themes(Store.starter().predictor(), texts) == []


@pytest.mark.parametrize("count", [0, MAX_THEMES + 1])
def test_a_bad_count_is_refused(count):
    with pytest.raises(InputError, match=f"from 1 to {MAX_THEMES} themes, not {count}"):
        find_themes(Store.starter().predictor(), ["good"], count=count)


def test_quotations_are_clear_readable_and_unlike_each_other():
    clarities = {
        "The lid cracked along its hinge in the first week.": 0.99,
        "The lid cracked along its hinge in the second week.": 0.98,
        "Steam escapes from a lid that never shuts properly.": 0.9,
        "Bad lid": 0.99,
        "Perhaps the lid could have been a little better made.": 0.5,
        "Nobody could open this lid without scalding a finger.": 0.99,
    }
    texts = list(clarities)
    said = [Candidate(Remark(0, 0, len(t), "negative", 1), t, c) for t, c in clarities.items()]
    assert [each.clause for each in typical("Lid", said, texts[-1:])] == [texts[0], texts[2]]
