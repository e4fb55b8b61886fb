"""Themes in a store: learning, lending, the promises, and the commands."""

import csv
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from stages import RUSSIAN, mixed_reviews
from support import files, write_csv
from theme_support import AIRLINE, airline

from l2pg import Store
from l2pg.data import corpus
from l2pg.errors import InputError
from l2pg.models.aspects import Aspect
from l2pg.themes import loans, read_clauses, read_frame

#: Names that say nothing, so that only rows or a loan can give them meaning.
CODES = {subject: f"code {letter}" for subject, letter in zip(AIRLINE, "abcde", strict=True)}
FRAME = list(CODES.values())


@pytest.fixture(autouse=True)
def _few_public_texts(monkeypatch):
    monkeypatch.setattr(loans, "starter_sample", lambda: corpus.demo_domains()["airlines"])


def coded(count, seed, names=CODES):
    texts, codes = airline(count, seed)
    return texts, [[names[each] for each in own if each in names] for own in codes]


def score(store, domain, names=CODES):
    return store.evaluate_themes(*coded(60, 99, names), domain).micro_f1


def rules(store, domain):
    themes = store.themes(domain)
    return {name: themes.fingerprint(name) for name in themes.names}


def test_coded_rows_are_learned_scored_and_added_to(clients):
    scores = clients.learn_themes(*coded(40, 0), "air")
    assert scores.rows == 40 and 0.6 < scores.micro_f1 < 1
    wanting = {each.name: each.needs_examples for each in scores.themes}
    assert wanting["code d"] and not wanting["code a"]
    first = score(clients, "air")
    with pytest.raises(InputError, match=r"add=True.*replace=True"):
        clients.learn_themes(*coded(40, 1), "air")
    untouched = rules(clients, "air")["code e"]
    clients.learn_themes(*coded(60, 1, dict(list(CODES.items())[:4])), "air", add=True)
    assert score(clients, "air") > first
    assert rules(clients, "air")["code e"] == untouched
    clients.undo("air")
    assert score(clients, "air") == first


def test_codes_under_former_names_still_count_and_a_dropped_theme_stays_dropped(clients):
    clients.learn_themes(*coded(40, 0), "air")
    edits = {
        "rename": {"code a": "late"},
        "merge": {"kit": ["code b", "code d"]},
        "drop": ["code e"],
    }
    before = clients.edit_themes("air", **edits)
    assert clients.learn_themes(*coded(30, 1), "air", add=True).skipped == ("code e",)
    after = clients.themes("air")
    assert after.names == before.names == ("late", "kit", "code c")
    assert [rule.rows for rule in after.rules] == [70, 70, 70, 70, 40]
    assert score(clients, "air") > 0.8


def test_themes_are_lent_by_name_and_never_by_a_private_domain(clients):
    clients.learn_themes(*coded(100, 0), "secret", private=True)
    clients.edit_themes("early", names=FRAME)
    unaided = score(clients, "early")
    assert clients.themes("early").borrowed_from == ()
    clients.learn_themes(*coded(100, 0), "lender")
    assert score(clients, "early") == unaided < 0.3
    clients.edit_themes("late", names=[name.upper() for name in FRAME] + ["tea"])
    assert [rule.lent for rule in clients.themes("late").rules] == [True] * 5 + [False]
    assert "lender" in clients.refresh("early")
    assert min(score(clients, "early"), score(clients, "late")) > unaided + 0.3
    clients.undo("early")
    assert score(clients, "early") == unaided


def test_a_lone_lender_lends_only_a_few_public_directions(clients, predictor):
    texts, codes = coded(30, 0)
    clients.learn_themes(texts, codes, "lender")
    clients.edit_themes("borrower", names=FRAME)
    lender, borrower = clients.themes("lender"), clients.themes("borrower")
    change = (lender.contribution["own"] - lender.contribution["start"])[0, :-2]
    loan = borrower.weights["loans"][0, :-2]
    assert 0 < np.linalg.norm(loan) < 0.7 * np.linalg.norm(change)
    assert loan @ change == pytest.approx(loan @ loan, rel=1e-3)  # A projection of it.


def test_own_rows_win_where_a_name_means_something_else(clients, tmp_path):
    shifted = dict(zip(AIRLINE, FRAME[1:] + FRAME[:1], strict=True))
    alone = Store(tmp_path / "alone")
    alone.learn_themes(*coded(50, 5, shifted), "other")
    for seed in (0, 1):
        clients.learn_themes(*coded(100, seed), f"lender {seed}")
    clients.learn_themes(*coded(50, 5, shifted), "other")
    least = score(alone, "other", shifted) - 0.05
    assert score(clients, "other", shifted) > least
    clients.forget("lender 0")  # Now its rules are rebuilt without its rows.
    assert score(clients, "other", shifted) > least


def test_a_forgotten_lender_leaves_no_trace_even_of_its_names(tmp_path):
    stores = [Store(tmp_path / name) for name in ("one", "other")]
    for twin, store in enumerate(stores):
        names = {subject: f"kind {subject}" for subject in AIRLINE} if twin else CODES
        store.learn_themes(*coded(30, 10 + twin, names), "leaver")
        store.edit_themes("named", names=FRAME)
        store.learn_themes(*coded(25, 1), "coded")
        store.edit_themes("coded", merge={"kit": ["code b", "code d"]})
        store.learn_themes(*coded(30, 2), "stayer")
        steps = [
            lambda s=store: s.find_themes(airline(60, 3)[0], "named"),
            lambda s=store: s.learn_themes(*coded(20, 4, {"bags": "kit"}), "coded", add=True),
            lambda s=store, n=names: s.learn_themes(*coded(20, 5, n), "leaver", add=True),
            lambda s=store: s.refresh("named"),
            lambda s=store: (s.refresh("named"), s.undo("named")),
        ]
        for step in steps:
            step()
    assert rules(stores[0], "named") != rules(stores[1], "named")
    for store in stores:
        assert store.forget("leaver") == ["coded", "named", "stayer"]
    assert files(stores[0].path) == files(stores[1].path)
    assert b"leaver" not in files(stores[0].path)["store.json"]


def test_a_store_and_its_export_hold_no_clause_and_no_vector_of_one(clients, predictor, tmp_path):
    texts, codes = coded(60, 0)
    texts += [f"The quillfeather {verb}." for verb in ("broke", "leaks", "is bent", "fell off")]
    clients.learn_themes(texts[:60], codes, "lender")
    clients.edit_themes("air", names=FRAME[:2])
    kept = clients.find_themes(texts, "air")
    assert len(kept.names) > 2
    table = read_clauses(predictor, texts)
    for themes in (kept, clients.themes("lender")):
        own = themes.contribution
        rows = np.vstack([own["own"], own["own"] - own["start"]])[:, :-2]
        assert (table.topics @ rows.T < 0.95 * np.linalg.norm(rows, axis=1) + 1e-6).all()

    clients.export("air", tmp_path / "export")
    export = Store(tmp_path / "export")
    assert export.predict(texts) == clients.predict(texts, "air")
    assert pickle.loads(pickle.dumps(export.predictor())).predict(texts) == export.predict(texts)
    assert set(export.themes().weights) == {"centre", "rules"} and not export.themes().contribution
    assert b"lender" not in b"".join(files(export.path).values())
    stored = b"".join(files(clients.path).values()).lower()
    assert b"quillfeather" not in stored and b"denver" not in stored


def test_a_multilingual_store_has_themes_in_every_language(staged):
    texts = mixed_reviews("hotel", 24)[0]
    staged.edit_themes("hotels", names="hotel")
    named = zip(texts, staged.predict(texts, "hotels"), strict=True)
    assert {RUSSIAN in text for text, each in named if each.aspects} == {True, False}
    codes = [["abroad"] * (RUSSIAN in text) for text in texts]
    staged.edit_themes("films", names="abroad")
    scores = staged.learn_themes(texts, codes, "films")
    assert not staged.themes("films").space.english_only
    assert (scores.rows, scores.unread) == (24, 0)
    mentioned = [list(each.aspects) for each in staged.predict(texts, "films")]
    assert mentioned == codes


def test_the_commands_from_a_file_to_predictions(run):
    write_csv("june.csv", airline(120)[0])

    def themes(*words):
        listing = json.loads(run("themes", "--domain", "air", "--json", *words).stdout)["themes"]
        return {each["name"]: each for each in listing}

    found = themes("june.csv")
    report = json.loads(run("report", "june.csv", "--domain", "air", "--json").stdout)
    unkept = json.loads(run("report", "june.csv", "--json").stdout)
    predicted = list(
        csv.DictReader(run("predict", "june.csv", "--domain", "air").stdout.splitlines())
    )
    for name, theme in found.items():
        assert theme["reviews"] == sum(bool(row[name]) for row in predicted) > 0
        for each in (report, unkept):
            [shown] = [one for one in each["themes"] if one["name"] == name]
            assert sum(shown["counts"].values()) == theme["reviews"]

    edits = ["--rename", "delays=Late, again", "--merge", "Seat,Crew=Cabin", "--drop", "Refund"]
    edited = themes(*edits, "--names", "wifi:internet")
    assert {"Late, again", "Cabin", "wifi"} <= edited.keys()
    assert edited.keys().isdisjoint({"Delays", "Seat", "Crew", "Refund"})
    assert "Refund" not in themes("june.csv")
    assert "Late, again" not in themes("--drop", "Late, again")
    assert (
        "no theme 'tea'"
        in run("themes", "--domain", "air", "--names", "x", "--drop", "tea", code=2).stderr
    )
    assert "x" not in themes()
    assert (
        "not both" in run("themes", "june.csv", "--domain", "air", "--drop", "wifi", code=2).stderr
    )


def test_the_commands_that_learn_and_score(run):
    source = Path(__file__).parents[1] / "tables" / "cases" / "several_themes.csv"
    flags = [source, "--domain", "gym", "--themes", "themes"]
    assert "48 held-out rows" in run("learn", *flags).stdout
    scores = json.loads(run("evaluate", *flags, "--json").stdout)
    assert (scores["micro_f1"], scores["macro_f1"], len(scores["themes"])) == (1, 1, 4)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("frame.txt", "\ufeffFood, hot\n\nprice: cost|value\n"),
        ("frame.csv", 'id,Theme,notes,hints\n1,"Food, hot",ask Jo,\n2,price,,cost;value\n'),
        ("frame.csv", '"Food, hot",,\nprice,cost,value\n'),
        ("frame.json", '["Food, hot", "price:cost|value"]'),
        ("frame.json", '{"Food, hot": [], "price": ["cost", "value"]}'),
        ("frame.json", '[{"name": "Food, hot"}, {"name": "price", "hints": ["cost", "value"]}]'),
    ],
)
def test_a_frame_from_a_file(tmp_path, name, content):
    (tmp_path / name).write_text(content, "utf-8")
    expected = (Aspect("Food, hot"), Aspect("price", ("cost", "value")))
    assert read_frame(str(tmp_path / name)) == expected


def test_a_missing_frame_is_not_taken_for_a_name():
    with pytest.raises(InputError, match=r"Cannot open frame\.csv"):
        read_frame("frame.csv")
