"""The picker, the sheet, and the running score."""

import csv
from pathlib import Path

import numpy as np
import pytest
from support import results, reviews, stars, write_csv

from l2pg import Store
from l2pg.labelling.labels.active import ActiveLearner, Label
from l2pg.labelling.labels.curve import Step, assess, milestones
from l2pg.labelling.labels.draft import Draft
from l2pg.learning.kinds import OwnLabels, Sentiment
from l2pg.learning.merge import Merge
from l2pg.models.picking import draw, pick
from l2pg.tables import read_labelled

GROUPS = np.array([[group, 0.001 * i] for group in range(3) for i in range(20)])
NOTHING = np.empty((0, 2))


def test_picks_are_varied_and_keep_away_from_labels():
    assert sorted(np.array(pick(GROUPS, None, NOTHING, 3)) // 20) == [0, 1, 2]
    assert pick(GROUPS, None, GROUPS[[0, 20]], 1)[0] // 20 == 2
    assert sorted(pick(np.zeros((4, 2)), None, NOTHING, 9)) == [0, 1, 2, 3]


def test_doubt_and_rarity_draw_the_picks():
    apart, labelled = np.eye(20), np.zeros((1, 20))
    chances = np.tile([0.1, 0.9], (20, 1))
    chances[[3, 7]] = [0.4, 0.6], [0.8, 0.2]
    assert pick(apart, chances, labelled, 2) == [7, 3]
    chances[7] = 0.2, 0.8
    assert pick(apart, chances, labelled, 2) == [3, 7]


def test_a_later_draw_carries_on_whatever_the_order():
    texts = [f"review {number}" for number in range(300)]
    first = draw(texts, [], 60)
    assert (len(first.random), len(first.pickable)) == (20, 40)
    later = draw(texts[::-1], [text.upper() for text in first.random[:5] + first.pickable[:9]])
    assert later.random[:15] == first.random[5:]
    assert later.pickable[:31] == first.pickable[9:]


def test_suggest_picks_doubtful_texts_and_no_blank_or_repeat(store):
    texts = reviews("hotel", 600, seed=7)[0]
    picked = store.suggest(texts, "hotels", n=12)
    assert picked == sorted(set(picked)) == store.suggest(texts, "hotels", n=12)
    confidences = np.array([each.confidence for each in store.predict(texts, "hotels")])
    chosen, random = confidences[picked], np.array(picked.random)
    assert random.sum() == 4
    assert chosen[~random].mean() < min(np.quantile(confidences, 0.25), chosen[random].mean())
    assert store.suggest(["good", "", "good", "poor", "No comment"], "hotels", n=3) == [0, 3]


@pytest.mark.parametrize("options", [[], ["--own-labels"]])
def test_rounds_of_sheets_never_repeat_a_labelled_text(run, here, options):
    texts = [f"{text} {number}" for number, text in enumerate(reviews("film", 30)[0])]
    write_csv("in.csv", texts * 2, ["positive"] * 6 + [""] * 54)
    run("suggest", "in.csv", "-n", 12, "-o", "first.xlsx", *options)
    write_csv("mine.csv", texts[6:7])
    later = run("suggest", "in.csv", "--exclude", "first.xlsx", "--exclude", "mine.csv", "--json")
    first = run("suggest", "in.csv", "-n", 12, "--json", *options).stdout
    assert results(first, "picked").count("random") == 4
    assert {*results(later.stdout, "text")} == {*texts[7:]} - {*results(first, "text")}
    assert "have a label already" in later.stderr


def test_ratings_count_as_labels_only_when_named(run, here):
    Path("in.csv").write_text("text,rating,stars\nso good,5,5\nso poor,1,1\n")
    assert len(results(run("suggest", "in.csv", "--json").stdout, "text")) == 2
    assert "No row is left" in run("suggest", "in.csv", "--label", "rating").stderr


def test_learn_finds_the_random_rows_of_a_sheet(run, here):
    texts, labels = reviews("film", 80)
    run("suggest", write_csv("new.csv", texts), "-n", 12, "-o", "sheet.csv")
    header, *rows = csv.reader(Path("sheet.csv").read_text("utf-8-sig").splitlines())
    assert (header, {row[-1] for row in rows}) == (["text", "picked", "label"], {""})
    with Path("sheet.csv").open("w", newline="") as sheet:
        filled = [[text, how, labels[texts.index(text)]] for text, how, _ in rows]
        csv.writer(sheet).writerows([header, *filled])
    assert read_labelled("sheet.csv").random == [how == "random" for _, how, _ in rows]


def advice(labels, wrong, every=3):
    """`wrong` gives the random rows that the model of so many labels gets wrong."""
    rows = np.arange(labels // every)
    steps = [Step(n, np.eye(2)[np.isin(rows, wrong(n)) * 1]) for n in milestones(labels)]
    return assess(steps, ("a", "b"), rows * 0).advice


def test_the_advice_follows_the_curve():
    assert advice(12, lambda labels: []) == "too early"
    assert advice(30, lambda labels: []) == "go on"
    assert advice(260, lambda labels: range((260 - labels) // 8)) == "paying"
    assert advice(260, lambda labels: range(10 if labels > 30 else 30)) == "enough"
    assert advice(260, lambda labels: range(5)) == "none needed"
    assert advice(260, lambda labels: range(5), every=1) == "go on"


def test_a_draft_of_ratings_answers_as_the_saved_domain_would(tmp_path):
    texts, rated = stars(20)
    store, classes = Store(tmp_path / "store"), list(map(str, rated))
    store.learn("films", texts[:10], classes[:10], own_labels=True)
    draft = Draft(Merge(), store.snapshot(), "films", OwnLabels())
    found = draft.chances(draft.start, draft.read(texts))
    saved = [list(each.probabilities.values()) for each in store.predict(texts, "films")]
    assert found == pytest.approx(np.array(saved), abs=1e-3)


def test_the_random_rows_have_no_say_in_the_model_or_its_picks(store):
    texts, classes = reviews("film", 120)
    rows = list(dict(zip(texts, classes, strict=True)).items())
    picked = [Label(*row, random=False) for row in rows[:6]]

    def picks(random):
        learner = ActiveLearner(Draft(Merge(), store.snapshot(), "films", Sentiment()), texts[40:])
        labels = picked + [Label(*row, random=True) for row in random]
        while job := learner.next_job(labels, texts[:40]):
            job.do()
        return learner.picks

    assert picks(rows[6:12]) == picks(rows[12:18]) != []
