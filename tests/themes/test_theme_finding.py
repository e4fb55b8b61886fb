"""Themes that are found with no names given, and those taught by single answers."""

import csv
import random
from pathlib import Path

import numpy as np
import pytest
from theme_support import FILLERS, airline, f1, having, matches

from l2pg.encoders import BUNDLED
from l2pg.errors import InputError
from l2pg.models.aspects import parse_aspects
from l2pg.models.matching import named_themes
from l2pg.models.themes import OWN, START
from l2pg.models.topics import unit
from l2pg.themes import MAX_THEMES, find, group, read_clauses, split, teach, with_group
from l2pg.themes.phrases import _stop_words

CASES = Path(__file__).parents[1] / "tables" / "cases"


@pytest.fixture(scope="module")
def found(flights):
    return find(flights[0])


@pytest.mark.parametrize("lower", [False, True])
def test_people_places_months_handles_and_the_whole_are_no_themes(predictor, lower):
    texts = [text.lower() if lower else text for text in airline(200)[0]]
    names = find(read_clauses(predictor, texts)).names
    words = {word for name in names for word in name.lower().split()}
    barred = {word.lower() for each in FILLERS.values() for word in each}
    assert words.isdisjoint(barred | {"flight", "flying", "zephyrair", "org600"})
    assert {"delays", "refund", "seat", "crew"} <= words


def test_found_themes_hold_their_subjects(found, flights):
    table, codes = flights
    by_name = matches(found, table)
    for name, subject in [("Delays", "delays"), ("Refund", "refunds"), ("Seat", "seats")]:
        assert f1(by_name[name], having(subject, codes)) > 0.75


def test_the_order_of_rows_changes_nothing(found, flights):
    table = flights[0]
    again = find(table.of_texts(random.Random(0).sample(range(200), 200)))
    assert list(map(again.fingerprint, again.names)) == list(map(found.fingerprint, found.names))


def test_the_commonest_subject_of_short_answers_is_a_theme(predictor):
    with (CASES / "two_questions.csv").open(encoding="utf-8") as file:
        table = read_clauses(predictor, [row[1] for row in list(csv.reader(file))[1:]])
    assert {name: len(rows) for name, rows in matches(find(table), table).items()} == {
        "Parking": 40,
        "Lockers": 6,
        "Showers": 6,
    }


def test_complaints_come_first_and_a_kept_name_needs_five_reviews(predictor):
    things = ("sound", "screen", "keyboard")
    frames = ("The {} is excellent.", "I love the {}.", "A joy of a {}.", "Such a lovely {}.")
    praise = [f"{frame.format(thing)} {n}" for thing in things for frame in frames for n in "AB"]
    verbs = ("overheats badly", "is useless", "melted", "keeps failing", "is dangerous")
    complaints = [f"The charger {verb}." for verb in verbs]
    assert find(read_clauses(predictor, praise + complaints), 1).names == ("Charger",)
    table = read_clauses(predictor, praise + complaints[:4] * 3)
    kept, shown = find(table), find(table, uses=3)
    assert set(shown.names) - set(kept.names) == {"Charger"}
    assert all(kept.fingerprint(name) == shown.fingerprint(name) for name in kept.names)


def test_a_later_file_adds_only_what_was_missed_and_never_what_was_dropped(predictor, flights):
    june = find(read_clauses(predictor, airline(120, 1, ("delays", "seats", "crew"))[0]))
    june = june.without("Seat")
    july = find(flights[0], kept=june)
    assert july.rules[: len(june.rules)] == june.rules
    assert all(july.fingerprint(name) == june.fingerprint(name) for name in june.names)
    new = " ".join(july.names[len(june.names) :]).lower()
    assert "refund" in new and "seat" not in new and "delay" not in new


@pytest.mark.parametrize(
    "texts", [[], ["", " "], ["love it", "great!"] * 5, ["the kettle"], ["?!"]]
)
def test_too_little_gives_no_themes(predictor, texts):
    assert find(read_clauses(predictor, [text.strip() for text in texts])).names == ()


@pytest.mark.parametrize("count", [0, MAX_THEMES + 1])
def test_a_bad_count_is_refused(flights, count):
    with pytest.raises(InputError, match=f"from 1 to {MAX_THEMES} themes, not {count}"):
        find(flights[0], count)


def test_answers_teach_a_name_that_means_nothing(flights):
    table, codes = flights
    themes = named_themes(parse_aspects("code 7,crew"), BUNDLED)
    taught = teach(themes, "code 7", table, reviews={i: "bags" in codes[i] for i in range(50)})
    true = having("bags", codes)
    assert f1(matches(themes, table)["code 7"], true) < 0.2
    assert f1(matches(taught, table)["code 7"], true) > 0.85
    assert taught.fingerprint("crew") == themes.fingerprint("crew")


def test_one_answer_leaves_no_clauses_vector_in_a_rule(flights):
    table, themes = flights[0], named_themes(parse_aspects("code 7"), BUNDLED)
    taught = teach(themes, "code 7", table, clauses={3: True})
    change = unit((taught.contribution[OWN] - taught.contribution[START])[0, :-2])
    assert 0.5 < change @ themes.points(table)[3] < 0.8


def test_a_merged_theme_parts_again_or_learns_as_one_and_then_splits(found, flights):
    table, codes = flights
    merged, true = found.merged(["Refund", "Seat"], "Both"), having("refunds", codes)
    assert split(merged, "Both", table).names == found.names
    one = teach(merged, "Both", table, reviews={min(true): True})
    assert len(one.rules_of("Both")) == 1
    assert f1(matches(one, table)["Both"], true | having("seats", codes)) > 0.8
    assert f1(matches(split(one, "Both", table), table)["Refund"], true) > 0.85


def test_a_group_of_leftover_clauses_becomes_a_theme(found, flights):
    table, codes = flights
    rest = found.only(["Delays", "Seat"])
    groups = dict(group(table, np.flatnonzero(rest.strengths(table).max(axis=1) <= 0)))
    themes = with_group(rest, "Money back", table, groups["Refund"])
    assert f1(matches(themes, table)["Money back"], having("refunds", codes)) > 0.85


def test_a_noun_in_another_languages_stop_list_may_name_a_theme():
    clauses = ["La cuenta no abre", "Cerraron mi cuenta porque sí", "Porque la cuenta es lenta"]
    stop_words = _stop_words(clauses)
    assert {"la", "porque"} <= stop_words and "cuenta" not in stop_words
