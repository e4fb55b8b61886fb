"""LSC against its appendix. Words are small integers; columns run from negative to positive."""

from functools import reduce

import numpy as np
import pytest
from method_support import classifier_of, probabilities

from l2pg.errors import InputError
from l2pg.methods import Memory, Task
from l2pg.methods.lsc import LSC
from l2pg.methods.lsc_descent import Document, Penalty, descend, gradient
from l2pg.methods.naive_bayes import NBST, target_and_past


def task(name, *rows):
    features = [np.array(words, dtype=np.int64) for _, words in rows]
    return Task(name, features, np.array([label for label, _ in rows]))


def slopes(virtual, prior, repeats, label, smoothing):
    normalisers = smoothing * len(virtual) + virtual.sum(axis=0)
    words = np.arange(len(virtual))
    return gradient(virtual, normalisers, np.log(prior), words, repeats, label, smoothing)


def example(seed, classes):
    random = np.random.default_rng(seed)
    repeats = random.permutation([0, 0, 1, 1, 2, 3])
    return random.uniform(0, 5, (6, classes)), random.dirichlet([5] * classes), repeats


def loss(virtual, prior, repeats, label, smoothing):
    """Eq. 14, with a term for every class."""
    likelihood = (smoothing + virtual) / (smoothing + virtual).sum(axis=0)
    joint = prior * np.prod(likelihood ** repeats[:, None], axis=0)
    return np.log(joint.sum()) - np.log(2 * joint[label])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("lam", [0.1, 1.0])
def test_gradient_is_equations_16_to_19(seed, lam):
    virtual, prior, n = example(seed, 2)
    (x_neg, x_pos), (p_neg, p_pos) = virtual.T, prior
    z_pos, z_neg = lam * len(n) + x_pos.sum(), lam * len(n) + x_neg.sum()
    g = (z_pos / z_neg) ** n.sum()  # Eq. 15
    dg_pos = n.sum() * (z_pos / z_neg) ** (n.sum() - 1) / z_neg
    dg_neg = n.sum() * (z_pos / z_neg) ** (n.sum() - 1) * -z_pos / z_neg**2
    against = p_neg / p_pos * np.prod(((lam + x_neg) / (lam + x_pos)) ** n)
    in_favour = p_pos / p_neg * np.prod(((lam + x_pos) / (lam + x_neg)) ** n)

    eq16 = (n / (lam + x_pos) + against * dg_pos) / (1 + against * g) - n / (lam + x_pos)
    eq17 = (n / (lam + x_neg) * g + dg_neg) / (in_favour + g)
    eq18 = (n / (lam + x_pos) + against * dg_pos) / (1 + against * g) - dg_pos * 1 / g
    eq19 = eq17 - (n / (lam + x_neg) * g + dg_neg) / g

    np.testing.assert_allclose(slopes(virtual, prior, n, 1, lam).T, [eq17, eq16], atol=1e-12)
    np.testing.assert_allclose(slopes(virtual, prior, n, 0, lam).T, [eq19, eq18], atol=1e-12)


@pytest.mark.parametrize(("classes", "label"), [(2, 0), (2, 1), (3, 0), (3, 1), (3, 2)])
def test_gradient_matches_finite_differences(classes, label):
    virtual, *rest = *example(7, classes), label, 0.1
    steps = 1e-6 * np.eye(virtual.size).reshape(-1, *virtual.shape)
    expected = [
        (loss(virtual + step, *rest) - loss(virtual - step, *rest)) / 2e-6 for step in steps
    ]
    np.testing.assert_allclose(slopes(virtual, *rest).ravel(), expected, atol=1e-7)


def test_gradient_of_a_worked_example():
    virtual = np.array([[3.0, 0], [1, 2], [0, 4]])
    arguments = virtual, np.array([0.5, 0.5]), np.array([2, 0, 1]), 0, 1.0
    assert np.exp(-loss(*arguments)) / 2 == pytest.approx(0.871814, abs=1e-6)
    expected = [[-0.009156, 0.054937, -0.073249], [0.213643, -0.042729, -0.017091]]
    np.testing.assert_allclose(slopes(*arguments).T, expected, atol=1e-6)


def test_gradient_survives_a_document_whose_products_overflow():
    virtual, prior, repeats = example(0, 2)
    by_label = np.array([slopes(virtual, prior, repeats * 10**5, label, 0.1) for label in (0, 1)])
    assert np.isfinite(by_label).all()
    assert np.abs(by_label).max() > 1


@pytest.mark.parametrize("classes", [2, 3])
def test_descent_matches_a_plain_loop(classes):
    start, prior, _ = example(1, classes)
    texts = [example(seed, classes)[2] for seed in range(6)] + [np.zeros(6, dtype=np.int64)]
    penalty = Penalty(np.array([0, 0.1, 0.2] * 2), example(2, classes)[0])
    rates = np.array([9.0, 2.0])

    expected, clipped = start.copy(), False
    for rate in rates:
        for row, n in enumerate(texts):
            slope = slopes(expected, prior, n, row % classes, 0.1)
            slope += penalty.strength[:, None] * (expected - penalty.anchors)
            expected[n > 0] -= rate * slope[n > 0]
            clipped |= (expected < 0).any()
            expected = expected.clip(0)
    assert clipped

    documents = [Document(n.nonzero()[0], n[n > 0], row % classes) for row, n in enumerate(texts)]
    found = descend(start, documents, np.log(prior), penalty, 0.1, rates)
    np.testing.assert_allclose(found, expected, atol=1e-9)


def penalties(variant):
    """Word 1 is in both sets, word 2 in V_S, words 3 and 4 in V_T, and word 5 in neither."""
    method = LSC(variant=variant, smoothing=0.1, min_votes=2)
    tasks = [
        task("a", (0, [2, 2]), (2, [1, 1])),
        task("b", (0, [2, 2, 3]), (2, [1, 1, 5])),
        task("c", (0, [1, 5]), (2, [2, 3])),
        task("t", (0, [1, 2, 3, 5]), (2, [2, 4, 4, 5])),
    ]
    target, past = target_and_past(reduce(method.lend, tasks, Memory()), "t")
    pooled = past.counts + target
    assert pooled.occurrences.tolist() == [[2, 4], [5, 2], [2, 1], [0, 2], [2, 2]]
    return method.penalties(target, past, pooled)


def test_coded_penalties():
    strength, anchors = penalties("coded")
    np.testing.assert_allclose(strength, [0.1, 0.1, 0.1, 0.1, 0])
    np.testing.assert_allclose(anchors[:2], [[2 / 3, 4 * 2 / 3], [5 * 2 / 3, 2 / 3]])
    np.testing.assert_allclose(anchors[2:4], [[3 * 11 / 12, 3 / 12], [2 / 22, 2 * 21 / 22]])


def test_published_penalties():
    strength, anchors = penalties("published")
    np.testing.assert_allclose(strength, [0.2, 0.1, 0.1, 0.1, 0])
    np.testing.assert_allclose(anchors[0], [(2 / 3 + 1) / 2, (4 * 2 / 3 + 0) / 2])
    np.testing.assert_allclose(anchors[1:4], [[5 * 2 / 3, 2 / 3], [1, 0], [0, 2]])


def test_variants_bring_their_own_settings():
    coded, published = LSC(epochs=2), LSC(epochs=2, variant="published")
    assert (coded.pseudocount, published.pseudocount, LSC(smoothing=2).pseudocount) == (0.1, 1, 2)
    np.testing.assert_allclose(coded.rates(), [5 / 1.05, 5 / 1.1])
    np.testing.assert_allclose(published.rates(), [0.1, 0.1])
    with pytest.raises(InputError, match="coded or published"):
        LSC(variant="other")


PAST = task("past", *[(0, [1, 3]), (2, [2, 4])] * 10)
CONTRARY = task("t", *[(0, [2]), (2, [1])] * 3)


def predictions(method, *tasks, words):
    memory = reduce(method.learn, tasks, Memory())
    classes = classifier_of(memory, "t").classes
    return [classes[probabilities(memory, "t", [word]).argmax()] for word in words]


def test_the_target_overrules_the_past_only_on_its_own_words():
    assert predictions(NBST(), PAST, CONTRARY, words=[1, 3]) == ["negative", "negative"]
    assert predictions(LSC(), PAST, CONTRARY, words=[1, 3]) == ["positive", "negative"]


def test_added_rows_bring_a_class_and_keep_what_descent_found():
    neutral = task("t", *[(1, [5])] * 3)
    found = predictions(LSC(), PAST, CONTRARY, neutral, words=[2, 5, 1])
    assert found == ["negative", "neutral", "positive"]


def test_old_domains_stay_as_they_were_and_cannot_be_removed():
    before = LSC().learn(Memory(), PAST)
    after = LSC().learn(before, CONTRARY)
    assert after.domains["past"] is before.domains["past"]
    assert after.domains["t"].borrowed_from == ("past",)
    with pytest.raises(NotImplementedError, match="cannot remove"):
        LSC().forget(after, "past")
