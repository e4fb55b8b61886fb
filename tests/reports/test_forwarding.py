"""What a report may hold, and what it may claim."""

import csv
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import CASES, centre, everything_in
from stages import foreign_reviews
from support import reviews

from l2pg import Store
from l2pg.reports import make_report
from l2pg.reports.details import find_details
from l2pg.reports.excerpts import Excerpts, masked
from l2pg.reports.patterns import PATTERNS
from l2pg.reports.people import People

DETAILS = ["900123", "member17@", "4111", "XK4P9Q", "Example Road", "EX1", "member_17", "555-0143"]
EXCERPTS = Excerpts([], keep_details=False)


def leaked(report):
    return {each for text in everything_in(report).values() for each in DETAILS if each in text}


def test_a_report_can_be_forwarded(staged):
    """Promise 11."""
    source, store = CASES / "personal_details.csv", Store(staged.path)
    asked = {"aspects": "lockers,showers", "domain": "hotels"}
    assert leaked(make_report(source, store, keep_details=True, **asked)) == set(DETAILS)
    report = make_report(source, store, **asked)
    assert not leaked(report)
    assert "2 phone numbers" in everything_in(report)["workbook"]

    # The scores were earned on English rows, so they say nothing of others.
    store.learn("english", *reviews("hotel", 120, neutral=True))
    english, foreign = reviews("book", 30)[0], foreign_reviews("book", 12)[0]
    alike, mixed, unlike = (
        make_report({"text": texts}, store, "english", aspects="book")
        for texts in (english, english + foreign, foreign)
    )
    assert (alike.to_json()["corrected"], unlike.to_json()["corrected"]) == (True, False)
    assert "held-out" in alike.summary()
    assert "held-out" not in unlike.summary()
    assert "says nothing of 12 reviews" in mixed.summary()
    for name, share in mixed.to_json()["shares"].items():
        ours, theirs = (each.to_json()["shares"][name] for each in (alike, unlike))
        assert 42 * share["share"] == pytest.approx(30 * ours["share"] + theirs["count"])


def test_without_quotes_no_form_holds_review_text():
    texts = centre({"lockers": 9}, {"pool": 9})
    columns = {"text": [*texts, "Dreadful."], "rating": [5] * 19}
    shown, hidden = (
        everything_in(make_report(columns, Store.starter(), aspects="lockers,pool", quotes=quotes))
        for quotes in (True, False)
    )
    for form in ("page", "workbook"):
        assert all(text in shown[form] for text in columns["text"])
    assert not [text for text in columns["text"] for form in hidden.values() if text in form]
    assert "<button" not in hidden["page"]


def test_contact_details_that_name_groups_are_masked(store):
    columns = {"text": reviews("kettle", 10)[0], "who": ["a@example.org", "b@example.org"] * 5}
    groups = make_report(columns, store, by="who", aspects="kettle").to_json()["groups"]
    assert [each["name"] for each in groups] == ["[e-mail address] 1", "[e-mail address] 2"]


def test_each_pattern_finds_its_example():
    for sign, patterns in PATTERNS.values():
        for example, pattern in patterns.items():
            assert re.search(sign, example.lower()) and re.search(pattern, example), example


def test_details_in_many_forms_are_masked():
    path = Path(__file__).parents[2] / "benchmarks" / "report" / "details.tsv"
    with path.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    left = []
    for marked in (row["text"] for row in rows if row["part"] == "development"):
        text = re.sub("[«»]", "", marked)
        shown = masked(text, find_details(text))
        left += [each for each in re.findall("«(.*?)»", marked) if each in shown]
    assert not left


@pytest.mark.parametrize(
    "text",
    [
        "We stayed from 12/03/2024 - 15/03/2024 in room 1204, at £1,250.00.",
        "Open 10.30 - 11.30, a 5 minute drive down the road, in 2019-2020.",
        "Dinner @ 7.30 was bought at example.com for 10 000 000 lira.",
        "My order took 3 days, and the 2nd booking was for 4pm.",
        "The 500 GB hard drive and the PS4 play MP3 at 1080p on Windows 10.",
        "My Twitter is broken since the update. THE BOOKING SYSTEM IS AWFUL.",
    ],
)
def test_ordinary_figures_and_words_stay(text):
    assert find_details(text) == []


def test_names_are_told_from_things_by_how_the_file_uses_them():
    texts = ["I asked Alexa.", "My Alexa is deaf.", "The Alexa app.", "the bill, my bill"]
    said = (
        "Bill was wrong. Sarah Quill and Dr Okonkwo helped at Nathan Road with Alexa, said Priya."
    )
    assert masked(said, find_details(said, People([*texts, said]).find)) == (
        "Bill was wrong. [name] and Dr [name] helped at Nathan Road with Alexa, said [name]."
    )


@settings(max_examples=60)
@given(st.integers(0, 900), st.integers(0, 90), st.integers(0, 90))
def test_no_cut_of_a_review_shows_part_of_a_detail(lead, start, length):
    text = f"{'x' * lead} Ring 07700 900123, or write to 77 Quux Road. {'y ' * 300}"
    start += max(lead - 20, 0)
    shown = "".join(EXCERPTS.around(text, start, start + length))
    assert not re.search(r"\d|Q", shown)


@pytest.mark.parametrize("piece", ["a", "a.", "1 ", "A ", "a@", "order ", "one ", "x ", "a_"])
def test_a_long_run_is_searched_in_linear_time(piece):
    """A pattern that backtracked would take hours, and so hang this test."""
    text = f"{piece * (20_000 // len(piece))} jo@example.org"
    assert find_details(text)[-1].end == len(text)
