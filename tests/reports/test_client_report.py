"""`l2pg report`, and `make_report`."""

import csv
import json
import os
import re
from datetime import date, datetime, timedelta
from pathlib import Path

import openpyxl
import pandas as pd
import polars as pl
import pytest
from browser import MARKUP, chromium_page
from support import files, reviews, stars, topics

from l2pg import Store
from l2pg.errors import InputError
from l2pg.reports import make_report, samples
from l2pg.store import disk

NASTY = f"=1+1 </script><!-- {MARKUP} {{{{ 7 * 7 }}}}"
RUN = "top.injected=1"


def export(count=120):
    """The shop "North" has only unhappy words, and row 2 has five stars in spite of them."""
    texts, labels = reviews("kettle", count, seed=3)
    north = [label == "negative" and i % 4 == 0 for i, label in enumerate(labels)]
    return {
        "author": [f"Secret Person {i % 3}" for i in range(count)],
        "email": [f"secret{i % 3}@example.org" for i in range(count)],
        "branch": ["North" if is_north else "South" for is_north in north],
        "date": [f"{date(2024, 1, 1) + timedelta(i):%d/%m/%Y}" for i in range(count)],
        "rating": [5, *(1 if label == "negative" else 5 for label in labels[1:])],
        "review": [*texts[:-1], ""],
    }


def save(columns, name="in.csv"):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    return name


def as_json(run, *arguments):
    return json.loads(run("report", *arguments, "--json").stdout)


def test_a_report_needs_no_option_and_changes_no_store(run, here):
    before, columns = files(here.path), export()
    found = as_json(
        run, save(columns), "--domain", "kettles", "--aspects", "kettle", "-o", "o.html"
    )
    labels = [each.label for each in here.predict(columns["review"], "kettles")]
    assert (found["rows"], found["blank"], found["unread"]) == (120, 1, 0)
    assert {n: s["count"] for n, s in found["shares"].items()} == {
        name: labels.count(name) for name in ("negative", "neutral", "positive")
    }
    south, north = found["groups"]
    assert (north["name"], north["counts"]["negative"], south["left_out"]) == ("North", 30, 1)
    assert north["differences"][0]["share"] == 1
    assert sum(sum(period["counts"].values()) for period in found["periods"]) == 119
    assert found["ratings"]["high_but_unhappy"] == [2]
    [theme] = found["themes"]
    assert theme["rows"][0] == 2
    assert sum(theme["counts"].values()) == len(theme["rows"])
    assert files(here.path) == before


@pytest.mark.parametrize("suffix", [".html", ".xlsx"])
def test_it_shows_no_other_column_and_names_no_other_client(run, store, suffix):
    store.learn("rival", *reviews("phone", 30))
    store.learn("client", *reviews("kettle", 30))
    for domain in ([], ["--domain", "client"]):
        printed = as_json(run, save(export()), "--store", store.path, *domain, "-o", f"o{suffix}")
        if suffix == ".xlsx":
            shown = str([list(sheet.values) for sheet in openpyxl.load_workbook("o.xlsx")])
        else:
            shown = Path("o.html").read_text(encoding="utf-8")
        assert "North" in shown
        for secret in ("secret", "email", "rival", "kettles", str(store.path)):
            assert secret not in f"{shown} {printed}".lower()


@pytest.mark.parametrize(
    ("heading", "values", "found"),
    [
        ("Product Name", ["Kettle", "Toaster"], True),
        ("name", ["Ann", "Bob"], False),
        ("store_manager", ["Ann", "Bob"], False),
        ("product_id", ["A", "B"], False),
        ("product", ["B00X4WHP5E", "B01E6AO69U"], False),
        ("source", ["a@example.org", "b@example.org"], False),
        ("location", [f"Street {i}" for i in range(20)], False),
    ],
)
def test_groups_are_found_only_where_they_are_plain(store, heading, values, found):
    columns = {"text": reviews("kettle", 20)[0], heading: (values * 10)[:20]}
    assert bool(make_report(columns, store).to_json()["groups"]) == found
    assert make_report(columns, store, by=heading).to_json()["groups"]


def test_the_store_is_loaded_once(run, here, monkeypatch):
    loads, load = [], disk.manifest_bytes
    monkeypatch.setattr(disk, "manifest_bytes", lambda *given: loads.append(given) or load(*given))
    run("report", save(export(20)), "--domain", "kettles")
    assert len(loads) == 1


def test_nothing_is_found_without_auto(run, here):
    found = as_json(run, save(export(20)), "--no-auto")
    assert (found["groups"], found["periods"], found["ratings"]) == ([], [], None)


def test_ambiguous_dates_are_asked_about(run, here):
    columns = export(10)
    assert "--date-order dmy" in run("report", save(columns), "-o", "o.html", code=2).stderr
    assert not Path("o.html").exists()
    for order, last in {"dmy": "10 Jan 2024", "mdy": "Oct 2024"}.items():
        assert as_json(run, "in.csv", "--date-order", order)["periods"][-1]["name"] == last
    assert "The trend is left out" in " ".join(make_report(columns, here, asking=False).notices)


def test_ratings_on_an_unknown_scale_are_left_out_until_mapped(run, here):
    save({"rating": [2, 9] * 5, "text": reviews("kettle", 10)[0]})
    assert "are left out" in run("report", "in.csv").stderr
    found = as_json(run, "in.csv", "--label-map", "1-4=negative,7-10=positive")
    assert list(found["ratings"]["counts"]) == ["9", "2"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "in.csv"], "in .html, .xlsx or .json"),
        (["-o", "mine.html"], "may hold your own work"),
        (["--by", "colour"], "There is no column 'colour'"),
        (["--date", "author"], "holds no dates"),
        (["--label", "author"], "not on a recognised scale"),
        (["--domain", "nobody"], "nobody"),
    ],
)
def test_a_fault_is_named_and_nothing_is_written(run, here, arguments, message):
    Path("mine.html").write_text("Mine")
    save(export(20))
    before = files(".")
    assert message in run("report", "in.csv", "-o", "o.html", *arguments, code=2).stderr
    assert files(".") == before


@pytest.mark.skipif(os.name != "posix", reason="needs permission bits")
@pytest.mark.parametrize("name", ["o.html", "o.xlsx"])
def test_a_report_is_no_more_open_than_its_input(run, here, name):
    Path(save(export(20))).chmod(0o600)
    run("report", "in.csv", "-o", name)
    assert Path(name).stat().st_mode & 0o077 == 0
    assert sorted(path.name for path in Path().iterdir()) == ["in.csv", name, "store"]


def test_unread_rows_are_counted(run, english):
    texts = ["the kettle is great", "", "Der Wasserkocher ist leider nach einer Woche kaputt."]
    report = make_report({"text": texts}, english)
    assert [report.to_json()[key] for key in ("rows", "blank", "unread")] == [3, 1, 1]
    assert "Left out, as not English" in report.to_html()
    with pytest.raises(InputError, match="No row has a text that can be read"):
        make_report({"text": texts[1:]}, english)


def test_frames_and_exports_give_the_same_report(store, tmp_path):
    columns = export(40)
    expected = make_report(columns, store, "kettles").to_json()
    store.export("kettles", tmp_path / "copy")
    frame = pd.DataFrame(columns).assign(date=pd.date_range("2024-01-01", periods=40))
    assert make_report(frame, Store(tmp_path / "copy")).to_json() == expected
    assert make_report(pl.DataFrame(columns), store, "kettles").to_json() == expected
    with pytest.raises(InputError, match="This list is none of those"):
        make_report(columns["review"], store)


def test_shares_are_corrected_only_by_enough_random_rows(store):
    columns, predictor = {"text": reviews("kettle", 20)[0]}, store.predictor("kettles")
    scores = store.domains()[0].scores
    corrected = make_report(columns, predictor, scores=scores)
    assert corrected.to_json()["corrected"]
    assert corrected.to_json()["trust"]["accuracies"][-1]["accuracy"] == pytest.approx(1 / 3, 0.02)
    others = {
        "not measured on a random sample": make_report(
            columns, predictor, scores={**scores, "random": False}
        ),
        "a correction needs 20": make_report(columns, store, "hotels"),
        "have not been measured": make_report(columns, predictor),
    }
    for reason, report in others.items():
        assert not report.to_json()["corrected"]
        assert reason in report.to_html()


@pytest.mark.parametrize(
    ("names", "opening"),
    [
        (["1", "5"], "What to fix first"),
        ([f"{MARKUP[:30]} {i}" for i in range(9)], "What to look at first"),
    ],
)
def test_own_labels(empty_store, tmp_path, names, opening):
    texts = reviews("kettle", 72)[0]
    empty_store.learn("own", texts, (names * 36)[:72], own_labels=True)
    report = make_report(export(40), empty_store, "own", aspects="kettle")
    assert set(report.to_json()["shares"]) == set(names)
    assert opening in report.summary()
    assert "<img" not in report.to_html()
    anchors = re.findall(r'<section id="(\w+)"', report.to_html())
    assert (anchors.index("themes") < anchors.index("trend")) == (len(names) == 2)
    report.save(tmp_path / "o.xlsx")


def test_with_stars_a_praise_bar_opens_the_praise(empty_store):
    empty_store.learn("own", *stars(100), own_labels=True)
    texts = [f"{text} kettle" for text in stars(60, seed=1)[0]]
    page = make_report({"text": texts}, empty_store, "own", aspects="kettle").to_html()
    lists = json.loads(re.search(r'id="lists">(.*?)</script>', page)[1])
    [tabs] = [each["tabs"] for each in lists["lists"] if each["title"] == "kettle"]
    assert [tab["name"] for tab in tabs] == ["Complaints", "Neither", "Praise"]
    assert {lists["reviews"][item][0][-1] for item in tabs[-1]["items"]} == {"4", "5"}


def test_with_subjects_the_trend_follows_the_label_that_the_text_speaks_of(empty_store):
    empty_store.learn("own", *topics(["book", "film", "phone"], 60), own_labels=True)
    mixes = [["book"] * 6 + ["film"] * 2 + ["phone"] * n for n in (0, 0, 1, 3, 4)]
    months = [topics(mix, 100, seed)[0] for seed, mix in enumerate(mixes)]
    columns = {
        "text": [text for month in months for text in month],
        "date": [f"2025-0{i // 100 + 1}-01" for i in range(500)],
    }
    page = make_report(columns, empty_store, "own", aspects="kettle").to_html()
    assert "labelled “phone” rose over time" in page
    assert "<figcaption>The share of reviews labelled “phone”" in page


def test_the_workbook_has_numbers_dates_and_no_formulas(store, tmp_path):
    columns = export(40)
    columns["review"][0] = f"{NASTY} awful kettle" + " poor" * 8000
    columns["branch"][0] = NASTY
    report = make_report(columns, store, "kettles", by="branch", aspects="kettle", title=NASTY)
    report.save(tmp_path / "o.xlsx")
    book = openpyxl.load_workbook(tmp_path / "o.xlsx")
    assert {"Summary", "Shares", "Complaints", "Groups", "Trend", "Trust"} < set(book.sheetnames)
    assert all(cell.data_type != "f" for sheet in book for row in sheet for cell in row)
    shares = {name: share for name, _, share, *_ in list(book["Shares"].values)[1:]}
    assert shares == {name: each["share"] for name, each in report.to_json()["shares"].items()}
    _, first, *others = book["Reviews"].values
    assert first[1].startswith(NASTY)
    assert (first[-3:], len(others)) == ((NASTY, datetime(2024, 1, 1), 5), 39)


def test_a_page_shows_fewer_reviews_before_it_grows_too_large(store, monkeypatch):
    report = make_report(export(), store, "kettles")
    assert "up to 25 of its reviews" in report.to_html()
    monkeypatch.setattr(samples, "_MOST_BYTES", 20_000)
    assert "up to 25 of its reviews" not in report.to_html()


def test_the_page_in_a_browser(store, tmp_path):
    columns = export()
    planted = columns["review"][0] = f"😀 awful terrible broken useless kettle {NASTY}"
    columns["branch"][0] = NASTY
    (tmp_path / "logo.svg").write_text(f"<svg xmlns='http://www.w3.org/2000/svg' onload='{RUN}'/>")
    given = {"title": NASTY, "note": NASTY, "logo": tmp_path / "logo.svg"}
    report = make_report(columns, store, "kettles", by="branch", aspects="kettle", **given)
    report.save(tmp_path / "o.html")
    url, found = (tmp_path / "o.html").as_uri(), report.to_json()

    with chromium_page() as (page, urls):

        def shown(selector):
            return page.locator(selector).all_inner_texts()

        page.goto(url)
        assert shown("h1") == shown(".own") == [NASTY]
        assert page.evaluate("document.querySelector('.logo').naturalWidth")
        assert shown("main h2")[0] == "What to fix first"
        assert shown(".priorities h3") == ["kettle"]
        assert shown("#shares .figure b")[0] == f"{found['shares']['positive']['share']:.0%}"

        page.locator(".priorities button").focus()
        page.keyboard.press("Enter")
        complaints = found["themes"][0]["counts"]["negative"]
        assert shown("dialog .note") == [f"A random 25 of {complaints}, without copies."]
        assert shown("dialog [aria-pressed=true]") == [f"Complaints ({complaints})"]
        assert page.evaluate("document.activeElement.tagName") == "OL"  # So that keys scroll it.
        assert len(shown("dialog li")) == 25
        assert all("kettle" in clause for clause in shown("dialog mark"))
        page.keyboard.press("Escape")
        assert page.evaluate("document.activeElement.textContent") == "Read the reviews"

        page.locator("#groups [data-tab='Read as positive']").first.click()
        assert all("read as positive" in line for line in shown("dialog small"))
        page.click(".close")
        page.locator("#groups button").last.click()
        assert (shown("dialog h2"), shown("dialog li p")) == ([f"branch: {NASTY}"], [planted])
        page.click(".close")
        page.locator("#trend button").first.click()
        assert all("Jan 2024" in line for line in shown("dialog small"))
        page.click(".close")

        page.wait_for_function("() => history.state === null")
        page.click("#search")
        page.keyboard.type("USELESS inject")
        assert shown("dialog li p") == [planted]
        box = page.locator("dialog li p").bounding_box()
        page.mouse.move(box["x"] + 50, box["y"] + 8)
        page.mouse.down()
        page.mouse.move(2, 2)
        page.mouse.up()
        assert page.locator("dialog").is_visible()
        page.go_back()
        page.locator("dialog").wait_for(state="hidden")
        assert page.url == url

        page.set_viewport_size({"width": 320, "height": 600})
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        page.emulate_media(media="print")
        assert not page.locator("nav").is_visible()
        assert page.locator("#trend circle").first.is_visible()
        assert urls == [url]
