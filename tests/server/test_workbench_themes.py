"""The workbench's themes view over HTTP, with the real encoder."""

import io
import zipfile
from pathlib import Path

import pytest
from support import files, write_csv
from workbench_support import subjects, workbenches

from l2pg import Store
from l2pg.labelling.themes import standing
from l2pg.tables import read_coded

ABOUT = subjects()
ANSWERS = Path("shop-themes.csv")


@pytest.fixture
def shop(tmp_path):
    return Store(tmp_path / "store")


@pytest.fixture
def sit(shop, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_csv("in.csv", list(ABOUT)[::2])
    with workbenches() as start:
        yield lambda file="in.csv", domain="shop": start(shop, file, domain)


def answer(user, theme, subject, count):
    """Answer so many questions truly, and give them."""
    asked = []
    for _ in range(count):
        asked.append(question := user.themes(theme=theme)["open"]["question"])
        word = "yes" if ABOUT["".join(question["parts"])] == subject else "no"
        user.mark("answer", theme, question, answer=word)
    return asked


def reported(user):
    themes = user.get("report.json").raise_for_status().json()["themes"]
    return {theme["name"]: theme["rows"] for theme in themes}


def unsaved(user):
    user.themes()
    return user.state("status")["unsaved"]["themes"]


def test_answers_teach_the_rule_survive_a_restart_and_reach_the_store_only_on_save(sit, shop):
    shop.edit_themes("shop", names="battery,shipping")
    user, before = sit(), files(shop.path)
    assert user.counts().keys() == {"battery", "shipping"} and not ANSWERS.exists()
    asked = answer(user, "shipping", "delivery", 12)
    figures = user.themes(theme="shipping")["open"]["figures"]
    assert abs(figures["count"] - 30) <= 3 and figures["answers"] == 12
    assert figures["precision"]["checked"] == sum(each["random"] for each in asked) >= 3
    assert figures["precision"]["low"] < figures["precision"]["share"] > 0.7
    assert not user.themes(theme="battery")["open"]["question"]["random"]
    assert user.themes(theme="battery", checking=1)["open"]["question"]["random"]
    assert read_coded(ANSWERS, columns=["theme"]).names == ("shipping",)
    assert ANSWERS.stat().st_mode & 0o777 == 0o600

    user = sit()
    assert user.themes(theme="shipping")["open"]["figures"] == figures
    assert files(shop.path) == before and unsaved(user)
    named = shop.themes("shop").fingerprint("shipping")
    assert "keeps 2 themes" in user.save() and not unsaved(user)
    found = shop.predict(list(ABOUT)[::2], "shop")
    assert sum("shipping" in each.aspects for each in found) in range(27, 34)
    shop.undo("shop")
    assert shop.themes("shop").fingerprint("shipping") == named
    assert unsaved(user) and user.counts()["shipping"] == figures["count"]


def test_an_answer_never_waits_for_the_rule(sit, shop, monkeypatch):
    shop.edit_themes("shop", names="battery")
    user = sit()
    opened = user.themes()["open"]
    monkeypatch.setattr(standing, "teach", lambda *_, **__: Path("none").read_text())
    keys = set()
    for _ in range(3):
        keys.add(opened["question"]["key"])
        opened = user.mark("answer", "battery", asked := opened["question"], answer="no")
    assert len(keys) == 3 and user.until(lambda state: state["fault"], "themes")["themes"]
    again = {"theme": "battery", "key": asked["key"], "clause": 0, "answer": "yes"}
    assert user.post("themes/answer", json=again).status_code == 409
    assert user.post("themes/judge", json=again | {"clause": 9}).status_code == 409
    assert user.post("themes/judge", json=again | {"answer": "maybe"}).status_code == 422


def test_themes_are_added_merged_split_and_dropped_and_each_edit_undone(sit, shop):
    shop.edit_themes("shop", names="battery")
    user = sit()
    start, groups = user.counts(), user.themes(uncoded=1)["open"]["groups"]
    [post] = [g for g in groups if ABOUT[g["clauses"][0]["text"]] == "delivery"][:1]
    left, struck = user.themes()["uncoded"], post["clauses"][0]
    user.change("group", group=post["name"], to="Post", seen=6, wrong=[f"{struck['key']}:0"])
    assert struck["row"] not in reported(user)["Post"] != []
    assert user.themes()["uncoded"] < left

    typed = user.themes(typed="Price: cost, value")["open"]
    assert {ABOUT[each["text"]] for each in typed["clauses"][:20]} == {"price"}
    assert "already" in user.themes(typed="post")["open"]["about"]
    user.change("add", typed="Price: cost, value", wrong=[])
    assert user.counts()["Price"] == typed["figures"]["count"]
    apart = reported(user)
    user.change("merge", theme="Price", to="battery")
    assert user.counts()["battery"] == len({*apart["battery"], *apart["Price"]})
    user.change("split", theme="battery")
    assert reported(user) == apart
    user.change("drop", theme="Post")
    assert "Post" not in user.counts() and "Post" not in ANSWERS.read_text("utf-8").split(",")
    assert user.post("themes/rename", json={"theme": "Price", "to": "battery"}).status_code == 422
    for _ in range(5):
        user.change("undo")
    assert user.counts() == start


def test_the_report_keeps_judgements_and_quotations_and_outlives_a_save(sit, shop):
    user = sit()
    name = user.themes()["open"]["name"]
    wrong, barred, *_ = user.themes(theme=name, clauses="negative")["open"]["clauses"]
    assert wrong["row"] in reported(user)[name]
    found = user.themes(search=barred["text"].upper())["open"]["clauses"]
    assert barred in found and wrong not in found
    user.mark("judge", name, wrong, answer="no")
    user.mark("quote", name, barred, mark="bar")
    rows = reported(user)[name]
    assert wrong["row"] not in rows and len(rows) == user.counts()[name]
    assert barred["text"] not in user.get("report.html").text
    assert zipfile.is_zipfile(io.BytesIO(user.get("report.xlsx").content))

    user.label(6, lambda text: "positive" if "great" in text or "excel" in text else "negative")
    assert "rests on 6 labels" in user.save()
    assert user.get("report").headers["content-type"].startswith("text/html")
    assert name in shop.themes("shop").names
    undone = shop.undo("shop")
    assert not (undone.labels or undone.themes)


def test_found_themes_are_saved_only_if_wanted(sit, shop):
    user = sit()
    names = user.counts().keys()
    assert "already" in user.save() and not shop.exists
    user.save(found=True)
    assert set(shop.themes("shop").names) == names


def test_saved_work_gives_way_to_the_store_and_unsaved_work_does_not(sit, shop):
    shop.edit_themes("shop", names="battery,shipping")
    user = sit()
    answer(user, "shipping", "delivery", 2)
    user.save()
    taught = shop.themes("shop").fingerprint("shipping")

    user = sit(write_csv("july.csv", list(ABOUT)[1::2]))
    assert not unsaved(user)
    answer(user, "battery", "battery", 1)
    user.save()
    assert shop.themes("shop").fingerprint("shipping") == taught

    shop.edit_themes("shop", rename={"battery": "power"})
    assert user.counts().keys() == {"power", "shipping"}
    answer(user, "power", "battery", 1)
    shop.edit_themes("shop", drop=["power"])
    assert "changed elsewhere" in user.themes()["notice"] and "power" in user.counts()


def test_a_departed_lender_does_not_return_through_the_file(sit, shop):
    codes = [["shipping"] * (subject == "delivery") for subject in ABOUT.values()]
    shop.learn_themes(list(ABOUT), codes, "lender")
    shop.edit_themes("shop", names="battery")
    user = sit()
    user.themes()
    assert "other domains" in user.change("add", typed="shipping", wrong=[])["about"]
    shop.forget("lender")
    user.save()
    kept = shop.themes("shop")
    assert not kept.borrowed_from
    assert kept.fingerprint("shipping") == kept.alone().fingerprint("shipping")
    assert "other domains" not in user.themes(theme="shipping")["open"]["about"]
