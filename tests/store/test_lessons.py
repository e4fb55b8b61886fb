"""Lessons have identities, a confirmed change is the one described, and no slip is for good."""

import shutil

import pytest
import typer
from support import TOPICS, files, opposed, reviews, stars, topics, write_csv

from l2pg import Store
from l2pg.data.lessons import lesson_id
from l2pg.errors import InputError
from l2pg.learning.history import DEPTH
from l2pg.learning.kinds import sentiment

PROBES = reviews("book", 6, seed=9)[0]


def test_a_lesson_is_known_in_any_order_through_rename_and_undo(store):
    first, second = reviews("film", 12), reviews("film", 6, seed=1)
    store.learn("films", *(column[::-1] for column in first))
    store.learn("films", *second, add=True)
    store.rename("films", "cinema")
    assert store.domain("cinema").lessons == (lesson_id(*first), lesson_id(*second))
    assert store.undo("cinema").lessons == (lesson_id(*first),)


@pytest.mark.parametrize("earlier", [False, True])
def test_a_superseded_lesson_leaves_no_trace_however_often(store, tmp_path, earlier):
    if earlier:
        store.learn("films", *reviews("film", 12))
    twin, options = Store(shutil.copytree(store.path, tmp_path / "twin")), {"add": earlier}
    saved = store.learn("films", *reviews("film", 4, seed=1), undoable=True, **options).domain
    for seed in range(2, DEPTH + 4):
        before, rows = store.predict(PROBES, "films"), reviews("film", 6, seed=seed)
        saved = store.learn("films", *rows, supersedes=saved.supersedable, **options).domain
    direct = twin.learn("films", *rows, **options).domain
    assert (saved.labels, saved.lessons) == (direct.labels, direct.lessons)
    assert store.predict(PROBES, "films") == twin.predict(PROBES, "films")
    with pytest.raises(InputError, match="changed since that lesson"):
        store.learn("films", *rows, supersedes="0" * 12, **options)
    store.undo("films")
    assert store.predict(PROBES, "films") == before


def test_even_a_first_lesson_can_be_undone_and_learned_again_as_another_kind(store):
    store.learn("films", *reviews("film", 12), undoable=True)
    assert store.undo("films").labels == {}
    assert store.predict(["so good"], "films")[0].label == "positive"  # By what it borrows.
    assert "films" not in store.learn("books", *reviews("book", 6)).domain.borrowed_from
    assert store.learn("films", *stars(10), own_labels=True).domain.kind == "labels"


@pytest.mark.parametrize(
    "command",
    [
        "undo hotels",
        "forget hotels",
        "refresh kettles",
        "learn in.csv --domain hotels --replace",
        "upgrade --encoder default",
    ],
)
def test_a_confirmed_command_refuses_a_store_that_changed_meanwhile(
    here, run, monkeypatch, command
):
    write_csv("in.csv", *reviews("hotel", 6))
    here.learn("hotels", *reviews("hotel", 4, seed=1), add=True)
    states = []

    def another_writer_comes_first(*_, **__):
        here.learn("hotels", *reviews("hotel", 4, seed=2), add=True)
        states.append(files(here.path))
        return True

    monkeypatch.setattr(typer, "confirm", another_writer_comes_first)
    assert "changed meanwhile" in run(*command.split(), code=2).stderr
    assert [files(here.path)] == states


def test_a_bare_replacement_keeps_five_stars_and_aspects(here, run):
    command = ["learn", write_csv("in.csv", *stars(15)), "--domain", "shop", "--yes"]
    run(*command, "--own-labels")
    run(*command, "--replace")
    assert list(here.domain("shop").labels) == list("12345")
    run(*command, "--replace", "--no-own-labels")
    assert here.domain("shop").kind == "sentiment"

    texts, labels, terms = opposed(10)
    here.learn("parts", texts, labels, terms=terms, trust_labels=True)
    command = ["learn", write_csv("in.csv", texts, labels), "--domain", "parts", "--replace", "-y"]
    assert "--aspect-column" in run(*command, code=2).stderr


def test_forgetting_does_not_depend_on_the_departed_domains_classes(store, tmp_path):
    stores = [store, Store(shutil.copytree(store.path, tmp_path / "twin"))]
    for each, names in zip(stores, (TOPICS[:3], TOPICS[2:]), strict=True):
        each.learn("leaver", *topics(names, 12), own_labels=True)
        each.learn("desk", *topics(TOPICS[:3], 30, 1), own_labels=True)
        each.forget("leaver")
    assert files(stores[0].path) == files(stores[1].path)


def test_a_refresh_in_which_every_lender_is_held_back_moves_nothing(store, monkeypatch):
    store.learn("tiny", *reviews("book", 2), trust_labels=True)
    before = store.predict(PROBES, "hotels")
    monkeypatch.setattr(sentiment, "masked", lambda lenders, *_: [] if lenders[1:] else lenders)
    assert store.refresh("hotels") == ["tiny"]
    assert store.predict(PROBES, "hotels") == before


def test_where_borrowing_clearly_hurts_the_classifier_that_did_not_borrow_is_kept(here, run):
    texts, labels = reviews("film", 50)
    command = ["learn", write_csv("in.csv", texts, labels[::-1]), "--domain", "films"]
    assert "did not borrow was kept" in run(*command, "--trust-labels").stdout
    scores, (texts, labels) = here.domain("films").scores, reviews("film", 20, seed=1)
    assert scores["rejected"]["accuracy"] < 0.5 < scores["transfer"]["accuracy"]
    assert here.evaluate(texts, labels[::-1], "films").accuracy > 0.9
