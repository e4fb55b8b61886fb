"""What a domain is compared with: no labels of its own, and no other client's."""

from dataclasses import replace

import numpy as np

from l2pg.arrays import Array
from l2pg.learning.cnn.training import class_weights
from l2pg.learning.kinds.logistic import Problem, Recipe, logits_of, solve
from l2pg.learning.learner import Learner
from l2pg.learning.lesson import Lesson
from l2pg.learning.merge import Merge
from l2pg.learning.settings import Settings, at
from l2pg.learning.snapshot import DEFAULT_METHOD, Domain, Snapshot
from l2pg.learning.task import Task
from l2pg.models.cascade import Cascade
from l2pg.models.classifier import softmax
from l2pg.models.linear import FORM
from l2pg.parallel import single_threaded_blas


def cascade_before(snapshot: Snapshot, lesson: Lesson) -> Cascade | None:
    """What answers for the lesson's domain before it is learned, among the classes it will have."""
    if domain := snapshot.domains.get(lesson.name):
        return snapshot.cascade(replace(domain, distilled=None))
    general = None if lesson.kind.own_classes else snapshot.general
    return snapshot.cascade(general).among(lesson.classes) if general else None


def cascade_without(snapshot: Snapshot, name: str) -> Cascade | None:
    """What would answer for a learned domain if it had given no labels, where that can be known."""
    domain = snapshot.domains[name]
    if snapshot.method != DEFAULT_METHOD or snapshot.predict_only or domain.kind.own_classes:
        return None
    others = Merge().with_general(snapshot.without(name))
    classes = domain.label_set.with_rows(domain.counts)
    return others.cascade(others.general).among(classes) if others.general else None


def domain_alone(learner: Learner, learned: Snapshot, lesson: Lesson) -> Domain | None:
    """What the domain's own rows give without another client's, if that can still be known."""
    domain = replace(learned.domains[lesson.name], distilled=None)
    fits = {name: fit for name in domain.fits if (fit := learner.alone(learned, name, lesson))}
    return replace(domain, fits=fits) if fits else None


def better_alone(chances: Array, learned: Lesson, unseen: Lesson, settings: Settings) -> Array:
    """These `chances` of learning alone, or a linear probe's if that is more accurate.

    A large network learns little from a few rows, and so would flatter the gain from transfer.
    """
    task, scored = (next(iter(each.tasks.values())) for each in (learned, unseen))
    usable = len(task) and len(scored) == len(unseen) and scored.features[0].ndim > 1
    if learned.kind.own_classes or not usable:
        return chances
    both = chances, probe(task, scored, settings)
    return max(both, key=lambda each: np.sum(each.argmax(axis=1) == unseen.labels))


def probe(task: Task, scored: Task, settings: Settings) -> Array:
    """Logistic regression on the mean of a text's vectors: its chances for the `scored` rows."""
    counts = np.array(task.counts)
    targets = np.diag(class_weights(counts, at(len(task), settings.probe_balance)))[task.labels]
    problem = Problem({FORM: task.mean_vectors()}, targets, counts > 0, [{}])
    with single_threaded_blas():
        head = solve(problem, Recipe({FORM: 1}, at(len(task), settings.probe_penalty)))
        return softmax(logits_of(head, {FORM: scored.mean_vectors()}), counts > 0)
