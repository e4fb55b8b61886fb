"""Undo, refresh and rename, and the scores of rows that a picker chose."""

import json

import numpy as np
import pandas as pd
import pytest
from stages import answers, noisy, unlabelled
from support import files, reviews, write_csv

from l2pg.encoders import resolve
from l2pg.errors import InputError
from l2pg.learning import changes
from l2pg.learning.assessment.baselines import better_alone
from l2pg.learning.history import DEPTH
from l2pg.learning.lesson import encode_lesson
from l2pg.learning.settings import Settings


def test_undo_restores_each_earlier_state_bit_for_bit(english, run):
    english.learn("films", *reviews("film", 12))
    states = []
    for change in (
        lambda: english.learn("kettles", *reviews("kettle", 6, seed=1), add=True),
        lambda: english.refresh("kettles"),
        lambda: english.distil(unlabelled("kettle"), "kettles"),
        lambda: english.learn("kettles", *reviews("kettle", 8, seed=2), add=True),
    ):
        states.append(files(english.path))
        change()
        assert files(english.path) != states[-1]
    undo = ["undo", "kettles", "--store", english.path]
    assert "Nothing was changed" in run(*undo, input="n", code=2).stderr
    for named in ("8 added labels", "distillation", "refresh", "6 added labels"):
        assert named in run(*undo, "--yes").stderr
        assert files(english.path) == states.pop()
    assert "no change to undo" in run(*undo, "--yes", code=2).stderr


def test_only_so_many_versions_are_kept(store):
    for seed in range(DEPTH + 1):
        store.learn("hotels", *reviews("hotel", 2, seed=seed), add=True)
    assert store.domain("hotels").undoable == DEPTH


@pytest.mark.parametrize("departure", ["forget", "replace"])
def test_a_departure_purges_the_history_that_its_rows_touched(store, departure):
    store.learn("films", *reviews("film", 6))
    for name in ("kettles", "hotels", "films"):
        store.learn(name, *reviews(name, 4, seed=1), add=True)
    if departure == "forget":
        store.forget("hotels")
    else:
        store.learn("hotels", *reviews("hotel", 6, seed=2), replace=True)
    assert {each.name for each in store.domains() if each.undoable} == {"kettles"}


def test_an_upgrade_reaches_the_versions_that_undo_restores(english):
    english.learn("kettles", *reviews("kettle", 4, seed=1), add=True)
    english.upgrade("multilingual")
    assert english.undo("kettles").stages == ("default", "multilingual")


def test_refresh_gains_from_later_domains_and_only_on_request(empty_store, run):
    store, flags = empty_store, ["--store", empty_store.path, "--yes"]
    store.learn("first", ["the film is awful", "my book was great"], ["negative", "positive"])
    assert "nothing to gain" in run("refresh", "first", *flags).stdout
    test = reviews("film", 100, seed=3)
    before = store.evaluate(*test, "first").accuracy
    store.learn("secret", *reviews("book", 6), private=True)
    store.learn("later", *reviews("hotel", 1600), trust_labels=True)
    assert store.evaluate(*test, "first").accuracy == before
    assert json.loads(run("refresh", "first", *flags, "--json").stdout)["borrowed_from"] == [
        "later"
    ]
    assert store.evaluate(*test, "first").accuracy > before + 0.05
    assert store.borrowers("later") == ["first"]
    state = files(store.path)
    assert store.refresh("first") == [] and files(store.path) == state


def test_rename_changes_the_name_everywhere_and_no_answer(here, run):
    here.learn("hotels", *reviews("hotel", 4, seed=1), add=True)
    before = answers(here, "kettles"), answers(here, "hotels")
    run("rename", "kettles", "Zeta")
    assert (answers(here, "Zeta"), answers(here, "hotels")) == before
    assert b"kettles" not in files(here.path)["store.json"]
    assert here.undo("hotels").borrowed_from == ("Zeta",)
    run("rename", "Zeta", "zeta")
    for new in ("Hotels", "zeta", "starter", " "):
        run("rename", "zeta", new, code=2)
    with pytest.raises(InputError, match="no domain"):
        here.rename("kettles", "other")
    assert here.forget("zeta") == ["hotels"]


def test_domains_shows_when_each_was_learned_and_changed(here, run, monkeypatch):
    learned = here.domain("hotels").learned
    monkeypatch.setattr(changes, "today", lambda: changes.date(2040, 2, 3))
    here.learn("hotels", *reviews("hotel", 4, seed=1), add=True)
    assert f"{learned}  2040-02-03" in run("domains").stdout.splitlines()[-1]


def sheet(seed):
    """The picked rows are hard, and the random ones easy."""
    (hard, guessed), (easy, labels) = noisy(20, seed), reviews("film", 10, True, seed)
    picked = ["model"] * 20 + ["random"] * 10
    frame = pd.DataFrame({"text": hard + easy, "label": guessed + labels, "picked": picked})
    frame.to_csv("sheet.csv", index=False)
    return "learn", "sheet.csv", "--domain", "films", "--trust-labels"


def test_scores_rest_on_the_random_rows_and_pool_over_rounds(here, run):
    run(*sheet(0))
    assert "On 20 random rows so far" in run(*sheet(1), "--add").stdout
    scores = here.domain("films").scores
    assert scores["random"] and scores["transfer"]["accuracy"] >= 0.9
    assert [scores[case]["rows"] for case in ("no_labels", "alone", "transfer")] == [20] * 3
    report = here.learn("hard", *noisy(30), random=[False] * 30, trust_labels=True)
    assert "transfer" not in report.scores and "too few random rows" in report.advice


def test_learning_alone_is_the_better_of_the_network_and_a_linear_probe(tiny):
    lesson = encode_lesson("films", *reviews("film", 60), [resolve(tiny)]).lesson
    learned, unseen = map(lesson.take, np.split(np.arange(60), [40]))
    right = np.eye(3)[unseen.labels]
    assert better_alone(right, learned, unseen, Settings()) is right
    probed = better_alone(right[:, ::-1], learned, unseen, Settings())
    assert np.mean(probed.argmax(axis=1) == unseen.labels) > 0.8


def test_learn_shows_the_doubted_texts_and_stores_none(here, run):
    texts, labels = reviews("film", 60)
    texts[7], labels[7] = "the film is perfect superb lovely \x1b[2J", "negative"
    printed = run("learn", write_csv("in.csv", texts, labels), "--domain", "films").stdout
    assert f"Row 9, negative but likelier positive: {texts[7]!r}" in printed
    assert "Next, look again at the doubted labels" in printed
    assert not any(b"superb" in data for data in files(here.path).values())
