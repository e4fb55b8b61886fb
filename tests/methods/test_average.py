import numpy as np
import pytest

from l2pg.methods import Domain
from l2pg.methods.average import average, rebuild


def domain(counts, value):
    shapes = {"filters": (1,), "filter_bias": (1,), "head": (3, 1), "head_bias": (3,)}
    return Domain(
        counts, {}, {name: np.full(shape, float(value)) for name, shape in shapes.items()}
    )


def test_lenders_weigh_as_their_rows_up_to_a_thousand():
    merged = average([domain((10, 0, 10), 51), domain((1000, 0, 1000), 0)])
    assert merged["filters"] == pytest.approx([1])


def test_a_binary_lender_weighs_less_and_lends_no_neutral_row():
    lenders = [domain((50, 0, 50), 6), domain((40, 20, 40), 0)]
    merged = average(lenders)
    assert merged["head"].ravel() == pytest.approx([1, 0, 1])
    assert merged["head_bias"] == pytest.approx([1, 0.1, 1])
    assert average(lenders, counts=(1, 0, 1))["filters"] == pytest.approx([5])


def test_a_rebuilt_classifier_leans_on_its_own_rows_as_they_grow():
    lenders = [domain((40, 20, 40), 0)]
    few, many = (rebuild(domain((n, n, n), 1), lenders) for n in (10, 400))
    assert (few["filters"][0], many["filters"][0]) == pytest.approx((0.1, 0.75))
    assert few["head_bias"] == pytest.approx([0.1, 0.64, 0.1])
