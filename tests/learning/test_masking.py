"""Small lenders are masked in what others borrow."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import files, reviews, stars

from l2pg import Store
from l2pg.learning.cnn.average import Lender, average, masked_average
from l2pg.learning.cnn.masking import choose_mask
from l2pg.learning.kinds.sentiment import past
from l2pg.learning.merge import Merge
from l2pg.learning.settings import Settings
from l2pg.models.cnn import random_body, random_head
from l2pg.store import disk

WANTED = np.array([True, True, True])


def lender(rows, seed, public=False):
    return Lender((rows - 2, 1, 1), random_body(8, seed) | random_head(3, seed), public)


def distance(lenders):
    """How far the mask moves the filters, as a share of their size."""
    plain, masked = (
        combine(lenders, WANTED, Settings())["filters"] for combine in (average, masked_average)
    )
    return (masked - plain).std() / plain.std()


@pytest.mark.parametrize(
    "sizes", [[10], [30], [100], [300], [900], [30, 30], [100] * 4, [30] * 9, [30, 250]]
)
def test_a_thin_crowd_is_masked_and_the_starter_is_no_crowd(sizes):
    lenders = [lender(rows, seed) for seed, rows in enumerate(sizes)]
    assert distance([lender(3000, 99, public=True), *lenders]) > 0.1


@pytest.mark.parametrize("sizes", [[], [1600], [30, 1600], [30] * 19, [100] * 9])
def test_lenders_that_hide_each_other_lend_in_full(sizes):
    lenders = [lender(rows, seed) for seed, rows in enumerate(sizes)]
    assert distance([lender(3000, 99, public=True), *lenders]) == 0


def test_own_labels_keep_the_average_as_it_is_and_so_mask_it_more(english):
    english.learn("stars", *stars(10), own_labels=True)
    known = disk.load(english.path)
    starter = known.domains["starter"].fits["default"].contribution["filters"]
    kept = known.domains["stars"].fits["default"].classifier["filters"]
    usual = past(Merge().context(known, "default", None), (1, 1, 1))["filters"]
    lent = known.domains["kettles"].fits["default"].contribution["filters"] - starter
    # Each is the starter, plus a share of the lender, plus noise of the same size and draw.
    assert np.vdot(usual - kept, lent) > 0


def test_with_nothing_to_hide_behind_a_small_lender_is_held_back():
    assert masked_average([lender(30, 0)], WANTED, Settings()) == {}
    assert distance([lender(900, 0)]) > 0.1


def test_the_noise_repeats_and_only_the_lender_s_own_weights_give_it_away():
    starter, small = lender(3000, 99, public=True), lender(30, 0)
    filters = small.contribution["filters"].copy()
    filters[0, 0, 0] += 1e-6
    twin = small._replace(contribution=small.contribution | {"filters": filters})
    first, again, other = (
        masked_average([starter, each], WANTED, Settings())["filters"]
        for each in (small, small, twin)
    )
    assert first.dtype == np.float32 and np.array_equal(first, again)
    assert (first - other).std() > 0.1 * first.std()


@given(
    st.lists(st.tuples(st.integers(2, 3000), st.sampled_from([0.2, 1]), st.booleans()), min_size=1)
)
def test_the_noise_is_bounded_and_no_weight_grows(lenders):
    rows, likeness, public = map(np.array, zip(*lenders, strict=True))
    weights = np.minimum(rows, 1000.0) * likeness
    mask = choose_mask(weights, rows, public, Settings())
    anchored = (public | (rows >= 1600)).any()
    assert 0 <= mask.noise <= (Settings().most_noise if anchored else Settings().lone_noise) + 1e-9
    assert (mask.weights >= 0).all() and (mask.weights <= weights).all()
    assert np.array_equal(mask.weights[public], weights[public])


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
