"""Dates as people write them."""

import csv
from datetime import UTC, date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from table_samples import CASES

from l2pg.data.dates import (
    AmbiguousDatesError,
    holds_dates,
    is_retrieval,
    judge_dates,
    read_dates,
)
from l2pg.errors import InputError

DAY = date(2018, 7, 3)


@pytest.mark.parametrize(
    "cell",
    [
        DAY,
        datetime(2018, 7, 3, 23, 59, tzinfo=UTC),
        "2018-07-03T23:30:00.123-08:00",
        "2018-07-03T01:30:00Z",
        "2018/7/3 9:15 PM",
        "3-Jul-18",
        "03JUL2018",
        "Tue Jul 03 22:19:45 PDT 2018",
        "Reviewed in the United States on July 3rd, 2018",
        "3. Juli 2018",
        "3 de julio de 2018",
        "2018年7月3日",
        "mar, 3 jul 2018",
        "Checked out 3 July 2018",
        20180703,
        201807031030,
        "20180703T103000Z",
        43284.5,
        "1530576000",
        1530576000123,
    ],
)
def test_one_day_in_many_spellings(cell):
    assert read_dates([cell], "date") == [DAY]


@pytest.mark.parametrize(
    "cell", [None, "", "soon", "2 days ago", "3 July", "I may buy 2", "1970-01-01", "2018-02-30", 5]
)
def test_what_is_no_whole_date_is_not_guessed(cell):
    assert read_dates([cell], "date") == [None]


def test_a_month_stands_for_its_first_day():
    assert set(read_dates(["2018-07", "07/2018", "2018.07", "Jul-18", "July 2018"], "date")) == {
        date(2018, 7, 1)
    }


def test_one_plain_date_settles_the_column():
    assert read_dates(["03/07/2018", "31/07/2018"], "date")[0] == DAY
    assert read_dates(["07 3, 2018", "07 31, 2018"], "date")[0] == DAY
    assert read_dates(["05/05/18"], "date") == [date(2018, 5, 5)]


@pytest.mark.parametrize("cells", [["03/07/2018", "04/07/2018"], ["13/07/2018", "07/13/2018"]])
def test_an_open_order_is_asked_for_and_then_kept(cells):
    with pytest.raises(AmbiguousDatesError, match="date_order='dmy'"):
        read_dates(cells, "date")
    assert read_dates(["03/07/2018", "07/13/2018"], "date", "dmy") == [DAY, None]
    assert read_dates(["18.07.03"], "date", "ymd") == [DAY]


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from([*"0129/-.: T+", "May", "2018", "é", "٣", "1e9", "inf"])).map("".join)
)
def test_any_text_is_a_likely_date_or_none(text):
    [found] = read_dates([text], "date", "mdy")
    assert found is None or 1970 < found.year < 2100


def case(column):
    with (CASES / "dates.csv").open(encoding="utf-8") as file:
        return [row[column] for row in csv.DictReader(file)]


@pytest.mark.parametrize("column", ["one_typo", "year_first", "month_year", "spanish", "compact"])
def test_each_column_of_the_case_is_twelve_months(column):
    found = judge_dates(case(column), column, "ymd" if column == "year_first" else None)
    assert {(day.year, day.month) for day in found.days if day} == {
        (2025, n + 1) for n in range(12)
    }
    assert found.days.count(None) == (column == "one_typo") == ("2052-08-08" in found.notices[-1])
    assert holds_dates(case(column), column)


@pytest.mark.parametrize("cells", [case("year_first"), ["25/05/02"]])
def test_a_year_that_may_lead_is_asked_about(cells):
    with pytest.raises(AmbiguousDatesError, match="date_order='ymd'"):
        read_dates(cells, "date")


def test_days_that_plainly_lead_are_not():
    cells = [f"{day:02}/{1 + day % 12:02}/21" for day in range(1, 25)]
    assert {day.year for day in read_dates(cells, "date")} == {2021}
    assert read_dates(["99/12/31", "98/11/30"], "date")[0] == date(1999, 12, 31)


@pytest.mark.parametrize(
    ("cell", "month"), [("3-ago-18", 8), ("3 set 2018", 9), ("3/out/18", 10), ("3. Mrz 18", 3)]
)
def test_short_names_of_months(cell, month):
    assert read_dates([cell], "date") == [date(2018, month, 3)]


@pytest.mark.parametrize(
    ("cells", "column"),
    [
        (case("response_time"), "response_time"),
        (range(40_000, 44_000, 100), "response_time"),
        (range(1_500_000_000, 1_500_000_050), "order_id"),
        (["soon", "later", "2018-07-03"], "date"),
    ],
)
def test_what_is_not_dates_is_passed_over_with_a_notice(cells, column):
    found = judge_dates(cells, column)
    assert found.days == [] and f"'{column}' is not used for dates" in found.notices[0]
    assert not holds_dates(cells, column)


def test_numbers_are_dates_if_they_are_likely_and_their_name_says_so():
    with pytest.raises(InputError, match="unlikely to be dates"):
        judge_dates(case("response_time"), "response_time", named=True)
    assert judge_dates([43284.5, None], "Review Date").days == [DAY, None]
    assert judge_dates([1530576000], "Time").days == [DAY]


def test_how_long_ago_counts_from_the_day_of_retrieval():
    cells = ["2 months ago", "a week ago", "Edited a year ago", "yesterday", "3 hours ago"]
    starts = ["2018-09-03", "2018-07-10", "2019-07-03", "2018-07-04", "2018-07-03 10:30"]
    assert judge_dates(cells, "date", retrieved=starts).days == [DAY] * 5
    assert "how long ago" in judge_dates(cells, "date").notices[0]
    assert is_retrieval("scrapedAt") and is_retrieval("retrieval_date")
    assert not any(map(is_retrieval, ["review_date", "scraped_url", "Collection"]))


def test_a_slow_start_is_no_slip():
    years = [2015, 2017, *[2019, 2020, 2021, 2022] * 5]
    assert all(judge_dates([f"{year}-07-03" for year in years], "date").days)
