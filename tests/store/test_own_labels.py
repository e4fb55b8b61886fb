"""Domains that keep a client's own labels."""

import json
import random

import numpy as np
import pandas as pd
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st
from stages import foreign_reviews, unlabelled
from support import TOPICS, files, results, reviews, stars, topics, write_csv

from l2pg import Store
from l2pg.data.mapping import LabelMapping
from l2pg.data.own_labels import own_name, ratings_of
from l2pg.errors import InputError
from l2pg.integrations.sklearn import L2PGClassifier
from l2pg.tables import ReadOptions, as_labelled, read_labelled

OWN = LabelMapping.of_own([])


def labels_of(store, texts, domain):
    return [each.label for each in store.predict(texts, domain)]


def test_values_in_any_script_become_the_classes(store):
    names = {"kettle": "чайник", "hotel": "ホテル", "film": "=Films, TV"}
    texts, labels = topics(names, 45)
    report = store.learn("desk", texts, [names[label] for label in labels], own_labels=True)
    assert report.domain.labels == dict.fromkeys(["=Films, TV", "чайник", "ホテル"], 15)
    assert report.domain.kind == "labels" and report.scores["transfer"]["accuracy"] == 1
    texts, labels = topics(names, 30, seed=1)
    found = store.predict(texts, "desk", explain=True)
    assert [each.label for each in found] == [names[label] for label in labels]
    assert all(label in each.phrases[0].text for each, label in zip(found, labels, strict=True))
    assert found[0].rating is None and "expected_rating" not in found.to_dict()
    assert found == [store.predict([text], "desk", explain=True)[0] for text in texts]


def test_without_the_option_unknown_values_are_refused_and_it_is_named(here, run):
    path = write_csv("in.csv", *topics(TOPICS, 20))
    assert "--own-labels" in run("learn", path, "--domain", "desk", code=2).stderr
    assert "4 book" in run("check", path, "--own-labels").stdout
    assert "4 book" in run("learn", path, "--domain", "desk", "--own-labels").stdout
    assert "own labels" in run("domains").stdout
    assert json.loads(run("evaluate", path, "--domain", "desk", "--json").stdout)["accuracy"] == 1
    assert (
        "sentiment classes"
        in run("learn", path, "--domain", "hotels", "--add", "--own-labels", code=2).stderr
    )


def test_ratings_stay_ordered_and_give_an_expected_one(here, run):
    texts, labels = stars(100)
    here.learn("stars", texts, [float(label) for label in labels], own_labels=True)
    assert here.predictor("stars").classes == tuple("12345")
    texts, labels = stars(50, seed=1)
    found, evaluation = here.predict(texts, "stars"), here.evaluate(texts, labels, "stars")
    for each in found:
        assert each.rating == pytest.approx(sum(int(k) * p for k, p in each.probabilities.items()))
    errors = [abs(int(each.label) - label) for each, label in zip(found, labels, strict=True)]
    assert evaluation.mean_absolute_error == pytest.approx(np.mean(errors))
    assert np.mean(errors) < 0.5 < evaluation.baselines["commonest"].mean_absolute_error
    path = write_csv("in.csv", texts, labels)
    printed = run("predict", path, "--domain", "stars", "--json").stdout
    assert results(printed, "expected_rating") == [each.rating for each in found]
    assert (
        f"Mean abs. error    {np.mean(errors):.2f}"
        in run("evaluate", path, "--domain", "stars").stdout
    )


@pytest.mark.parametrize(
    ("names", "ratings"),
    [
        (("1", "2", "10"), (1, 2, 10)),
        (("★", "★★★"), (1, 3)),
        (("1 - Poor", "5 - Great"), (1, 5)),
        (("1", "mixed"), None),
        (tuple(map(str, range(77))), None),
    ],
)
def test_only_a_short_scale_of_numbers_is_a_rating(names, ratings):
    assert ratings_of(names) == ratings
    if ratings:
        assert LabelMapping.of_own(names[::-1]).names == names


def test_spellings_of_one_class_are_joined_and_gaps_are_skipped():
    cells = ["Praise", " praise", "Praise", "none", "NA", "#N/A", None, float("nan"), "'=sum"]
    rows = as_labelled(["good"] * len(cells), cells, None, OWN)
    assert rows.labels == ["Praise"] * 3 + ["none", "NA", "=sum"] and rows.blank_labels == 3
    rows = as_labelled(["good"] * 5, ["4,0", 5.0, "n/a", "-", 4], None, OWN)
    assert (rows.labels, rows.blank_labels) == (["4", "5", "4"], 2)


@given(st.text(max_size=12))
def test_a_class_s_name_is_its_own_name(text):
    name = own_name(text)
    assert own_name(name) == name or name.startswith(("'", "__label__"))


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([f"A-{i}" for i in range(30)], "only once"),
        ([f"T{i}" for i in range(8)], "only once"),
        (reviews("film", 30)[0], "only once"),
        (["a long story " * 8, "short"] * 15, "free text"),
        ([f"c{i % 201}" for i in range(402)], "limit is 200"),
    ],
)
def test_ids_and_free_text_are_refused_by_the_column_s_name(here, run, values, cause):
    pd.DataFrame({"text": reviews("book", len(values))[0], "ticket": values}).to_csv(
        "in.csv", index=False
    )
    before = files(here.path)
    arguments = [
        "in.csv",
        "--domain",
        "desk",
        "--own-labels",
        "--text",
        "text",
        "--label",
        "ticket",
    ]
    said = run("learn", *arguments, code=2).stderr
    assert "'ticket'" in said and cause in said and values[0] not in said
    assert files(here.path) == before


def test_of_two_likely_columns_it_asks_unless_the_domain_s_classes_tell(tmp_path):
    texts, labels = topics(TOPICS, 20)
    frame = pd.DataFrame({"id": range(20), "review": texts, "topic": labels, "rating": [4, 5] * 10})
    frame.to_csv(path := tmp_path / "in.csv", index=False)
    with pytest.raises(InputError, match=r"'topic' \(3\), 'rating' \(4\)"):
        read_labelled(path, ReadOptions(own_labels=True))
    assert read_labelled(path, remembered=LabelMapping.of_own(TOPICS)).labels == labels


def test_an_addition_brings_a_new_class_and_keeps_the_old_ones(store):
    store.learn("desk", *topics(["kettle", "phone"], 30), own_labels=True)
    texts, labels = topics(["kettle", "phone", "film"], 30, seed=2)
    assert store.evaluate(texts, labels, "desk").left_out == 10
    before = files(store.path)
    report = store.learn("desk", *topics(["film"], 10), add=True)
    assert report.domain.labels == {"film": 10, "kettle": 15, "phone": 15}
    assert labels_of(store, texts, "desk") == labels
    store.undo("desk")
    assert files(store.path) == before


def test_rows_that_were_read_on_their_own_are_added_in_the_domain_s_spelling(store):
    store.learn("desk", *topics(["kettle", "phone"], 10), own_labels=True)
    rows = as_labelled(["good kettle", "poor film"], ["KETTLE", "film"], None, OWN)
    assert store.learn("desk", rows, add=True).domain.labels == {"film": 1, "kettle": 6, "phone": 5}


def test_a_few_clear_rows_give_confident_answers(store):
    store.learn("desk", *topics(TOPICS, 30), own_labels=True)
    evaluation = store.evaluate(*topics(TOPICS, 50, seed=1), "desk")
    assert evaluation.accuracy > 0.95 and evaluation.ece < 0.05


def test_a_shifted_column_is_not_added(store):
    store.learn("desk", *topics(TOPICS, 50), own_labels=True)
    texts, labels = topics(TOPICS, 30, seed=1)
    with pytest.raises(InputError, match="run against"):
        store.learn("desk", texts, labels[1:] + labels[:1], add=True)
    assert store.learn("desk", texts, labels, add=True).rows == 30


def test_they_borrow_from_sentiment_and_their_like_and_disturb_neither(store):
    texts = reviews("book", 9, neutral=True)[0]
    before = store.predict(texts)
    store.learn("named", *reviews("film", 12, neutral=True), own_labels=True)
    store.learn("stars", *stars(30), own_labels=True)
    store.learn("desk", *topics(TOPICS, 30), own_labels=True)
    fewer = store.learn("fewer", texts[:4], [2, 5, 5, 4], own_labels=True)
    # Those of other labels lend it nothing. They are on record so that no label set outlives them.
    assert fewer.domain.borrowed_from == ("desk", "hotels", "kettles", "named", "stars")
    assert store.predict(texts) == before
    assert store.learn("books", *reviews("book", 9)).domain.borrowed_from == ("hotels", "kettles")


def test_a_like_lender_helps_and_one_that_means_the_opposite_does_no_harm(empty_store, tmp_path):
    def loss(store):
        store.learn("new", *topics(TOPICS, 10, seed=1), own_labels=True)
        texts, labels = topics(TOPICS, 100, seed=2)
        found = zip(store.predict(texts, "new"), labels, strict=True)
        value = -np.mean([np.log(each.probabilities[label]) for each, label in found])
        store.forget("new")
        return value

    alone = loss(empty_store)
    texts, labels = topics(TOPICS, 1700)
    empty_store.learn("old", texts, labels, own_labels=True)
    assert loss(empty_store) < alone / 2
    empty_store.learn("old", texts, labels[1:] + labels[:1], own_labels=True, replace=True)
    assert loss(empty_store) == pytest.approx(alone, rel=0.2)


def test_neither_the_store_nor_an_export_holds_a_row_s_vector(store, tmp_path):
    texts, labels = topics(["kettle", "phone"], 20)
    texts, labels = [*texts, "my film is so poor"], [*labels, "film"]
    store.learn("desk", texts, labels, own_labels=True)
    store.export("desk", tmp_path / "copy")
    assert Store(tmp_path / "copy").predict(texts, explain=True) == store.predict(
        texts, "desk", explain=True
    )
    looks = list(store.predictor("desk").score(texts))
    vectors = looks[0].stage.classifier.model.summaries([look.reading for look in looks])
    stored = [
        safetensors.numpy.load(data)
        for name, data in files(store.path).items()
        if "tensors" in name
    ]
    means = [each["topic_means"] for each in stored if "topic_means" in each]
    assert len(means) == 2 and not any(
        len(texts) in array.shape for each in stored for array in each.values()
    )
    nearest = np.linalg.norm(vectors[:, None] - means[0], axis=2).min()
    assert nearest > np.linalg.norm(vectors[0] - vectors[2:20:2], axis=1).mean() / 4
    assert not any(b"_means" in data for data in files(tmp_path / "copy").values())


def test_every_stage_of_a_cascade_learns_them(staged):
    english, foreign = topics(TOPICS, 40), [foreign_reviews(topic, 3)[0] for topic in TOPICS]
    texts, labels = (
        english[0] + [text for each in foreign for text in each],
        english[1] + [t for t in TOPICS for _ in range(3)],
    )
    report = staged.learn("desk", texts, labels, own_labels=True)
    assert report.domain.stages == ("default", "accurate", "multilingual")
    assert np.mean(np.array(labels_of(staged, texts, "desk")) == labels) > 0.9
    rows = [text for topic in TOPICS for text in unlabelled(topic)[:80]]
    random.Random(0).shuffle(rows)
    assert staged.distil(rows, "desk").kept
    found = staged.predict(english[0], "desk", effort="low", explain=True)
    assert "distilled" in {each.stage for each in found}
    assert (
        np.mean([each.label == label for each, label in zip(found, english[1], strict=True)]) > 0.9
    )


def test_in_scikit_learn_five_stars_are_five_classes(store):
    model = L2PGClassifier(store.path).fit(*stars(100))
    texts, labels = stars(50, seed=1)
    assert set(model.predict(texts)) == set(model.classes_) == {1, 2, 3, 4, 5}
    assert model.score(texts, labels) > 0.6
    texts, labels = topics(TOPICS, 25)
    assert L2PGClassifier(store.path, own_labels=True).fit(texts, labels).score(texts, labels) == 1


def test_the_papers_methods_refuse_them(tiny, tmp_path):
    store = Store.create(tmp_path / "store", method="lsc", starter=False)
    with pytest.raises(InputError, match="Only the method l2pg-merge"):
        store.learn("desk", *topics(TOPICS, 10), own_labels=True)
