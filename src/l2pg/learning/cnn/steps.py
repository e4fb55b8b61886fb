"""The three ways in which a CNN learns: from the base, from a past, and from added rows."""

import math
from dataclasses import replace
from functools import cache
from itertools import permutations

import numpy as np

from l2pg.arrays import Array, Tensors
from l2pg.data.labels import SENTIMENT
from l2pg.encoders import bundled_cnn
from l2pg.learning.cnn.addition import rehearsal
from l2pg.learning.cnn.average import mean
from l2pg.learning.cnn.gradients import TEACHER_TEMPERATURE, Objective, Teacher, Texts
from l2pg.learning.cnn.training import class_weights, train
from l2pg.learning.settings import Settings, at
from l2pg.learning.task import Task
from l2pg.models.classifier import Classifier, read_encoded
from l2pg.models.cnn import CNN, HEAD, random_body, random_head


@cache
def bundled_base() -> Tensors:
    """The bundled encoder's CNN, with its outputs for the three classes."""
    network = bundled_cnn()
    head, bias = (network[name][: len(SENTIMENT)] for name in HEAD)
    return {**network, "head": head, "head_bias": bias + np.array(Settings.tilt, np.float32)}


def random_base(task: Task, settings: Settings) -> Tensors:
    """The seeded, untrained network from which contributions start, if the encoder brings none."""
    seed, dimensions = settings.seed_for("base"), task.features[0].shape[1]
    return random_body(dimensions, seed) | random_head(len(task.label_set), seed + 1)


def contribution(base: Tensors, task: Task, settings: Settings) -> Tensors:
    """The base, trained on these rows and on nothing else."""
    objective = _labels(task, settings.contribution_balance)
    schedule = settings.from_base(len(task), task.public)
    return train(base, Texts(task.features), objective, schedule, settings.seed_for("training"))


def transfer(past: Tensors, task: Task, settings: Settings) -> Tensors:
    """Eq. 12. The past is the start, the teacher, and what the gates hold on to."""
    objective = _labels(task, at(len(task), settings.balance))
    classes = task.label_set.with_rows(task.counts)
    before = Classifier(CNN(past), task.label_set, classes, settings.temperature)
    readings = before.read(task.features)
    if settings.distil:
        softened = replace(before, temperature=TEACHER_TEMPERATURE)
        answers = softened.probabilities(readings)  # Line 6
        weight = at(len(task), settings.distillation)
        teacher = Teacher(past["head"], past["head_bias"], answers, weight)
        objective = replace(objective, teacher=teacher)
    schedule, seed = settings.from_past(len(task)), settings.seed_for("training")
    trained = train(past, Texts(task.features), objective, schedule, seed)
    error = 1 - before.probabilities(readings)[np.arange(len(task)), task.labels].mean()
    return towards(past, trained, settings.stride(len(task), error))


def reordered(base: Tensors, task: Task, settings: Settings) -> Tensors | None:
    """A trained base with its classes in the order of these labels, if that is clearly another.

    Such labels have been confirmed, and a few steps could not unlearn the base's own order.
    """
    rows = task.take(np.arange(min(len(task), settings.reordering_rows)))
    present = np.flatnonzero(task.counts)
    logits = CNN(base).scores(read_encoded(CNN(base), rows.features))
    orders = np.tile(np.arange(len(task.label_set)), (math.factorial(len(present)), 1))
    orders[:, present] = list(permutations(present))
    fits = logits[np.arange(len(rows)), orders[:, rows.labels]]
    gains = fits[best := fits.sum(axis=1).argmax()] - fits[0]
    if gains.mean() <= settings.order_errors * max(gains.std(), 1) / math.sqrt(len(rows)):
        return None
    return {**base, **{name: base[name][orders[best]] for name in HEAD}}


def addition(start: Tensors, earlier: tuple[int, ...], task: Task, settings: Settings) -> Tensors:
    """A network that has learned the `earlier` counts of rows goes on, without them."""
    teacher = Classifier(CNN(start), task.label_set, task.label_set.with_rows(earlier))
    plan = rehearsal(task, earlier, teacher, settings)
    objective = Objective(plan.targets, np.add(earlier, task.counts) > 0)
    seed = settings.seed_for(earlier)
    return train(start, Texts(plan.features), objective, plan.schedule, seed, plan.rows)


def towards(start: Tensors, end: Tensors, share: float) -> Tensors:
    return {name: mean([start, end], name, np.array([1 - share, share])) for name in start}


def _labels(task: Task, balance: float) -> Objective:
    counts = np.array(task.counts)
    targets: Array = np.diag(class_weights(counts, balance))[task.labels]
    return Objective(targets, counts > 0)
