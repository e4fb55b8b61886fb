import pickle
import random
import shutil
from functools import partial

import numpy as np
import pandas
import polars
import pytest
from stages import mixed_reviews
from support import files, reviews

from l2pg import Store
from l2pg.errors import EncoderError, InputError, StoreError, UnknownDomainError
from l2pg.learning import pipeline
from l2pg.learning.lesson import encode_lesson


def accuracy(store, domain, topic, **options):
    return store.evaluate(*reviews(topic, 60, seed=9, **options), domain=domain).accuracy


def test_each_domain_has_its_own_classes(store):
    assert list(store.predict(["good"], "kettles")[0].probabilities) == [
        "negative",
        "neutral",
        "positive",
    ]
    assert list(store.predict(["good"], "hotels")[0].probabilities) == ["negative", "positive"]
    assert accuracy(store, "kettles", "kettle", neutral=True) > 0.9
    assert accuracy(store, "hotels", "hotel") > 0.9


def test_two_rows_are_enough_and_borrow_the_rest(store, tiny, tmp_path):
    alone = Store.create(tmp_path / "alone", encoder=tiny, starter=False)
    for each in (store, alone):
        report = each.learn("films", ["great film", "awful film"], [1, 0])
        assert report.scores["verdict"] == "too few rows"
    assert accuracy(store, "films", "film") > max(0.9, accuracy(alone, "films", "film"))


def test_no_domain_is_answered_by_the_average(store):
    assert accuracy(store, None, "phone") > 0.85


def test_a_blank_text_gets_no_prediction(store):
    blank, missing, real = store.predict(["  ", None, "so great"], "hotels")
    assert (blank.label, blank.confidence, missing.label, real.label) == (
        None,
        None,
        None,
        "positive",
    )


@pytest.mark.parametrize("column", [np.array, pandas.Series, polars.Series])
def test_columns_of_any_library_learn_the_same(store, column):
    texts, labels = reviews("film", 10)
    store.learn("listed", texts, labels, private=True)
    expected = store.predict(texts, "listed")
    store.forget("listed")
    store.learn("listed", column(texts), column([5 if x == "positive" else 1 for x in labels]))
    assert store.predict(column(texts), "listed") == expected


@pytest.mark.parametrize(
    ("name", "labels", "options", "message"),
    [
        ("films", ["positive", "positive"], {}, "at least two classes"),
        ("hotels", [1, 0], {}, "already has a domain"),
        ("Hotels", [1, 0], {}, "'hotels', which differs from 'Hotels' only in case or spacing"),
        ("ho tels", [1, 0], {}, "only in case or spacing"),
        ("films", [1, 0], {"add": True}, "no domain 'films'"),
        ("films", [1, 0], {"replace": True}, "no domain 'films'"),
        ("hotels", ["pos", "neg"], {"add": True, "replace": True}, "not both"),
        ("hotels", ["pos", "neg"], {"add": True, "private": True}, "replace=True and private=True"),
        ("", [1, 0], {}, "printable"),
        ("a\nb", [1, 0], {}, "printable"),
        ("x" * 101, [1, 0], {}, "at most 100"),
        ("films", [1], {}, "2 texts and 1 labels"),
    ],
)
def test_a_refusal_changes_nothing(store, name, labels, options, message):
    before = files(store.path)
    with pytest.raises(InputError, match=message):
        store.learn(name, ["great", "awful"], labels, **options)
    assert files(store.path) == before


def test_a_refusal_creates_no_store(tmp_path):
    with pytest.raises(InputError, match="two classes"):
        Store(tmp_path / "new").learn("films", ["great", "good"], ["positive"] * 2)
    with pytest.raises(StoreError, match="no store"):
        Store(tmp_path / "new").predict(["great"])
    with pytest.raises(StoreError, match="no store"):
        Store(tmp_path / "new").forget("films")
    assert not (tmp_path / "new").exists()


def test_a_model_that_cannot_be_downloaded_creates_no_store(tmp_path, monkeypatch):
    def offline(*_, **__):
        raise ConnectionError("no route")

    monkeypatch.setattr("huggingface_hub.snapshot_download", offline)
    with pytest.raises(EncoderError, match=r"Cannot download the model 'some/model'.*no route"):
        Store.create(tmp_path / "new", encoder="some/model")
    assert not (tmp_path / "new").exists()


def test_a_folder_of_other_files_is_not_taken_over(tiny, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(StoreError, match="not empty"):
        Store.create(tmp_path, encoder=tiny)
    with pytest.raises(StoreError, match="not empty"):
        Store(tmp_path).learn("films", *reviews("film", 4))


def test_an_unknown_domain_lists_the_known_ones(store):
    with pytest.raises(UnknownDomainError, match="It holds: hotels, kettles"):
        store.predict(["great"], "Hotels")


@pytest.mark.parametrize("name", ["../outside", "/etc/x", "CON", "Café [b] 🙂"])
def test_names_are_never_paths(store, tmp_path, name):
    store.learn(name, *reviews("film", 4))
    assert store.predict(["great"], name)[0].label == "positive"
    assert [path.name for path in tmp_path.iterdir()] == ["store"]
    assert {path.name for path in store.path.iterdir()} <= {"store.json", "lock", "tensors"}


def test_a_domain_remembers_how_its_labels_were_written(store):
    texts, labels = reviews("film", 10)
    store.learn("films", texts, [5 if label == "positive" else 1 for label in labels])
    assert store.evaluate(["awful film", "poor film"], [1, 2], "films").accuracy == 1
    with pytest.raises(InputError, match="outside this domain's mapping"):
        store.evaluate(["awful film"], [0], "films")


def test_evaluate_leaves_out_a_class_that_the_domain_lacks(store):
    evaluation = store.evaluate(*reviews("hotel", 30, neutral=True), domain="hotels")
    assert (evaluation.left_out, evaluation.scores.rows) == (10, 20)


def test_rows_that_do_not_fit_in_memory_are_sampled_and_reported(store, monkeypatch):
    monkeypatch.setattr(pipeline, "encode_lesson", partial(encode_lesson, max_bytes=20_000))
    monkeypatch.setattr("l2pg.encoders.batching._CHUNK_TEXTS", 8)
    texts, labels = reviews("film", 200)
    report = store.learn("films", [*texts, "boxed"], [*labels, "neutral"])
    assert 20 < report.rows < 60
    assert report.rows_given == 201
    assert f"{report.rows} of 201 rows were sampled" in report.notices[-1]
    assert report.domain.labels["neutral"] == 1


def test_a_predictor_survives_pickling(store):
    predictor = store.predictor("kettles")
    copy = pickle.loads(pickle.dumps(predictor))
    assert copy.predict(["so poor"]) == predictor.predict(["so poor"])
    assert copy.fingerprint() == predictor.fingerprint() != store.predictor("hotels").fingerprint()


def test_the_order_of_the_rows_changes_nothing(staged, tmp_path):
    twin, doubted = Store(shutil.copytree(staged.path, tmp_path / "twin")), []
    for seed, store in enumerate((staged, twin)):
        for add in (False, True):
            texts, labels = mixed_reviews("phone", 24, seed=add)
            rows = [*zip(texts, labels, strict=True), (texts[0], "positive")]
            random.Random(seed).shuffle(rows)
            report = store.learn("phones", *zip(*rows, strict=True), add=add)
            doubted.append([rows[row] for row in report.doubted_rows])
    assert files(staged.path) == files(twin.path)
    assert doubted[:2] == doubted[2:]


def test_a_text_of_too_many_tokens_is_noted_and_spares_the_others(store):
    (texts, labels), flood = reviews("film", 4), "👍" * 999_999
    unread, *others = store.predict([flood, *texts], "hotels")
    assert (unread.label, unread.note) == (None, "over 300,000 tokens")
    assert others == store.predict(texts, "hotels")
    report = store.learn("films", [flood, *texts], ["positive", *labels])
    assert (report.rows, report.unread) == (4, 1)
    assert "Shorten or split them" in report.notices[-1]
