"""A lender waits until other clients hide its rows."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import files, reviews, stars

from l2pg import Store
from l2pg.learning.cnn.average import Lender, masked
from l2pg.learning.cnn.masking import bareness, hidden, with_noise
from l2pg.learning.settings import Settings


def lending(sizes, settings=None):
    starter = Lender((1000, 1000, 1000), {}, public=True)
    lenders = [starter, *(Lender((rows - 2, 1, 1), {}) for rows in sizes)]
    first, *others = masked(lenders, np.ones(3, bool), settings or Settings())
    assert first is starter
    return [sum(each.counts) for each in others]


@pytest.mark.parametrize(
    "sizes", [[10], [30], [100], [300], [900], [30, 30], [100] * 4, [30] * 9, [30, 250]]
)
def test_a_thin_crowd_is_held_back_and_the_starter_is_no_crowd(sizes):
    assert lending(sizes) == []


@pytest.mark.parametrize("sizes", [[], [1600], [30, 1600], [30] * 19, [100] * 9])
def test_lenders_that_hide_each_other_lend_in_full(sizes):
    assert lending(sizes) == sizes


def test_own_labels_keep_the_average_as_it_is_and_so_wait_for_a_larger_crowd():
    assert lending([100] * 6) and not lending([100] * 6, Settings().for_bare_past())


def test_a_lone_small_lender_leaves_no_mark_on_an_export(tmp_path):
    answers = []
    for seed in range(2):
        store = Store(tmp_path / f"{seed}")
        store.learn("lender", *reviews("kettle", 12, seed=seed))
        store.learn("plain", *reviews("film", 12))
        store.learn("rated", *stars(10), own_labels=True)
        answers.append([store.predict(["so poor", "boxed"], name) for name in ("plain", "rated")])
    assert answers[0] == answers[1]


@given(
    st.lists(st.tuples(st.integers(2, 3000), st.sampled_from([0.2, 1]), st.booleans()), min_size=1)
)
def test_every_client_that_lends_is_hidden_among_the_others_that_do(lenders):
    rows, likeness, public = map(np.array, zip(*lenders, strict=True))
    weights = np.minimum(rows, 1000.0) * likeness
    lends = hidden(weights, rows, public, Settings())
    clients = lends & ~public
    assert lends[public].all()
    assert not bareness(weights[clients].sum() / weights, rows, Settings())[clients].any()


def test_a_masked_lender_is_still_removed_exactly(presets, tmp_path):
    stores = [Store(tmp_path / name) for name in "ab"]
    for seed, store in enumerate(stores):
        store.learn("leaving", *reviews("kettle", 12, seed=seed), trust_labels=True)
        store.learn("small", *reviews("film", 12), trust_labels=True)
        store.learn("staying", *reviews("hotel", 12), trust_labels=True)
    assert files(stores[0].path) != files(stores[1].path)
    for store in stores:
        store.forget("leaving")
    assert files(stores[0].path) == files(stores[1].path)


def test_the_noise_repeats_and_only_the_lenders_own_weights_give_it_away():
    secret = np.random.default_rng(0).standard_normal((5, 200), np.float32)
    twin = secret.copy()
    twin[0, 0] += 1e-6
    first, again, other = (
        with_noise({"head": secret}, 1, [each])["head"] for each in (secret, secret, twin)
    )
    assert first.dtype == np.float32 and np.array_equal(first, again)
    assert (first - other).std() > 0.1 * first.std()
