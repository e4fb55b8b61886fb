"""The paper's mechanism acts in the default method, however few the labels."""

from dataclasses import replace

import numpy as np
import pytest
from support import reviews

from l2pg.data.labels import SENTIMENT
from l2pg.encoders import resolve
from l2pg.learning.cnn import steps
from l2pg.learning.lesson import encode_lesson
from l2pg.learning.merge import Merge
from l2pg.learning.settings import Settings
from l2pg.learning.snapshot import DEFAULT_METHOD, Snapshot
from l2pg.models.classifier import Classifier
from l2pg.models.cnn import CNN


@pytest.fixture(scope="module")
def task(tiny):
    def make(topic, count, contrary=False):
        texts, labels = reviews(topic, count)
        labels = labels[::-1] if contrary else labels
        [found] = encode_lesson(topic, texts, labels, [resolve(tiny)]).lesson.tasks.values()
        return found

    return make


@pytest.fixture(scope="module")
def past(task):
    kettles = task("kettle", 60)
    return steps.contribution(steps.random_base(kettles, Settings()), kettles, Settings())


def chances(weights, rows):
    classifier = Classifier(CNN(weights), SENTIMENT, ("negative", "positive"))
    return classifier.probabilities(classifier.read(rows.features))


def learn(how, past, rows, **settings):
    if how == "add":
        return steps.addition(past, (100, 0, 100), rows, Settings(**settings))
    return steps.transfer(past, rows, Settings(**settings))


@pytest.mark.parametrize("how", ["new", "add"])
@pytest.mark.parametrize("count", [10, 30, 100])
def test_the_gates_hold_the_filters_nearer_to_the_past(task, past, how, count):
    rows = task("hotel", count, contrary=True)
    gated, free = (
        np.linalg.norm(learn(how, past, rows, gates=gates)["filters"] - past["filters"])
        for gates in (True, False)
    )
    assert 0 < gated < 0.98 * free


@pytest.mark.parametrize("how", ["new", "add"])
@pytest.mark.parametrize("count", [10, 30, 100])
def test_distillation_holds_the_answers_nearer_to_the_past(task, past, how, count):
    rows = task("hotel", count, contrary=True)
    taught, free = (
        np.abs(chances(learn(how, past, rows, distil=distil), rows) - chances(past, rows)).mean()
        for distil in (True, False)
    )
    assert 0 < taught < free


def test_labels_that_the_past_already_knows_hardly_move_it(task, past):
    known, contrary = (
        np.linalg.norm(learn("new", past, task("kettle", 30, each))["filters"] - past["filters"])
        for each in (False, True)
    )
    assert 0 < known < contrary / 10


def test_a_small_domain_takes_the_settings_temperature(tiny):
    snapshot = Snapshot.empty(DEFAULT_METHOD, resolve(tiny))
    merge = Merge(replace(Settings(), temperature=2.5))
    learned = merge.learn(
        snapshot, encode_lesson("hotel", *reviews("hotel", 10), snapshot.encoders).lesson
    )
    assert learned.cascade(learned.domains["hotel"]).stages[0].classifier.temperature == 2.5
