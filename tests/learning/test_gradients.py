"""The NumPy trainer against PyTorch, and what the default method's gates and teacher do."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from l2pg.data.labels import SENTIMENT
from l2pg.learning.cnn import steps, training
from l2pg.learning.cnn.gradients import (
    TEACHER_TEMPERATURE,
    Objective,
    Teacher,
    Texts,
    add_gradients,
)
from l2pg.learning.cnn.training import Adam, Gates, train
from l2pg.learning.settings import Gating, Schedule, Settings
from l2pg.learning.task import Task
from l2pg.models.classifier import Classifier, softmax
from l2pg.models.cnn import BODY, CNN, FILTERS, HEAD, WIDTHS, random_body, random_head
from l2pg.network import gates as reference_gates
from l2pg.network.cnn import Network
from l2pg.network.convolution import pool_padded
from l2pg.network.distillation import distillation_loss

DIMENSIONS = 6
EVERY, POLAR = np.array([True, True, True]), np.array([True, False, True])


def normal(random, *shape, scale=1.0):
    return random.normal(0, scale, shape).astype(np.float32)


def network_weights(random):
    biases = {"filter_bias": normal(random, 300, scale=0.3), "head_bias": normal(random, 3)}
    return random_body(DIMENSIONS, 0) | random_head(3, 0) | biases


def reference_loss(network, rows, kept, objective, old_logits=None):
    """Eq. 12, summed over the rows, with `conv1d` and an ordinary dropout mask."""
    mask = torch.zeros(len(WIDTHS), FILTERS)
    mask[:, kept] = FILTERS / len(kept)
    peaks = pool_padded(network.inputs.batch(rows), network.filters)
    features = (peaks + network.filter_bias).relu() * mask.flatten()
    present = np.flatnonzero(objective.present)
    targets = torch.tensor(objective.targets[rows][:, present], dtype=torch.float32)
    loss = -(targets * network.classify(features)[:, present].log_softmax(dim=1)).sum()
    if teacher := objective.teacher:
        student = features @ torch.tensor(teacher.head).T + torch.tensor(teacher.bias)
        drift = distillation_loss(student[:, present], torch.tensor(old_logits[rows][:, present]))
        loss = loss + teacher.weight * len(rows) * drift
    return loss


@pytest.mark.parametrize("table", [False, True], ids=["vectors", "ids"])
@pytest.mark.parametrize("distil", [False, True], ids=["labels", "teacher"])
@settings(max_examples=12)
@given(
    lengths=st.lists(st.integers(1, 12), min_size=1, max_size=5),
    soft=st.booleans(),
    present=st.sampled_from([EVERY, POLAR]),
    filters=st.sampled_from([FILTERS, FILTERS // 2, 7]),
    seed=st.integers(0, 99),
)
def test_gradients_match_pytorch(table, distil, lengths, soft, present, filters, seed):
    random, lengths = np.random.default_rng(seed), [9, 2, *lengths]
    weights = network_weights(random)
    if table:  # Few ids, so that they repeat within a text and between texts.
        vectors = np.pad(normal(random, 7, DIMENSIONS), [(0, 1), (0, 0)])
        texts = Texts([random.integers(0, 7, length) for length in lengths], vectors)
        features = [vectors[ids] for ids in texts.features]
    else:
        features = [normal(random, length, DIMENSIONS).astype(np.float16) for length in lengths]
        texts = Texts(features)
    targets = softmax(normal(random, len(lengths), 3), present)
    targets = targets if soft else np.eye(3)[targets.argmax(axis=1)]
    old_logits, teacher = normal(random, len(lengths), 3), None
    if distil:
        answers = softmax(old_logits / TEACHER_TEMPERATURE, present)
        teacher = Teacher(random_head(3, 1)["head"], normal(random, 3), answers, 0.7)
    objective = Objective(targets * random.uniform(0.2, 3, (len(lengths), 1)), present, teacher)
    rows, kept = random.permutation(len(lengths))[1:], random.permutation(FILTERS)[:filters]

    network = Network(weights, features, seed=0)
    (0.3 * reference_loss(network, rows, kept, objective, old_logits)).backward()
    total = {name: np.ones_like(weight) for name, weight in weights.items()}
    add_gradients(total, weights, texts.batch(rows), objective, rows, kept, 0.3)
    for name in (*BODY, *HEAD):
        expected = network.get_parameter(name).grad.numpy()
        assert np.abs(expected).max() > 1e-3
        np.testing.assert_allclose(total[name] - 1, expected, rtol=1e-3, atol=1e-5, err_msg=name)


def test_adam_matches_pytorch():
    random = np.random.default_rng(0)
    weight = normal(random, 5, 4)
    adam, reference = Adam(weight), torch.tensor(weight)
    optimiser = torch.optim.Adam([reference])
    sizes = np.array([0, 1e-9, 1e-4, 1, 100], np.float32)[:, None]  # Epsilon rules the second.
    for rate in np.linspace(0.1, 0.01, 30).tolist():
        gradient = sizes * normal(random, 5, 4)
        reference.grad, optimiser.param_groups[0]["lr"] = torch.tensor(gradient), rate
        optimiser.step()
        adam.step(gradient, rate)
        np.testing.assert_allclose(weight, reference, atol=1e-5)


@pytest.mark.parametrize("bias", [0, 4])
def test_gates_match_pytorch(bias):
    past, current, upstream, w_z, w_b = normal(np.random.default_rng(0), 5, 3, 4, scale=2)
    reference = reference_gates.Gates(past.shape, bias)
    reference.load_state_dict({"w_z": torch.tensor(w_z), "w_b": torch.tensor(w_b)})
    expected = reference(torch.tensor(current), torch.tensor(past))
    expected.backward(torch.tensor(upstream))

    gates = Gates(past, Gating(bias, rate=0))
    gates.weights[:] = w_z, w_b
    gates.combine(current)
    np.testing.assert_allclose(current, expected.detach(), atol=1e-5)
    slopes = [reference.w_z.grad, reference.w_b.grad]
    np.testing.assert_allclose(gates.gradient(upstream), slopes, atol=1e-5)


def test_a_whole_gated_training_matches_pytorch(monkeypatch):
    """PyTorch is given the same rows and kept filters, and follows Algorithm 1 by itself."""
    random, halves = np.random.default_rng(0), []

    def watched(total, weights, batch, objective, rows, kept, scale):
        halves.append((rows, kept))
        add_gradients(total, weights, batch, objective, rows, kept, scale)

    monkeypatch.setattr(training, "add_gradients", watched)
    start, features = network_weights(random), list(normal(random, 9, 7, DIMENSIONS))
    objective = Objective(np.eye(3)[np.arange(9) % 3], EVERY)
    trained = train(start, Texts(features), objective, Schedule(5, 0.01, Gating(1, 0.5)), seed=0)

    network = Network(start, features, seed=0)
    gates = {name: reference_gates.Gates(start[name].shape, 1) for name in BODY}
    gate_weights = [weight for gate in gates.values() for weight in gate.parameters()]
    optimiser = torch.optim.Adam(
        [{"params": network.parameters(), "lr": 0.01}, {"params": gate_weights, "lr": 0.5}]
    )
    rates = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda done: 1 - done / 5)
    assert len(halves) == 10
    for step in range(5):
        first, second = halves[2 * step : 2 * step + 2]
        assert sorted([*first[0], *second[0]]) == list(range(9))
        assert sorted([*first[1], *second[1]]) == list(range(FILTERS))
        optimiser.zero_grad()
        combined = {}
        for name in BODY if step else ():
            weight = network.get_parameter(name)
            combined[weight] = gates[name](weight.data, torch.tensor(start[name]))
            weight.data = combined[weight].data
        (sum(reference_loss(network, *half, objective) for half in (first, second)) / 9).backward()
        for weight, result in combined.items():
            result.backward(weight.grad)
        optimiser.step()
        rates.step()
    for name, expected in network.arrays().items():
        np.testing.assert_allclose(trained[name], expected, atol=2e-5, err_msg=name)


def task(name, rows, seed, contrary=0.0):
    """One dimension tells the classes apart. A `contrary` share of the labels runs against it."""
    random, labels = np.random.default_rng(seed), 2 * (np.arange(rows) % 2)
    features = normal(random, rows, 8, 24, scale=0.5)
    signs = np.where(np.arange(rows) < contrary * rows, 1 - labels, labels - 1)
    features[:, :, 0] += 0.3 * signs[:, None]
    return Task(name, list(features), labels)


@pytest.fixture(scope="module")
def known():
    rows = task("lender", 1600, seed=0)
    return steps.contribution(steps.random_base(rows, Settings()), rows, Settings())


def before_and_after(known, rows, **changes):
    """The past and the classifier of a new domain, or of the lender when it gets more rows."""
    if rows.name == "lender":
        return known, steps.addition(known, (800, 0, 800), rows, Settings(**changes))
    return known, steps.transfer(known, rows, Settings(**changes))


@pytest.mark.parametrize("name", ["new", "lender"])
@pytest.mark.parametrize("labels", [10, 30])
def test_with_few_labels_the_gates_learn_and_pull_towards_the_past(
    known, name, labels, monkeypatch
):
    made = []

    def watched(*arguments):
        made.append(Gates(*arguments))
        return made[-1]

    def distance(**changes):
        past, now = before_and_after(known, task(name, labels, seed=1, contrary=0.3), **changes)
        return np.abs(now["filters"] - past["filters"]).mean()

    monkeypatch.setattr(training, "Gates", watched)
    free = distance(gates=False)
    assert made == []
    assert distance() < 0.95 * free
    assert made
    for gates in made:
        assert all(np.abs(weights).max() > 1e-4 for weights in gates.weights)


@pytest.mark.parametrize("name", ["new", "lender"])
@pytest.mark.parametrize("labels", [10, 30])
def test_distillation_keeps_answers_nearer_the_teachers(known, name, labels):
    lesson = task(name, labels, seed=1, contrary=0.5)

    def answers(weights):
        classifier = Classifier(CNN(weights), SENTIMENT, ("negative", "positive"))
        return classifier.probabilities(classifier.read(lesson.features))

    def drift(**changes):
        past, now = before_and_after(known, lesson, **changes)
        return np.abs(answers(now) - answers(past)).mean()

    free = drift(distil=False)
    assert drift() < free
    # An addition weighs its teacher by the numbers of rows, and takes no such setting.
    assert drift(distillation=(200,) * 4) < 0.9 * free
