"""The workbench in a real browser, by keyboard alone."""

import json
import re
import subprocess
import sys
from contextlib import contextmanager

from browser import MARKUP, chromium_page
from playwright.sync_api import expect
from support import files, reviews, write_csv
from workbench_support import subjects, true_label

from l2pg import Store
from l2pg.data.labels import SENTIMENT
from l2pg.server.workbench import Workbench
from l2pg.tables import ReadOptions, read_coded, read_labelled

SLOWLY = {"timeout": 60_000}
_CURVE = re.compile("learning curve.* at 0, .* at 20")


@contextmanager
def until_killed(*arguments):
    command = [sys.executable, "-m", "l2pg", "label", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


def press(page, key, origin="#origin"):
    """Press a key, and wait for the review that it leads to."""
    before = page.locator(origin).text_content()
    page.keyboard.press(key)
    expect(page.locator(origin)).not_to_have_text(before, **SLOWLY)


def label(page, count):
    shown = []
    for _ in range(count):
        shown.append(text := page.locator("#text").text_content())
        press(page, str(SENTIMENT.index(true_label(text)) + 1))
    return shown


def test_label_stop_resume_look_again_and_save(store, tmp_path):
    texts = [f"= {text} {MARKUP}" for text in reviews("film", 90)[0]]
    labels, before = tmp_path / "labels.csv", files(store.path)
    arguments = write_csv(tmp_path / "in.csv", texts), "films"
    with chromium_page() as (page, urls):
        with Workbench(store, *arguments, output=labels) as first:
            page.goto(f"{first.url}#labels")
            expect(page.locator("#text")).to_contain_text(MARKUP, **SLOWLY)
            slip = page.locator("#text").text_content()
            press(page, "1" if true_label(slip) == "positive" else "3")
            press(page, "s")
            given = label(page, 2)
            for key in ("ArrowLeft", "ArrowLeft", "ArrowLeft", "ArrowRight"):
                press(page, key)
            expect(page.locator("#text")).to_have_text(given[0])
            expect(page.locator("#hint")).to_contain_text(f"labelled this {true_label(given[0])}")
        expect(page.get_by_role("alert")).to_contain_text("has stopped")
        assert read_labelled(labels).texts == [slip, *given]

        with Workbench(store, *arguments, output=labels) as second:
            page.goto(second.url)
            expect(page.locator("#tally")).to_have_text("3 labels, 1 skipped", **SLOWLY)
            assert not {slip, *given} & set(label(page, 18))
            expect(page.get_by_role("img")).to_have_accessible_name(_CURVE, **SLOWLY)
            expect(page.locator("#doubt-count")).to_have_text("1")
            page.get_by_role("button", name="Second look").press("Enter")
            expect(page.locator("#doubt-list blockquote")).to_have_text(slip)
            page.get_by_role("button", name="Another class").press("Enter")
            page.keyboard.type(f"{true_label(slip)[:3]}\n")
            expect(page.get_by_text("None of your labels looks wrong")).to_be_visible()
            assert files(store.path) == before

            page.get_by_role("button", name="Save the domain").press("Enter")
            expect(page.locator("#outcome")).to_contain_text("rests on 21 labels", **SLOWLY)
            assert page.locator("main img, main script").count() == 0
    assert all(url.startswith((first.url, second.url)) for url in urls)
    rows = read_labelled(labels)
    assert rows.labels == list(map(true_label, rows.texts))
    assert store.domain("films").labels == rows.class_counts()


def test_correct_themes_be_killed_resume_save_and_report(tmp_path):
    about = {f"{text} {MARKUP}" if "again" in text else text: s for text, s in subjects().items()}
    store, answers = Store(tmp_path / "store"), tmp_path / "shop-themes.csv"
    file = write_csv(tmp_path / "in.csv", list(about))
    arguments = file, "--domain", "shop", "--store", store.path, "-o", tmp_path / "shop-labels.csv"
    with chromium_page() as (page, urls):
        name, lines = page.locator("#theme-name"), page.locator("#clause-list li")
        with until_killed(*arguments) as first:
            page.goto(first)
            expect(page.locator("#ask-title")).to_contain_text("Is this about", **SLOWLY)
            page.keyboard.type("aCouriers: delivery, parcel")
            expect(lines.first).to_contain_text(re.compile("delivery|parcel"), **SLOWLY)
            page.keyboard.press("Enter")
            expect(page.locator("#ask-title")).to_contain_text("Couriers", **SLOWLY)
            for _ in range(3):
                subject = about[page.locator("#ask-text").text_content()]
                press(page, "y" if subject == "delivery" else "n", "#ask-origin")
            page.get_by_role("button", name="Complaints", exact=True).click()
            expect(page.locator('#clause-list li:not([data-tone="negative"])')).to_have_count(0)
            page.keyboard.press("ArrowDown")
            struck = lines.first.locator("q").text_content()
            page.keyboard.press("x")
            expect(lines.first).to_have_class("wrong")
            pinned = lines.nth(1).locator("q").text_content()
            page.keyboard.press("p")
            expect(lines.nth(1).get_by_role("button", name="Pin", pressed=True)).to_be_visible()
            page.keyboard.type("rPost <b>\n")
            expect(name).to_have_text("Post <b>")
            page.keyboard.press("d")
            expect(name).not_to_have_text("Post <b>")
            page.keyboard.press("z")
            expect(name).to_have_text("Post <b>")
            counted = page.locator("#theme-facts b").first.text_content()
        expect(page.get_by_role("alert")).to_contain_text("has stopped")
        assert len(read_coded(answers, columns=["theme"]).texts) == 4 and not store.exists

        with until_killed(*arguments) as second:
            page.goto(second)
            page.get_by_role("button", name=f"Post <b>: {counted} reviews").click(**SLOWLY)
            page.get_by_role("button", name="Your answers").click()
            expect(page.locator("#clause-list .wrong").filter(has_text=struck)).to_have_count(1)
            page.get_by_role("button", name="Report", exact=True).click()
            report = page.frame_locator("#report").locator("body")
            expect(report).to_contain_text(pinned, **SLOWLY)
            page.get_by_role("button", name="Save the domain").click()
            expect(page.locator("#outcome")).to_contain_text("Saved.", **SLOWLY)
            with page.expect_download(**SLOWLY) as download:
                page.get_by_role("link", name="JSON for next month").click()
            themes = json.loads(download.value.path().read_bytes())["themes"]
            [post] = [theme for theme in themes if theme["name"] == "Post <b>"]
            assert sum(post["counts"].values()) == int(counted)
            assert page.locator("main img, main script, main h2 b").count() == 0
    assert "Post <b>" in store.themes("shop").names
    assert all(url.startswith((first, second)) for url in urls)


def test_many_classes_are_found_by_typing_and_a_second_tab_is_told(store, tmp_path):
    classes = [MARKUP[:60], *(f"intent_{number}" for number in range(76))]
    file, labels = write_csv(tmp_path / "in.csv", reviews("film", 9)[0]), tmp_path / "labels.csv"
    with (
        Workbench(store, file, "films", output=labels, classes=classes) as workbench,
        chromium_page() as (page, _),
    ):
        page.goto(workbench.url)
        expect(page.get_by_role("option")).to_have_count(77, **SLOWLY)
        for typed in ("tent 42", "intent 7", "something else"):
            page.get_by_role(
                "button", name="Labels", exact=True
            ).click()  # The box loses the focus.
            page.keyboard.type(typed)
            press(page, "Enter")
        page.keyboard.type("999\n")
        expect(page.get_by_role("option", selected=False)).to_contain_text("new class")
        page.keyboard.press("Escape")
        other = page.context.browser.new_page()
        other.goto(workbench.url)
        expect(other.get_by_role("option")).to_have_count(78)
        page.keyboard.press("ArrowDown")
        press(page, "Enter")
        other.get_by_role("option", name="intent_75").click()
        expect(other.get_by_role("alert")).to_contain_text("elsewhere")
        expect(other.locator("#text")).to_have_text(page.locator("#text").text_content())
    written = read_labelled(labels, ReadOptions(own_labels=True)).labels
    assert written == ["intent_42", "intent_7", "something else", MARKUP[:60]]
