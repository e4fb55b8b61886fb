"""What each feature scores with the bundled model, on model-written and model-labelled texts."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from l2pg import Store
from l2pg.data.corpus import demo_domains, starter_sample
from l2pg.data.labels import SENTIMENT
from l2pg.data.rows import as_labelled
from l2pg.errors import InputError
from l2pg.learning.assessment.checks import LabelCheck
from l2pg.learning.assessment.doubts import doubted
from l2pg.learning.settings import Settings
from l2pg.models.classifier import softmax
from l2pg.tables import ReadOptions, read_labelled

DOMAINS = demo_domains()
LENDERS = ["airlines", "apps", "books", "clothing", "kitchen", "toys"]


def accuracy(store, domain, rows=slice(30, None), source="hotels", **options):
    texts, labels = DOMAINS[source]
    return store.evaluate(texts[rows], labels[rows], domain, **options).accuracy


@pytest.fixture(scope="module")
def _clients(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("clients") / "store")
    store.learn("first", *(column[:30] for column in DOMAINS["hotels"]))
    for name in LENDERS:
        store.learn(name, *DOMAINS[name])
    store.learn("last", *(column[:30] for column in DOMAINS["hotels"]))
    return store.path


@pytest.fixture
def clients(_clients, tmp_path):
    """`first` and `last` have the same 30 labels, before and after a crowd of other clients."""
    return Store(shutil.copytree(_clients, tmp_path / "clients"))


def probability(store, domain):
    texts, labels = (column[30:] for column in DOMAINS["hotels"])
    found = zip(store.predict(texts, domain), labels, strict=True)
    return np.mean([each.probabilities[label] for each, label in found])


def test_earlier_clients_help_and_refresh_brings_the_gain_to_an_old_one(clients):
    alone = probability(clients, "first")
    assert probability(clients, "last") > alone
    assert clients.refresh("first") == [*LENDERS[:-1], "last", LENDERS[-1]]
    assert probability(clients, "first") > alone
    assert accuracy(clients, "first") > 0.85


def test_forgetting_a_lender_costs_little(clients):
    before = accuracy(clients, "last")
    assert "last" in clients.forget("airlines")
    assert accuracy(clients, "last") > max(before - 0.03, 0.85)


def test_a_memorised_label_is_doubted_but_not_one_whose_class_a_judge_lacks():
    learned = np.array([[0.45, 0.05, 0.5], [0.05, 0.9, 0.05], [0.1, 0.1, 0.8], [0, 0, 0]])
    before = np.array([[0.97, 0.02, 0.01], [0.5, 0, 0.5], [0.5, 0.2, 0.3], [0, 0, 0]])
    found = doubted([learned, before], np.array([2, 1, 2, 2]), SENTIMENT, range(3), Settings())
    assert found == [(0, 0)]


def test_confirmed_labels_in_another_order_are_learned_as_they_are(clients):
    texts, labels = DOMAINS["restaurants"]
    numbers = list(map(["negative", "positive", "neutral"].index, labels))
    with pytest.raises(InputError, match="0=negative,1=positive,2=neutral"):
        clients.learn("odd", texts[:30], numbers[:30])
    clients.learn("odd", texts[:30], numbers[:30], trust_labels=True)
    assert clients.evaluate(texts[30:], numbers[30:], "odd", trust_labels=True).accuracy > 0.8


def test_even_a_poor_model_sees_that_another_order_fits_better():
    random = np.random.default_rng(0)
    truth = random.choice(3, 150, p=[0.15, 0.6, 0.25])
    chances = softmax(0.5 * np.eye(3)[truth] + random.normal(0, 0.5, (150, 3)) + [0.5, 0, 0.3])
    assert np.mean(chances.argmax(axis=1) == truth) < 0.5

    def check(labels):
        LabelCheck(as_labelled(["text"] * 150, labels), SENTIMENT, labels, chances).check_order()

    check(truth)
    with pytest.raises(InputError, match="0=negative,1=positive,2=neutral"):
        check(np.array([0, 2, 1])[truth])


def test_own_labels_tell_subjects_apart_and_ratings_start_from_the_stars(tmp_path):
    store, subjects = Store(tmp_path / "store"), ["airlines", "books", "hotels", "restaurants"]

    def rows(part):
        pairs = [(text, name) for name in subjects for text in DOMAINS[name].texts[part]]
        return zip(*pairs, strict=True)

    store.learn("desk", *rows(slice(8)), own_labels=True)
    assert store.evaluate(*rows(slice(8, 40)), "desk").accuracy > 0.7

    rated = read_labelled(Path(__file__).with_name("stars.csv"), ReadOptions(own_labels=True))
    store.learn("stars", rated.texts[:5], rated.labels[:5], own_labels=True)
    assert store.evaluate(rated.texts[5:], rated.labels[5:], "stars").mean_absolute_error < 0.6


def test_given_aspects_get_their_own_sentiment(tmp_path):
    good, bad = ["superb", "lovely", "faultless", "a joy"], ["awful", "a letdown", "dire", "poor"]

    def rows(one, other):
        for i, (praise, blame) in enumerate(zip(good, bad, strict=True)):
            liked, disliked = (one, other) if i % 2 else (other, one)
            said = [f"the {liked} was {praise}", f"the {disliked} was {blame}"]
            text = ", but ".join(said[:: 1 if i < 2 else -1])
            yield from [(text, "positive", liked), (text, "negative", disliked)]

    store, (texts, labels, terms) = Store(tmp_path / "s"), zip(*rows("soup", "music"), strict=True)
    store.learn("parts", texts, labels, terms=terms)
    texts, labels, terms = zip(*rows("screen", "battery"), *rows("pool", "bed"), strict=True)
    assert store.evaluate(texts, labels, "parts", terms=terms).accuracy > 0.9


def test_a_distilled_stage_keeps_the_accuracy(clients):
    held = set(DOMAINS["hotels"].texts)
    texts = [text for text in starter_sample().texts if text not in held and len(text) < 70]
    before = accuracy(clients, "last")
    report = clients.distil(texts[:1500], "last")
    assert report.kept and report.efforts["low"].answers > 0.3
    assert accuracy(clients, "last") > before - 0.03
    assert accuracy(clients, "last", effort="low") > before - 0.1
