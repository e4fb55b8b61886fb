"""What every method that users can choose must do, through a real store."""

import numpy as np
import pytest
from support import files, reviews

from l2pg import Store
from l2pg.errors import InputError
from l2pg.methods import METHODS
from l2pg.network import inputs

CHOICES = [(name, "scratch") for name in METHODS if name not in ("lsc", "lnb")]
CHOICES += [("lsc", None), ("lnb", None)]
CHOICES += [(name, "frozen") for name in ("l2pg-merge", "l2pg", "i-cnn", "hat", "ucl")]
SEPARABLE = [choice for choice in CHOICES if choice[0] in ("l2pg-merge", "i-cnn", "lnb")]
MIXING = [choice for choice in CHOICES if choice not in SEPARABLE]


def each_of(choices):
    return pytest.mark.parametrize(("method", "encoder"), choices)


@pytest.fixture
def make(method, encoder, tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "TABLE_DIMENSIONS", 32)  # For speed.
    encoder = tiny if encoder == "frozen" else encoder
    return lambda name="store": Store.create(
        tmp_path / name, method=method, encoder=encoder, starter=False
    )


@each_of(CHOICES)
def test_learns_reloads_and_learns_on(make):
    path = make().path
    for topic, neutral in (("kettle", True), ("hotel", False)):
        texts, labels = reviews(topic, 18, neutral)
        Store(path).learn(topic, [f"{text} zanzibar" for text in texts], labels)
        unseen = reviews(topic, 30, neutral, seed=1)
        assert Store(path).evaluate(*unseen, domain=topic).accuracy > 0.7
    store = Store(path)
    assert store.learn(
        "hotel", ["boxed listed", "listed shipped"], ["neutral"] * 2, add=True
    ).domain.labels == {
        "negative": 9,
        "neutral": 2,
        "positive": 9,
    }
    assert store.evaluate(*unseen, domain="hotel").accuracy > 0.7
    for prediction in store.predict(["great great", "👍", "unheard words"], "kettle", explain=True):
        assert np.isclose(sum(prediction.probabilities.values()), 1)
    assert not any(b"zanzibar" in data for data in files(path).values())


@each_of(CHOICES)
def test_repeats_exactly_from_two_rows(make):
    stores = [make("first"), make("second")]
    for store in stores:
        store.learn("kettles", ["great kettle", "awful kettle"], [1, 0])
        store.learn("hotels", ["good", "poor"], [1, 0])
    assert files(stores[0].path) == files(stores[1].path)


def tensors(store):
    return files(store.path / "tensors")


@each_of(SEPARABLE)
def test_forgetting_leaves_nothing_that_depends_on_the_rows(make, method):
    """Two stores differ only in the leaver's rows, which a later domain may borrow from."""
    rows = 1600 if method == "l2pg-merge" else 8
    stores = [make("first"), make("second")]
    for seed, store in enumerate(stores):
        store.learn("films", *reviews("film", 6))
        store.learn("leaver", *reviews("kettle", rows + seed, bool(seed), seed), trust_labels=True)
        store.learn("hotels", *reviews("hotel", 6), trust_labels=True)
    assert tensors(stores[0]) != tensors(stores[1])
    first, second = (store.predictor("hotels").fingerprint() for store in stores)
    assert (first == second) == (method == "i-cnn")
    for store in stores:
        store.forget("leaver")
        assert [domain.name for domain in store.domains()] == ["films", "hotels"]
    assert files(stores[0].path) == files(stores[1].path)
    assert b"leaver" not in files(stores[0].path)["store.json"]


@each_of(SEPARABLE)
def test_forgetting_the_newest_domain_restores_every_tensor(make):
    store = make()
    store.learn("films", *reviews("film", 6))
    before = tensors(store), store.predict(["great", "awful kettle"], "films")
    store.learn("leaver", *reviews("kettle", 6), trust_labels=True)
    assert tensors(store) != before[0]
    store.forget("leaver")
    assert (tensors(store), store.predict(["great", "awful kettle"], "films")) == before


@each_of(MIXING)
def test_a_method_that_mixes_domains_refuses_to_remove_one(make):
    store = make()
    store.learn("kettles", ["great kettle", "awful kettle"], [1, 0])
    before = files(store.path)
    with pytest.raises(InputError, match="cannot remove 'kettles' exactly"):
        store.forget("kettles")
    with pytest.raises(InputError, match="cannot remove"):
        store.learn("kettles", ["good", "poor"], [1, 0], replace=True)
    with pytest.raises(InputError, match="private"):
        store.learn("hotels", ["good", "poor"], [1, 0], private=True)
    assert files(store.path) == before


@pytest.mark.parametrize(
    ("method", "encoder", "message"),
    [
        ("mtl", None, "only `l2pg bench`"),
        ("svm", None, "no method 'svm'"),
        ("lsc", "default", "takes no `encoder`"),
        ("l2pg-merge", "scratch", "needs a frozen encoder"),
    ],
)
def test_impossible_choices_are_named(tmp_path, method, encoder, message):
    with pytest.raises(InputError, match=message):
        Store.create(tmp_path / "store", method=method, encoder=encoder)
