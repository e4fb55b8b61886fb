"""`l2pg evaluate --report`."""

import errno
import json
import os
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from browser import MARKUP, chromium_page
from support import reviews, write_csv

from l2pg.data.labels import SENTIMENT, LabelSet
from l2pg.errors import InputError
from l2pg.learning.assessment.evaluation import Evaluation, Mistake
from l2pg.models.metrics import Scores
from l2pg.reports.evaluation import (
    MAX_CHARACTERS,
    MAX_MISTAKES,
    check_destination,
    write_report,
    write_theme_report,
)
from l2pg.themes.scores import ThemeScore, ThemeScores


def evaluation(texts=()):
    """Right three times in four at 0.75 and once at 1.0. No row is labelled neutral."""
    chances = np.array([[0.75, 0.05, 0.2]] * 4 + [[0, 0, 1]])
    mistakes = [Mistake(i, text, "positive", "negative", 0.75) for i, text in enumerate(texts)]
    scores = Scores.of(SENTIMENT, chances, np.array([0, 0, 0, 2, 2]))
    return Evaluation(SENTIMENT, scores, 0, 0, {"default": 5}, [], mistakes)


def test_the_report_shows_the_scores_and_keeps_markup_as_text(run, store, tmp_path):
    texts, labels = reviews("hotel", 30, neutral=True, seed=1)
    planted = f"the hotel is {'great lovely perfect ' * 3}{MARKUP} {{{{ 7 * 7 }}}}"
    wrong = "negative" if store.predict([planted], "hotels")[0].label == "positive" else "positive"
    write_csv("R&D.csv", [*texts, planted], [*labels, wrong])
    options = ["--store", store.path, "--domain", "hotels", "--json", "--report", "out.html"]
    result = run("evaluate", tmp_path / "R&D.csv", *options)
    scores, url = json.loads(result.stdout), (tmp_path / "out.html").as_uri()
    assert "It holds review text." in result.stderr

    with chromium_page() as (page, urls):

        def shown(selector):
            return page.locator(selector).all_inner_texts()

        page.goto(url)
        assert shown("dd b") == [
            *(f"{100 * scores[key]:.1f}" for key in ("accuracy", "macro_f1")),
            f"{scores['ece']:.3f}",
        ]
        baselines = [scores, scores["baselines"]["no_labels"], scores["baselines"]["commonest"]]
        assert shown("#baselines td:nth-child(2)") == [
            f"{100 * b['accuracy']:.1f}" for b in baselines
        ]
        f1s = [f"{100 * row['f1']:.1f}" for row in scores["per_class"].values()]
        assert shown("#classes td:last-child") == f1s
        counts = [str(n) for row in scores["confusion"].values() for n in row.values()]
        assert shown("#confusion td") == counts
        assert page.locator("#reliability circle").first.is_visible()
        assert planted in shown(".review")
        [header] = shown("header")
        assert "from R&D.csv: 21" in header
        assert "the domain lacks: 10" in header
        assert "This page holds review text" in header
        assert page.locator("script, img, link, [src], [href]").count() == 0
        assert urls == [url]


def test_the_chart_has_a_point_for_each_tenth_with_rows(tmp_path):
    write_report(tmp_path / "out.html", evaluation(), source="-", domain=MARKUP)
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert page.count("<circle") == 2
    assert "Rows: 4. Confidence: 75.0. Accuracy: 75.0." in page
    assert '<circle cx="269.0" cy="62.0"' in page
    assert "holds no review text" in page
    assert "<script" not in page


def test_many_classes_get_a_list_of_confusions_and_no_matrix(tmp_path):
    names = LabelSet(tuple("abcdefghijkl"))
    scores = Scores.of(names, np.eye(12)[[1, *range(1, 12)]], np.arange(12))
    found = Evaluation(names, scores, 0, 0, {"default": 12}, [], [Mistake(2, "x", "a", "b", 1.0)])
    write_report(tmp_path / "out.html", found, source="-")
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert '<th scope="row">a</th><td class="words">b</td><td>1</td>' in page
    assert "Confusion matrix" not in page


def test_long_names_terms_skipped_rows_and_stages_show_at_any_width(tmp_path):
    names = tuple(f"{i}_{'long_name_' * 4}{MARKUP}" for i in range(10))
    label_set = LabelSet(names, unhappy=names[-1:], happy=names[:1])
    scores = Scores.of(label_set, np.eye(10)[[1, *range(1, 10)]], np.arange(10))
    mistake = Mistake(2, "x", names[0], names[1], 1.0, f"lid {MARKUP}")
    stages, skipped = {"default": 7, "accurate": 3}, {"a blank label": 4}
    found = Evaluation(names, scores, 0, 0, stages, [], [mistake], skipped=skipped)
    write_report(tmp_path / "out.html", found, source="-")
    with chromium_page() as (page, _):
        page.goto((tmp_path / "out.html").as_uri())
        header = page.locator("header").inner_text()
        assert "skipped for a blank label: 4" in header
        assert "default 7; accurate 3" in header
        assert page.locator(".term").text_content() == mistake.term
        rows = page.locator("#classes tbody th")
        assert rows.all_text_contents() == list(label_set.order)
        assert rows.first.get_attribute("class") == "negative"
        spilling = "each => each.filter(one => one.scrollWidth > one.clientWidth + 1).length"
        for width in (1200, 360):
            page.set_viewport_size({"width": width, "height": 700})
            assert page.locator("html, section, th, td").evaluate_all(spilling) == 0


def test_the_themes_page_has_each_theme_and_a_dash_where_there_is_no_score(tmp_path):
    themes = (ThemeScore(MARKUP, 0, 0, 2), ThemeScore("Delays", 3, 1, 3, examples=60))
    scores = ThemeScores(themes, 20, 1, ("Legroom",))
    write_theme_report(tmp_path / "out.html", scores, source="june.csv", domain="air")
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    cells = ["6", "75.0", "50.0", "60.0", "2", "–", "0.0", "0.0"]
    assert re.findall("<td>(.*)</td>", page) == cells
    assert re.findall("<dd><b>(.*)</b>", page) == ["50.0", "30.0"]
    assert page.count("needs more examples") == page.count("Legroom") == 1
    assert "<script" not in page


def test_only_the_first_mistakes_and_their_beginnings_are_quoted(tmp_path):
    texts = [f"review-{i}. {'x' * MAX_CHARACTERS} ending" for i in range(MAX_MISTAKES + 1)]
    write_report(tmp_path / "out.html", evaluation(texts), source="-")
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert page.count("review-") == page.count("x…") == MAX_MISTAKES
    assert f"review-{MAX_MISTAKES}." not in page
    assert "ending" not in page


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("in.html", "is the input"),
        ("link.html", "is the input"),
        ("out.csv", "end its name with .html"),
        ("missing/out.html", "a folder that exists"),
    ],
)
def test_a_bad_destination_is_refused_before_any_work(run, name, message):
    before = Path(write_csv("in.html", *reviews("hotel", 4))).read_bytes()
    os.link("in.html", "link.html")
    result = run("evaluate", "in.html", "--store", "missing", "--report", name, code=2)
    assert message in result.stderr
    assert Path("in.html").read_bytes() == before


def test_redirected_input_is_not_replaced(tmp_path, monkeypatch):
    with write_csv(tmp_path / "in.html", ["good"]).open() as file:
        monkeypatch.setattr(sys, "stdin", file)
        with pytest.raises(InputError, match="is the input"):
            check_destination(tmp_path / "in.html", "-")


def test_a_full_disk_leaves_the_old_report_and_nothing_else(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_report(tmp_path / "out.html", evaluation(), source="-")
    old = (tmp_path / "out.html").read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        write_report(tmp_path / "out.html", evaluation(["good"]), source="-")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [old]
