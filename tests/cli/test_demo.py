"""`l2pg demo`, on the real encoder, and with two of its ten domains."""

import json
from pathlib import Path

import pytest

from l2pg import Store
from l2pg.data.corpus import FIRST_SHOP, SECOND_SHOP, demo_domains, shop_files
from l2pg.learning import demo
from l2pg.tables import read_coded


@pytest.fixture(scope="module")
def _done():
    two = {name: demo_domains()[name] for name in ("films", "hotels")}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(demo, "demo_domains", lambda: two)
        return demo.run_demo()


@pytest.fixture
def done(_done, monkeypatch):
    monkeypatch.setattr(demo, "run_demo", lambda: _done)
    return _done


def test_it_gives_each_score_and_writes_only_a_report(done, run, tmp_path):
    printed = json.loads(run("demo", "--json").stdout)
    assert printed["labels"] == 20
    assert printed["mean_after_first"] == printed["domains"]["hotels"]
    assert set(printed["domains"]["films"]) == {"no_labels", "alone", "transfer"}
    assert printed["domains"]["hotels"]["transfer"] > 0.8
    assert printed["themes"]["after_first"] > printed["themes"]["names_alone"] + 0.1
    [report] = tmp_path.iterdir()
    assert "model-written" in report.read_text(encoding="utf-8")


def test_the_gain_in_themes_is_what_a_store_gives(done, tmp_path):
    store, scores = Store(tmp_path / "store"), []
    store.edit_themes("before", names=SECOND_SHOP.with_name("themes.txt"))
    store.learn_themes(read_coded(FIRST_SHOP), domain="first")
    store.edit_themes("after", names=SECOND_SHOP.with_name("themes.txt"))
    for name in ("before", "after"):
        scores.append(store.evaluate_themes(read_coded(SECOND_SHOP), domain=name).micro_f1)
    assert scores == [done.themes.names_alone, done.themes.after_first]


def test_a_lone_lender_of_sentiment_is_held_back(done):
    texts, labels = (each[demo.LABELS :] for each in demo_domains()["hotels"])
    starter = Store.starter().evaluate(texts, labels)
    assert done.accuracies["hotels"]["no_labels"] == pytest.approx(starter.accuracy)


def test_it_keeps_a_file_of_the_users(done, run):
    (report := Path("l2pg-sample-report.html")).write_text("My notes")
    shown = run("demo")
    assert "model-written" in shown.stdout and f"{done.themes.after_first:.0%}" in shown.stdout
    assert "sample report is left out" in shown.stderr
    run("demo", "-o", report, code=2)
    assert report.read_text() == "My notes"


def test_the_examples_go_only_to_a_new_folder(run, tmp_path):
    written = json.loads(run("demo", "--examples", "shops", "--json").stdout)["files"]
    assert [Path(each).read_bytes() for each in written] == [f.read_bytes() for f in shop_files()]

    Path("shops/june.csv").write_text("My reviews")
    assert "exists already" in run("demo", "--examples", "shops", code=2).stderr
    run("demo", "--examples", "missing/shops", code=2)
    run("demo", "--examples", "other", "-o", "report.html", code=2)
    assert Path("shops/june.csv").read_text() == "My reviews"
    assert [each.name for each in tmp_path.iterdir()] == ["shops"]
