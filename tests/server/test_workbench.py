"""The workbench over HTTP, on loopback."""

import os
import threading
from collections import Counter
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import files, reviews, write_csv
from workbench_support import true_label, workbenches

from l2pg import Store
from l2pg.data.cells import review_text
from l2pg.errors import EncoderError, InputError
from l2pg.labelling.domain import StoredDomain
from l2pg.labelling.labels.entry import Entry
from l2pg.labelling.records import RecordFile, key_of
from l2pg.labelling.source import Source
from l2pg.labelling.themes.view import ThemeView
from l2pg.server.workbench import Workbench
from l2pg.store import disk
from l2pg.tables import ReadOptions, read_labelled

LABELS = Path("labels.csv")


@pytest.fixture
def sit(store, tmp_path, monkeypatch):
    """Open a workbench that finds no themes, and close the one before."""
    monkeypatch.setattr(ThemeView, "start", Mock())
    monkeypatch.chdir(tmp_path)
    write_csv("in.csv", reviews("film", 150, neutral=True)[0])
    with workbenches() as start:
        yield lambda domain="films", into=store, file="in.csv", **options: start(
            into, file, domain, output=LABELS, **options
        )


@pytest.fixture
def idle(monkeypatch):
    """The model cannot be had, which also keeps these tests quick."""
    monkeypatch.setattr(StoredDomain, "draft", Mock(side_effect=EncoderError("It is offline.")))


def counts(store, name="films"):
    return next(domain.labels for domain in store.domains() if domain.name == name)


def keys(user):
    return {each["name"]: each["key"] for each in user.state()["classes"]}


def other_label(review):
    return "positive" if true_label(review["text"]) == "negative" else "negative"


def test_it_learns_picks_scores_and_doubts_without_touching_the_store(sit, store):
    before, user = files(store.path), sit()
    user.until(lambda state: state["finished"] and not state["activity"])
    shown = user.label(30)
    assert sum(review["random"] for review in shown) == 10
    assert all(bool(review["guesses"]) != review["random"] for review in shown[1:])
    slip = next(review for review in shown if review["random"])
    user.relabel(slip, other_label(slip))
    state = sit().until(lambda state: len(state["curve"]) == 4)
    assert [doubt["text"] for doubt in state["doubts"]] == [slip["text"]]
    assert [point["labels"] for point in state["curve"]] == [0, 10, 20, 30]
    assert (state["scored"], state["curve"][-1]["accuracy"]) == (10, 0.9)
    assert files(store.path) == before

    rows = read_labelled(LABELS)
    assert rows.texts == [review["text"] for review in shown]
    assert rows.random == [review["random"] for review in shown]
    assert LABELS.stat().st_mode & 0o777 == 0o600


def test_no_key_press_waits_for_the_file_or_the_model(sit, monkeypatch):
    may_read, may_load, read = threading.Event(), threading.Event(), Source.read
    monkeypatch.setattr(Source, "read", lambda *given: may_read.wait(60) and read(*given))
    monkeypatch.setattr(
        StoredDomain, "draft", lambda *_: may_load.wait(60) and Path("none").read_text()
    )
    user = sit()
    early = user.state()
    assert not early["finished"] and not early["review"]["random"]
    assert user.answer(early["review"], "positive").json()["labels"] == 1
    may_read.set()
    assert [review["random"] for review in user.label(4)] == [False, True, True, True]
    may_load.set()
    assert user.until(lambda state: state["fault"])["doubts"] is None
    assert len(user.label(1)) == 1


def test_a_new_domain_is_saved_from_all_its_labels_each_once(presets, sit, idle, tmp_path):
    store = Store(tmp_path / "new")
    user = sit(into=store)
    shown = user.label(6)
    assert not store.path.exists()
    assert "rests on 6 labels" in user.save()
    assert "already" in user.save()
    user = sit(into=store)
    user.answer(user.state(at=shown[0]["key"])["review"], "")
    user.label(3)
    assert user.unsaved() == user.workbench.unsaved == 4
    user.save()
    assert counts(store) == read_labelled(LABELS).class_counts()
    assert user.unsaved() == 0
    store.forget("films")
    assert "rests on 8 labels" in user.save()


def test_a_save_changes_no_domain_that_has_borrowed(sit, idle, store):
    user = sit()
    user.label(6)
    user.save()
    store.learn("phones", *reviews("phone", 6))
    phones = store.predictor("phones").fingerprint()
    user.label(2)
    assert "rests on 8 labels" in user.save()
    assert store.predictor("phones").fingerprint() == phones


def test_a_learned_domain_gains_each_label_once_and_loses_none(sit, idle, store):
    had, user = Counter(counts(store, "hotels")), sit("hotels")
    user.label(3)
    user.save()
    user.label(2)
    user = sit("hotels")
    assert user.unsaved() == 2
    user.save()
    expected = had + Counter(read_labelled(LABELS).labels)
    assert counts(store, "hotels") == expected
    store.undo("hotels")
    assert sit("hotels").unsaved() == 2


@pytest.mark.parametrize("domain", ["films", "hotels"])
def test_labels_that_the_user_gave_to_learn_count_as_saved(sit, idle, store, domain):
    sit(domain).label(6)
    report = store.learn(domain, read_labelled(LABELS), add=domain == "hotels", trust_labels=True)
    user = sit(domain)
    assert user.unsaved() == 0
    user.label(1)
    user.save()
    assert sum(counts(store, domain).values()) == sum(report.domain.labels.values()) + 1


@pytest.mark.parametrize("domain", ["films", "hotels"])
def test_every_save_can_be_undone_and_corrections_replace_what_was_learned(
    sit, idle, store, domain
):
    had, user = Counter(counts(store, "hotels") if domain == "hotels" else {}), sit(domain)
    shown = user.label(8)
    user.save()
    first = store.predictor(domain).fingerprint()
    user.relabel(shown[0], other_label(shown[0]))
    user.relabel(shown[1], "")
    assert user.unsaved() == 2
    assert "Saved" in user.save()
    assert counts(store, domain) == had + Counter(read_labelled(LABELS).labels)
    store.undo(domain)
    assert store.predictor(domain).fingerprint() == first
    assert (user.unsaved(), user.state()["outcome"]) == (2, "")
    store.undo(domain)
    assert (counts(store, domain), user.unsaved()) == (had, 7)


def test_other_rows_are_not_taken_for_these_and_a_new_name_learns_nothing_twice(sit, idle, store):
    user, had = sit("hotels"), sum(counts(store, "hotels").values())
    user.label(5)
    user.save()
    store.undo("hotels")
    store.learn("hotels", *reviews("book", 6), add=True)
    assert user.unsaved() == 5
    user.save()
    store.rename("hotels", "inns")
    user = sit("inns")
    assert user.unsaved() == 0
    user.label(1)
    assert f"rests on {had + 12} labels" in user.save()


def test_a_correction_under_later_rows_waits_for_their_undo(sit, idle, store):
    user = sit()
    shown = user.label(6)
    user.save()
    before = Counter(store.learn("films", *reviews("book", 4), add=True).domain.labels)
    user.relabel(shown[0], other_label(shown[0]))
    assert "cannot be saved: 1" in user.save()
    assert counts(store) == before
    store.undo("films")
    user.save()
    assert counts(store) == read_labelled(LABELS).class_counts()


def test_a_score_on_rows_that_may_have_been_learned_stays_out_of_the_store(sit, idle, store):
    write_csv("source.csv", *reviews("hotel", 40))
    before, user = store.domain("hotels").scores, sit("hotels", file="source.csv")
    user.label(24)
    assert user.state()["foreign"] == 40
    assert "rests on 64 labels" in user.save()
    assert store.domain("hotels").scores == before


@pytest.mark.parametrize("saved", ["{},films at 6", ","], ids=["by a save", "by learn"])
def test_labels_that_the_release_wrote_and_learned_are_known(sit, idle, store, saved):
    texts, labels = reviews("film", 6)
    store.learn("films", texts, labels)
    known = store.snapshot()
    with disk.writing(store.path):  # As a domain of format 2 is read.
        disk.save(
            store.path, known.with_domain("films", replace(known.domains["films"], lessons=("",)))
        )
    lines = [f"2,{t},{n},model,{saved.format(n)}" for t, n in zip(texts, labels, strict=True)]
    LABELS.write_text("\n".join(["row,text,label,picked,saved_as,saved_in", *lines]), "utf-8")
    store.rename("films", "movies")
    user = sit("movies")
    assert user.unsaved() == 0
    user.relabel({"key": key_of(texts[0])}, "positive")
    user.save()
    assert counts(store, "movies") == {"negative": 2, "positive": 4}
    store.undo("movies")
    assert user.unsaved() == 1


def test_a_method_that_cannot_relearn_is_added_to(sit, idle, tmp_path):
    store = Store.create(tmp_path / "counts", method="lnb", starter=False)
    user = sit(into=store)
    for total in (6, 12):
        user.label(6)
        assert f"rests on {total} labels" in user.save()


def test_a_class_keeps_its_key_and_a_stray_one_can_go(sit, idle):
    user, names = sit(own_labels=True), ["zebra", "yak", "7", "tpyo", *"abcdefgh"]
    for name in names:
        user.label(1, lambda text, name=name: name)
    before = keys(user)
    assert [before[name] for name in ("zebra", "7", "tpyo", "e", "f")] == ["1", "7", "3", "9", None]
    user.save()
    user = sit()
    assert keys(user) == before
    user.post("class", json={"name": "tpyo", "to": "typo"}).raise_for_status()
    user.post("class", json={"name": "g", "to": "YAK"}).raise_for_status()
    user.post("class", json={"name": "h", "to": ""}).raise_for_status()
    user.save()
    assert keys(sit()) == {"typo": before.pop("tpyo")} | {
        name: key for name, key in before.items() if name not in ("g", "h")
    }


def test_going_back_and_forward_passes_every_review(sit, idle):
    user = sit()
    shown = [review["key"] for review in user.label(3)]
    assert user.state(before=shown[1])["review"]["key"] == shown[0]
    assert [user.state(after=key)["review"]["back"] for key in shown] == [2, 1, 0]


def test_a_fault_in_the_file_names_its_row_in_the_callers_terms(sit, idle):
    user = sit()
    user.label(2, lambda text: "positive")
    LABELS.write_text("happy".join(LABELS.read_text("utf-8").rsplit("positive", 1)), "utf-8")
    told = user.get("state").json()["detail"]
    assert "Row 3: The label 'happy'" in told and "own_labels=True" in told


def test_own_labels_are_given_or_added_and_read_back(sit, store):
    names = {"negative": "=bad", "neutral": "none", "positive": "Praise"}
    user = sit(classes=["Praise", "unused"], tones="none=negative,Praise=positive")
    user.label(21, lambda text: names[true_label(text)].lower())
    state = user.until(lambda state: state["curve"] and not state["activity"])
    assert list(keys(user))[:2] == ["Praise", "unused"] and state["curve"][0]["labels"] > 0
    assert "Save the domain first" in user.get("report.json").text
    for refused in ("#N/A", "x" * 81, "a\x07b", "ann@example.com"):
        assert user.answer(user.state()["review"], refused).status_code == 422
    user.save()
    assert set(counts(store)) == set(names.values())
    assert store.domain("films").tones["none"] == "negative"
    store.learn("others", *reviews("book", 6))
    user = sit()  # The domain says that its labels are its own.
    user.label(1, lambda text: "new")
    user.save()
    assert (
        counts(store)
        == read_labelled(LABELS, remembered=store.label_mapping("films")).class_counts()
    )
    with pytest.raises(InputError, match="not negative, neutral or positive"):
        sit("another")


def test_two_tabs_and_two_workbenches_cannot_overwrite_each_other(sit, idle, store):
    user = sit()
    review = user.state()["review"]
    assert user.answer(review, "positive").status_code == 200
    assert user.answer(review, "negative").status_code == 409
    assert user.answer({"key": "0" * 16, "label": None}, "negative").status_code == 409
    with pytest.raises(InputError, match="Another workbench"):
        Workbench(store, "in.csv", "films", output=LABELS)
    assert read_labelled(LABELS).labels == ["positive"]


def test_skips_edits_and_failed_writes_lose_nothing(sit, idle, monkeypatch):
    user = sit()
    [skipped] = user.label(1, lambda text: "")
    user.label(1, lambda text: "positive")
    LABELS.write_text(LABELS.read_text("utf-8").replace(",positive,", ",NEG,"), "utf-8")
    user.label(1, lambda text: "neutral")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", Mock(side_effect=OSError(28, "No space left on device")))
        review = user.state()["review"]
        assert "not kept" in user.answer(review, "positive").json()["detail"]
    assert user.state()["review"] == review
    assert read_labelled(LABELS).labels == ["negative", "neutral"]
    user = sit()
    assert user.state(before="end")["review"]["label"] == "neutral"
    assert skipped["key"] not in [review["key"] for review in user.label(5)]


def test_rows_with_a_label_or_in_another_language_are_not_shown(english, sit, idle):
    texts = ["it is great", "it is awful", "Pésimo servicio, no lo recomiendo"]
    write_csv("some.csv", texts, ["positive", "", ""])
    user = sit(into=english, file="some.csv")
    assert [review["text"] for review in user.label(1)] == ["it is awful"]
    state = user.state()
    assert state["review"] is None
    assert all(told in " ".join(state["notices"]) for told in ("'label': 1", "not English: 1"))


def test_only_its_own_page_at_the_printed_address_is_answered(sit, idle, monkeypatch):
    user = sit()
    root, review = user.base_url.copy_with(path="/"), user.state()["review"]
    body = {"key": review["key"], "label": "positive", "was": None}
    assert root.host == "127.0.0.1"
    for path in (
        "",
        "page.js",
        "state",
        "themes",
        "report",
        "wrong/state",
        f"{user.base_url.path[1:-2]}/state",
    ):
        assert user.get(root.join(path)).status_code == 401
    assert user.get("state", headers={"Host": "reviews.example"}).status_code == 400
    for origin in ("null", "http://reviews.example", "http://127.0.0.1:1"):
        assert user.post("label", json=body, headers={"Origin": origin}).status_code == 403
    assert user.post("label", content=b" " * 5000).status_code == 413
    for malformed in (b"[", b'{"key": 1}', b'{"key": "\xff", "label": "", "was": null}'):
        assert user.post("label", content=malformed).status_code == 422
    assert user.answer(review, "happy").status_code == 422
    assert not LABELS.exists()
    assert "default-src 'none'" in user.get("").headers["content-security-policy"]

    monkeypatch.setattr("webbrowser.open", opened := Mock())
    user.workbench.open()
    [ticket] = opened.call_args.args
    assert user.base_url.path not in ticket
    assert user.get(ticket).headers["location"] == user.base_url.path
    assert user.get(ticket).status_code == 401
    assert sit().base_url.path != user.base_url.path


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ("in.csv --domain Hotels", "only in case"),
        ("in.csv --domain hotels --own-labels", "another kind"),
        ("in.csv --domain hotels --private", "already have borrowed"),
        ("in.csv --domain films --store .", "not empty"),
        ("in.csv --domain films -o in.csv", "is the input"),
        ("in.csv --domain films -o mine.csv", "never replaces"),
        ("in.csv --domain films -o out.xlsx", ".csv"),
        ("in.csv --domain films -o store/out.csv", "store's folder"),
        ("missing.csv --domain films", "Cannot open"),
        ("- --domain films", "real file"),
    ],
)
def test_what_could_not_be_saved_is_refused_at_the_start(run, here, arguments, told):
    write_csv("in.csv", ["it is good"])
    write_csv("mine.csv", ["it is good"], ["positive"])
    before = files(".")
    assert told in run("label", *arguments.split(), code=2).stderr
    assert files(".") == before


_PIECES = [*"ab=+-@'\",;|\t\r\n é👍1", "\x00", "\x85", "&amp;", "#34;"]
_AWKWARD = st.lists(st.sampled_from(_PIECES), max_size=12).map("".join)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(_AWKWARD.map(lambda text: review_text(text, 0)).filter(bool), min_size=1, max_size=4)
)
def test_any_text_comes_back_from_the_file_and_is_no_formula(tmp_path, texts):
    (path := tmp_path / "labels.csv").unlink(missing_ok=True)
    file = RecordFile(path, tmp_path / "in.csv", Entry, lambda entry: entry)
    file.put(Entry("2", text, "positive") for text in texts)
    file.close()
    again = RecordFile(path, tmp_path / "in.csv", Entry, lambda entry: entry)
    again.close()
    assert list(again.records) == list(file.records)
    assert list(map(key_of, read_labelled(path, ReadOptions(text=("text",))).texts)) == list(
        file.records
    )
    assert not any(f"\n2,{quote}=" in path.read_text("utf-8") for quote in ("", '"'))
