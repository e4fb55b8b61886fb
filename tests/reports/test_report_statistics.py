"""The report's shares, tests and periods."""

from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from l2pg import chance
from l2pg.reports.breakdowns import Breakdown, Outcome, groups_of, mark_differences, split
from l2pg.reports.impact import impacts
from l2pg.reports.periods import periods_of
from l2pg.reports.shares import corrected_shares, counted_shares
from l2pg.reports.wording import span

ERRORS = np.array([[0.8, 0.1, 0.1], [0.2, 0.5, 0.3], [0.05, 0.1, 0.85]])


def named(matrix):
    return {a: dict(zip("abc", row, strict=True)) for a, row in zip("abc", matrix, strict=True)}


def test_corrected_intervals_hold_the_true_shares_with_less_error_than_counting():
    random, held, errors = np.random.default_rng(0), [], []
    for _ in range(25):
        true = random.multinomial(2000, random.dirichlet([1, 1, 1]))
        counts = dict(zip("abc", random.multinomial(true, ERRORS).sum(axis=0), strict=True))
        corrected = corrected_shares(counts, named(random.multinomial([60] * 3, ERRORS)))
        for name, share in zip("abc", true / 2000, strict=True):
            low, high = corrected[name].interval
            assert 0 <= low <= corrected[name].share <= high <= 1
            held.append(low <= share <= high)
            errors.append([corrected[name].share - share, counts[name] / 2000 - share])
        assert sum(each.share for each in corrected.values()) == pytest.approx(1)
    assert np.mean(held) >= 0.9
    assert np.abs(errors)[:, 0].mean() < 0.7 * np.abs(errors)[:, 1].mean()


def test_few_held_out_rows_widen_the_interval_however_large_the_file():
    counts = {"a": 40_000, "b": 20_000, "c": 140_000}
    few, many = (corrected_shares(counts, named(n * ERRORS))["a"] for n in (10, 1000))
    counted = counted_shares(counts)["a"]
    assert np.ptp(few.interval) > 4 * np.ptp(many.interval) > 16 * np.ptp(counted.interval)


def test_an_unlucky_handful_of_held_out_rows_cannot_overturn_the_counts():
    found = corrected_shares({"a": 210, "b": 190}, {"a": {"a": 10, "b": 5}, "b": {"b": 15}})["a"]
    assert found.interval[0] <= 210 / 400 < found.share < 0.65


def test_the_narrow_interval_is_given_only_for_a_file_like_the_labelled_rows():
    confusion = named(100 * ERRORS)
    alike = corrected_shares({"a": 1050, "b": 700, "c": 1250}, confusion)["b"]
    assert alike.interval[0] < alike.if_alike[0] < 1 / 3 < alike.if_alike[1] < alike.interval[1]
    assert corrected_shares({"a": 2000, "b": 500, "c": 500}, confusion)["b"].if_alike is None


def test_the_exact_test_and_the_allowance_agree_with_references():
    stats = pytest.importorskip("scipy.stats")
    for (a, b), (c, d) in [((3, 1), (1, 3)), ((0, 9), (400, 2600)), ((60, 140), (900, 9000))]:
        expected = stats.fisher_exact([[a, b], [c, d]]).pvalue
        assert chance.fisher(a, a + b, a + c, a + b + c + d) == pytest.approx(expected)
    assert chance.holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert chance.holm([0.03, 0.02], [3, 1]) == pytest.approx([0.04, 0.04])


def compared(rates, seed, copies=1):
    """Periods of 100 rows with these rates of an outcome, each row given so many times."""
    hits = np.repeat(
        np.random.default_rng(seed).random(100 * len(rates)) < np.repeat(rates, 100), copies
    )
    names = list(map(str, range(len(rates))))
    parts = split(np.repeat(names, 100 * copies).tolist(), names, hits.astype(int), ["no", "yes"])
    breakdown, copied = Breakdown("day", parts, "week"), np.arange(len(hits)) % copies > 0
    mark_differences([breakdown], [Outcome("yes", hits, np.ones(len(hits), bool))], copied)
    return [part.name for part in parts if part.differences], breakdown.trends


@pytest.mark.parametrize("copies", [1, 4])
def test_chance_alone_seldom_stands_out_among_twenty_parts(copies):
    assert sum(any(compared([0.2] * 20, seed, copies)) for seed in range(100)) <= 8


def test_a_real_difference_and_a_real_trend_are_found():
    assert compared([0.2] * 9 + [0.5] + [0.2] * 10, 0) == (["9"], [])
    [trend] = compared(np.linspace(0.3, 0.1, 20), 0)[1]
    assert trend.share < 0.2 < trend.elsewhere


def test_the_small_groups_are_gathered():
    assert groups_of(["Red", "Red", "", "Blue"])[0] == ["Red", "(blank)", "Blue"]
    names, values = groups_of([f"shop {i}" for i in range(100)])
    assert (len(names), values[-1]) == (25, "(76 smaller groups)")


@pytest.mark.parametrize(
    ("days", "unit", "first"),
    [(10, "day", "1 Mar 2024"), (90, "week", "Week of 26 Feb 2024"), (600, "month", "Mar 2024")],
)
def test_periods_suit_the_span_and_ignore_a_stray_date(days, unit, first):
    dates = [date(2024, 3, 1) + timedelta(i % days) for i in range(3000)]
    found, names, values = periods_of([*dates, date(1999, 1, 1), None])
    assert (found, names[:2], values[-2:]) == (unit, ["Earlier", first], ["Earlier", ""])


@settings(max_examples=50)
@given(st.lists(st.dates(date(1971, 1, 1), date(2099, 1, 1)), min_size=1))
def test_every_date_falls_in_a_period(dates):
    _, names, values = periods_of(sorted(dates))
    places = list(map(names.index, values))
    assert places == sorted(places)


def test_a_theme_is_not_blamed_for_its_company_and_the_interval_holds():
    random, held = np.random.default_rng(0), []
    for _ in range(100):
        costly = random.random(400) < 0.1
        harmless = random.random(400) < np.where(costly, 0.9, 0.2)
        ratings = 4.5 - 2 * costly + random.normal(0, 0.8, 400)
        rows = [np.flatnonzero(costly), np.flatnonzero(harmless)]
        first, second = impacts(ratings, np.zeros(400, bool), rows)
        held.append([first.low < 2 * costly.mean() < first.high, second.low < 0 < second.high])
    assert min(np.mean(held, axis=0)) >= 0.88


def test_an_interval_that_says_nothing_is_not_printed():
    assert (span((0.0001, 0.31)), span((0.0001, 0.12))) == (None, "0% to 12%")
