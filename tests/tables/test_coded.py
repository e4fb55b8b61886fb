"""Rows that are coded with themes, and the names that may enter a store."""

import json
from contextlib import suppress

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from table_samples import CASES, save

from l2pg.errors import InputError, called_from
from l2pg.tables import (
    LabelMapping,
    ReadOptions,
    as_coded,
    as_labelled,
    read_coded,
    read_labelled,
)

LISTENING = "Staff listening, understanding & involving patients"
NAMES = ["Parking", "Price", LISTENING]
THEMES = [["Parking", LISTENING], [LISTENING], [], ["Price", "Parking"], [LISTENING, "Price"]]
TEXTS = [f"This is review number {number}." for number in range(len(THEMES))]
MARKS = [[int(name in row) for name in NAMES] for row in THEMES]
OWN = LabelMapping.of_own([])


def assert_themes(coded):
    assert (coded.texts, coded.themes) == (TEXTS, list(map(frozenset, THEMES)))
    assert coded.marks(NAMES).tolist() == MARKS and coded.names == tuple(NAMES)


def texts_for(cells):
    return [f"Review {number}" for number in range(len(cells))]


@pytest.mark.parametrize(
    "write",
    [
        *(mark.join for mark in (";", " | ", "#", ",", ", ", "\n")),
        json.dumps,
        str,
        lambda row: str(np.array(row)),
        lambda row: "; ".join(row) + ";" if row else "none",
    ],
)
def test_cells_that_list_themes(tmp_path, write):
    rows = [["review", "codes"], *zip(TEXTS, map(write, THEMES), strict=True)]
    coded = read_coded(save(tmp_path, rows), columns="codes")
    assert_themes(coded)
    assert coded.row_numbers == [2, 3, 4, 5, 6] and "Rows with no theme: 1." in coded.notices()
    assert coded.marks(["Wi-Fi"]).tolist() == [[0]] * 5


def test_real_lists(tmp_path):
    frame = pd.DataFrame({"text": TEXTS, "themes": THEMES})
    frame.to_json(tmp_path / "in.jsonl", orient="records", lines=True)
    frame.to_parquet(tmp_path / "in.parquet")
    assert_themes(read_coded(tmp_path / "in.jsonl"))
    assert_themes(read_coded(tmp_path / "in.parquet"))
    with pytest.raises(InputError, match="themes='themes'"):
        read_labelled(tmp_path / "in.jsonl", ReadOptions(own_labels=True))


@pytest.mark.parametrize("marks", [(0, 1), ("", "x"), ("No", "Yes"), ("", "negative"), ("", 1.0)])
@pytest.mark.parametrize("columns", [NAMES, "2-4", ["parking,price", "4"]])
def test_a_column_for_each_theme(tmp_path, marks, columns):
    rows = [[text, *(marks[mark] for mark in row)] for text, row in zip(TEXTS, MARKS, strict=True)]
    coded = read_coded(save(tmp_path, [["text", *NAMES], *rows]), columns=columns)
    assert_themes(coded)
    assert coded.marks(["Wi-Fi"]).tolist() == [[-1]] * 5


def test_several_columns_that_name_themes(tmp_path):
    rows = [[text, *row, "", "", ""][:4] for text, row in zip(TEXTS, THEMES, strict=True)]
    assert_themes(read_coded(save(tmp_path, [["text", "a", "b", "c"], *rows]), columns="a,b,c"))


@pytest.mark.parametrize(
    "arguments",
    [
        [THEMES],
        [map(set, THEMES)],
        [pd.Series(THEMES)],
        [pl.Series(THEMES)],
        [np.array(MARKS, bool), NAMES],
        [MARKS, NAMES],
        [pd.DataFrame(MARKS, columns=NAMES)],
        [pl.DataFrame(MARKS, NAMES, orient="row")],
        [[dict(zip(NAMES, row, strict=True)) for row in MARKS]],
    ],
)
def test_themes_in_memory(arguments):
    assert_themes(as_coded(TEXTS, *arguments))


@pytest.mark.parametrize(
    ("themes", "cause"),
    [
        (MARKS, "name of each"),
        (THEMES[:2], "5 texts and 2 rows"),
        ([[]] * 5, "No row has both"),
        ({"Price": [1, 0, "maybe", 0, 1]}, "In row 2, the column 'Price'"),
        ([[{"name": "Price"}]] * 5, "path"),
        (["ann@example.com;Price"] * 5, "contact details"),
    ],
)
def test_themes_that_are_refused(themes, cause):
    with pytest.raises(InputError, match=cause):
        as_coded(TEXTS, themes)


@pytest.mark.parametrize(
    ("cells", "known", "names"),
    [
        (["food, drink, price", "price"], ["Food, Drink"], ("Food, Drink", "price")),
        (["Food, Drink, Price", "Price"] + ["Food, Drink"] * 2, [], ("Food, Drink", "Price")),
        (["seats, meals", "crew"], [], ("crew", "meals", "seats")),
        (["seats; meals", "Meals, seats", "seats."], [], ("meals", "seats")),
        (["FOOD#PRICE;FOOD#STYLE"], [], ("FOOD#PRICE", "FOOD#STYLE")),
        (["Extras (Wi-Fi, TV),Seats"], [], ("Extras (Wi-Fi, TV)", "Seats")),
    ],
)
def test_a_separator_inside_a_name(cells, known, names):
    assert as_coded(texts_for(cells), cells, known=known).names == names


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.lists(st.sampled_from([*NAMES, "Wi-Fi", "Café"]), unique=True), max_size=6),
    st.sampled_from([";", "|", "#", ", "]),
)
def test_known_names_come_back_from_any_list(rows, mark):
    rows = [*rows, ["Price"]]
    coded = as_coded(texts_for(rows), map(mark.join, rows), known=[*NAMES, "Wi-Fi", "Café"])
    assert coded.themes == list(map(frozenset, rows))


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text("aB1 ,;#|\n[]()'\"\\?.", max_size=9), min_size=1, max_size=4))
def test_any_cells_give_clean_names_or_a_refusal(cells):
    with suppress(InputError):
        coded = as_coded(texts_for(cells), cells)
        assert set(coded.names) == set().union(*coded.themes)
        assert all(name == " ".join(name.split()) != "" for name in coded.names)


def test_answers_about_clauses_leave_the_other_themes_unknown(tmp_path):
    text = "Cheap, but we could not park."
    rows = [
        ["row", "text", "theme", "answer", "clause", "picked", "note"],
        ["", "", "Wi-Fi", "theme", "signal", "", ""],
        [2, text, "Parking", "no", "we could not park", "model", ""],
        [2, text, "Parking", "no", "Cheap", "random", ""],
        [2, text, "Price", "yes", "Cheap", "model", ""],
        [2, text, "Price", "pin", "we could not park", "user", ""],
        [2, text, "Parking", "yes", "we could not park", "user", ""],
    ]
    coded = read_coded(save(tmp_path, rows), columns="theme")
    assert [text[slice(*span)] for span in coded.spans] == ["we could not park", "Cheap"]
    assert coded.marks(["Parking", "Price", "Wi-Fi"]).tolist() == [[1, -1, -1], [0, 1, -1]]
    assert coded.random == [False, True]


def test_own_labels_refuse_several_themes_and_name_the_option():
    path = CASES / "several_themes.csv"
    with called_from("shell"), pytest.raises(InputError, match="--themes themes"):
        read_labelled(path, ReadOptions(own_labels=True))
    assert len(read_coded(path).names) == 4


@pytest.mark.parametrize(
    "classes",
    [
        ["Delivery, late", "Delivery, damaged", "Delivery"],
        ["4", "4,5", "5"],
        ["FOOD#PRICE", "DRINK#PRICE"],
        NAMES,
    ],
)
def test_a_class_may_hold_a_separator(classes):
    assert as_labelled(texts_for(classes * 3), classes * 3, None, OWN).labels == classes * 3


def test_people_do_not_become_classes(tmp_path):
    path = CASES / "addresses_as_labels.csv"
    with pytest.raises(InputError, match="No column looks like labels"):
        read_labelled(path, ReadOptions(own_labels=True))
    with pytest.raises(InputError, match="contact details") as refusal:
        read_labelled(path, ReadOptions(label="customer", own_labels=True))
    assert "@" not in str(refusal.value)
    regulars = [["review", "Customer"], *zip(TEXTS * 2, ["Ann Lee", "Bo Chan"] * 5, strict=True)]
    with pytest.raises(InputError, match="No column looks like labels"):
        read_labelled(save(tmp_path, regulars), ReadOptions(own_labels=True))


@pytest.mark.parametrize(
    ("free", "classes"),
    [
        ([f"The coach in lane {n} shouted at my son." for n in range(5)] * 2, []),
        ([f"Coach {name}" for name in "ABCDEFGHIJ"], []),
        (["We moved house last year"], []),
        (["a long story " * 8], []),
        ([f"Other (please specify): lane {n}" for n in range(10)], ["Other"]),
        (["Sauna", "Steam room"], ["Sauna", "Steam room"]),
    ],
)
def test_free_answers_beside_a_list_of_options_are_left_out(free, classes):
    cells = ["Gym", "Gymnastics", "Lockers"] * 10 + free
    expected = ("Gym", "Gymnastics", "Lockers", *classes)
    rows = as_labelled(texts_for(cells), cells, None, OWN)
    assert rows.mapping.names == expected == as_coded(texts_for(cells), cells).names
    assert ("free answer" in " ".join(rows.notices())) == (not classes)


def test_a_young_domain_of_many_classes_may_gain_many_more():
    known, new = ([f"{word} {letter}" for letter in "abcdefghij"] for word in ("card", "loan"))
    rows = as_labelled(texts_for(known + new), known + new, None, LabelMapping.of_own(known))
    assert rows.labels == known + new


def test_a_rating_lands_on_its_class_however_it_is_spelled():
    stars = LabelMapping.of_own("12345")
    cells = ["5 stars", "★★", "4.0 out of 5 stars", "1 - Poor", "n/a"]
    rows = as_labelled(texts_for(cells), cells, None, stars)
    assert (rows.labels, rows.mapping) == (["5", "2", "4", "1"], stars)
    assert as_labelled(TEXTS[:4], [5, 5, "5 stars", 1], None, OWN).mapping.names == ("1", "5")


def test_a_value_that_would_end_the_ratings_is_refused():
    with pytest.raises(InputError, match=r"are ratings .* 'mixed' would not be a rating"):
        as_labelled(TEXTS[:2], ["5 stars", "mixed"], None, LabelMapping.of_own("12345"))
