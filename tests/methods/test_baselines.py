"""What defines each neural method."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from method_support import classifier_of
from support import features_of, reviews

from l2pg.data.labels import SENTIMENT
from l2pg.encoders import SCRATCH
from l2pg.encoders.words import hash_words
from l2pg.methods import Memory, Task
from l2pg.methods.hat import HAT
from l2pg.methods.i_cnn import ICNN
from l2pg.methods.l2pg import L2PG, L2PGLiteral, L2PGNoDistillation
from l2pg.methods.lwf import LWF
from l2pg.methods.mtl import MTL
from l2pg.methods.s_cnn import SCNN
from l2pg.methods.ucl import UCL
from l2pg.network.cnn import Network


def task(topic, count=20, flip=False):
    texts, labels = reviews(topic, count)
    labels = np.array([SENTIMENT.index(label) for label in labels])
    features = [features_of(text, SCRATCH) for text in texts]
    return Task(topic, features, 2 - labels if flip else labels)


KETTLE, HOTEL, FILM = task("kettle"), task("hotel"), task("film")


def memories(method, *tasks):
    found = [Memory()]
    for each in tasks:
        found.append(method.learn(found[-1], each))
    return found[1:]


def logits(memory, name, texts):
    classifier = classifier_of(memory, name, SCRATCH)
    return classifier.model.scores(classifier.read(texts))[:, classifier.present]


def distance(a, b, name="filters"):
    return np.abs(a.shared[name] - b.shared[name])


@pytest.mark.parametrize("method", [L2PG, L2PGLiteral, LWF, HAT, UCL])
def test_old_heads_stay_fixed_while_the_cnn_moves(method):
    first = method(epochs=3).learn(Memory(), KETTLE)
    head = {name: array.copy() for name, array in first.domains["kettle"].classifier.items()}
    second = method(epochs=3).learn(first, HOTEL)
    np.testing.assert_equal(dict(second.domains["kettle"].classifier), head)
    assert distance(first, second).max() > 0


def test_s_cnn_has_one_head_for_all():
    memory = memories(SCNN(epochs=3), KETTLE, HOTEL)[-1]
    kettle, hotel = (classifier_of(memory, name, SCRATCH).model for name in memory.domains)
    assert kettle.weights["head"] is hotel.weights["head"]


def test_i_cnn_ignores_the_past():
    after, alone = (memories(ICNN(epochs=3), *tasks)[-1] for tasks in ((KETTLE, HOTEL), (HOTEL,)))
    np.testing.assert_equal(after.domains["hotel"].classifier, alone.domains["hotel"].classifier)


def test_the_vocabulary_grows_from_training_rows_only():
    features = [*KETTLE.features[:-1], hash_words(["heldout"])]
    split = replace(KETTLE, features=features, development=np.array([18, 19]))
    first, second = memories(SCNN(epochs=1), split, HOTEL)
    known = [
        np.isin(hash_words(["kettle", "hotel", "heldout"]), m.shared["vocabulary"])
        for m in (first, second)
    ]
    assert [each.tolist() for each in known] == [[True, False, False], [True, True, False]]


def test_literal_gates_pin_the_cnn_and_carry_over():
    long = task("hotel", 200)
    long = replace(long, development=np.array([0, 1]))
    first, gated, third = memories(L2PGLiteral(epochs=1), KETTLE, long, FILM)
    free = LWF(epochs=1).learn(first, long)
    assert distance(first, gated).mean() < 0.75 * distance(first, free).mean()
    assert first.state == {}
    assert np.abs(gated.state["filters.w_z"]).max() > 0
    # One step an epoch never combines, so these are the weights that the last task left.
    np.testing.assert_array_equal(third.state["filters.w_z"], gated.state["filters.w_z"])


def test_the_ablation_differs_by_distillation_alone():
    ablated, zero, full = (
        memories(method, KETTLE, HOTEL)[-1]
        for method in (L2PGNoDistillation(epochs=2), L2PG(epochs=2, distillation=0), L2PG(epochs=2))
    )
    assert distance(ablated, zero).max() == 0 < distance(ablated, full).max()


def test_hats_masks_protect_claimed_units():
    opposite = replace(task("kettle", flip=True), name="opposite")
    first, second = memories(HAT(epochs=10), KETTLE, opposite)
    claimed, columns = (first.state[layer] == 1 for layer in ("filters", "table"))
    assert 0 < claimed.sum() < 300
    assert (second.state["filters"] >= first.state["filters"]).all()
    assert distance(first, second, "filter_bias")[claimed].max() == 0
    assert distance(first, second, "table")[:, columns].max() == 0
    assert distance(first, second, "table")[:, ~columns].max() > 0
    before, after = (logits(memory, "kettle", KETTLE.features) for memory in (first, second))
    np.testing.assert_array_equal(before, after)


def test_hats_sparsity_leaves_more_units_free():
    used = [
        HAT(epochs=20, sparsity=c).learn(Memory(), KETTLE).state["filters"].sum() for c in (0, 50)
    ]
    assert used[1] < used[0]


def test_ucls_penalty_is_nonzero_and_grows_with_distance():
    memory = UCL(epochs=2, rho_rate=0).learn(Memory(), KETTLE)
    start = {**memory.shared, **memory.domains["kettle"].classifier}
    trainer = UCL().trainer(Network(start, KETTLE.features, 0), memory, KETTLE)
    at_rest = trainer.penalty().item()
    with torch.no_grad():
        trainer.network.filter_bias[0] += 2
    # Q / 2 = 2 x 2 / 2, as the filter is as certain as it began; H is near 0.
    assert trainer.penalty().item() - at_rest == pytest.approx(2, rel=0.05)
    assert at_rest > 0


def test_ucl_holds_certain_filters_and_frees_uncertain_ones():
    first = UCL(epochs=2).learn(Memory(), KETTLE)
    rho = first.state["rho"].copy()
    rho[:50] -= 3
    rho[50:100] += 3
    second = UCL(epochs=20).learn(replace(first, state={"rho": rho}), task("hotel", flip=True))
    moved = distance(first, second)[:3].mean(axis=(0, 2))
    assert moved[:50].mean() < moved[50:].mean() / 5


def test_mtl_shares_the_cnn_and_fits_opposite_heads():
    opposite = replace(task("kettle", flip=True), name="opposite")
    memory = MTL().learn_together([KETTLE, opposite])
    for each in (KETTLE, opposite):
        assert list(2 * logits(memory, each.name, each.features).argmax(1)) == list(each.labels)
