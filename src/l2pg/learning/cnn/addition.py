"""How to add rows to a network whose earlier rows are gone."""

from dataclasses import dataclass

import numpy as np

from l2pg.arrays import Array
from l2pg.learning.cnn.training import class_weights
from l2pg.learning.settings import Schedule, Settings
from l2pg.learning.task import Task
from l2pg.models.classifier import Classifier


@dataclass(frozen=True, eq=False)
class Rehearsal:
    """The added texts, then the anchors, each with its target. `rows` are those of one epoch."""

    features: list[Array]
    targets: Array
    rows: Array
    schedule: Schedule


def rehearsal(
    task: Task, earlier: tuple[int, ...], teacher: Classifier, settings: Settings
) -> Rehearsal:
    """Eq. 12 at temperature 1, with the labels and the teacher weighed by their rows.

    Two cross-entropies then add up to one, against a mixed target. A label that the teacher
    gets wrong weighs just enough more to win. The teacher is also heard on the task's anchors.
    Without them, nothing would tell a file of complaints from a domain in which everything is one.
    """
    share = len(task) / (len(task) + sum(earlier))
    features, targets = list(task.features), np.eye(len(earlier))[task.labels]
    if settings.distil:
        if task.anchors:  # Only of classes that the teacher knows: it would misplace the others.
            known = np.flatnonzero(np.array(earlier)[task.anchors.labels])
            features += task.anchors.take(known).features
        given, targets = targets, teacher.probabilities(teacher.read(features))
        taught = targets[: len(task)]
        agreement = (taught * given).sum(axis=1)
        needed = (settings.winning - agreement) / np.maximum(1 - agreement, 1e-6)
        balanced = share * class_weights(np.add(earlier, task.counts), 0.5)[task.labels]
        taught += np.maximum(needed, balanced / (balanced + 1 - share))[:, None] * (given - taught)
    new, held = np.split(np.arange(len(features)), [len(task)])
    rows = np.append(np.tile(new, max(1, round(len(held) / len(new) / 2))), held)
    return Rehearsal(features, targets, rows, settings.addition(len(task), share))
