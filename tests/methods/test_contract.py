"""What every method that users can choose must do, through a real store."""

import numpy as np
import pytest
from support import files, reviews

from l2pg import Store
from l2pg.errors import InputError
from l2pg.methods import METHODS, method_class

CHOICES = [(name, "scratch") for name in METHODS if name not in ("l2pg-merge", "lsc", "lnb")]
CHOICES += [("lsc", None), ("lnb", None)]
CHOICES += [(name, "frozen") for name in ("l2pg-merge", "l2pg", "i-cnn", "hat", "ucl")]


@pytest.fixture(params=CHOICES, ids=lambda choice: f"{choice[0]}-{choice[1]}")
def make(request, tiny, tmp_path):
    method, encoder = request.param
    encoder = tiny if encoder == "frozen" else encoder
    return lambda name="store": Store.create(
        tmp_path / name, method=method, encoder=encoder, starter=False
    )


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
    for prediction in store.predict(["great great", "?", "unheard words"], "kettle", explain=True):
        assert np.isclose(sum(prediction.probabilities.values()), 1)
    assert not any(b"zanzibar" in data for data in files(path).values())


def test_repeats_exactly_from_two_rows(make):
    stores = [make("first"), make("second")]
    for store in stores:
        store.learn("kettles", ["great kettle", "awful kettle"], [1, 0])
        store.learn("hotels", ["good", "poor"], [1, 0])
    assert files(stores[0].path) == files(stores[1].path)


def test_removes_exactly_or_refuses(make):
    store = make()
    store.learn("kettles", ["great kettle", "awful kettle"], [1, 0])
    if method_class(store.method).separable:
        store.forget("kettles")
        assert store.domains() == []
        return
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
        ("lsc", "default", "takes no --encoder"),
        ("l2pg-merge", "scratch", "needs a frozen encoder"),
    ],
)
def test_impossible_choices_are_named(tmp_path, method, encoder, message):
    with pytest.raises(InputError, match=message):
        Store.create(tmp_path / "store", method=method, encoder=encoder)
