"""Add rows to a network whose earlier rows are gone."""

import numpy as np
import torch
from torch import Tensor, nn

from l2pg.arrays import Array, Tensors
from l2pg.inference import Classifier
from l2pg.methods import frozen_steps
from l2pg.methods.memory import Task, classes_of
from l2pg.network.cnn import Network
from l2pg.network.convolution import Batch
from l2pg.network.lifelong import LifelongTrainer

_WINNING = 0.6  # The least that a label's target may be, so that a correction takes.


def add_rows(
    start: Tensors, earlier: tuple[int, ...], task: Task, seed: int, device: str
) -> dict[str, Array]:
    """`earlier` counts the labels behind `start`, which is both the past and the teacher.

    The teacher is also heard on the task's anchors. Without them, nothing would tell a file
    of complaints from a domain in which everything is one.
    """
    features, labels = list(task.features), task.labels
    if task.anchors:  # Only of classes that the teacher knows: it would misplace the others.
        anchors = task.anchors.take(np.flatnonzero(np.array(earlier)[task.anchors.labels]))
        features, labels = [*features, *anchors.features], np.append(labels, anchors.labels)
    new, held = np.split(np.arange(len(labels)), [len(task)])
    rows = np.append(np.tile(new, max(1, round(len(held) / len(new) / 2))), held)
    network = Network(start, features, seed, device)
    trainer = AdditionTrainer(
        network, labels, Classifier(start, classes_of(earlier)), earlier, task, len(rows)
    )
    trainer.fit(rows)
    return trainer.arrays()


class AdditionTrainer(LifelongTrainer):
    """Eq. 12 at temperature 1, with the labels and the teacher weighed by their rows.

    Two cross-entropies then add up to one, against a mixed target. A label that the teacher
    gets wrong weighs just enough more to win, and an anchor's label weighs nothing.
    """

    def __init__(
        self,
        network: Network,
        labels: Array,
        teacher: Classifier,
        earlier: tuple[int, ...],
        task: Task,
        epoch_rows: int,
    ) -> None:
        share = len(task) / (len(task) + sum(earlier))
        schedule, gating = frozen_steps.addition(len(task), epoch_rows, share)
        counts = tuple(np.add(earlier, task.counts).tolist())
        super().__init__(
            network, labels, counts, schedule, teacher=teacher, distillation=1, gating=gating
        )
        given = nn.functional.one_hot(self.labels, len(counts)).float()
        taught = torch.zeros_like(given)
        taught[:, np.flatnonzero(earlier)] = torch.softmax(self.targets, dim=1)
        agreement = (taught * given).sum(dim=1, keepdim=True)
        needed = (_WINNING - agreement) / (1 - agreement).clamp(min=1e-6)
        balanced = share * self.class_weights[self.labels, None]
        weight = needed.maximum(balanced / (balanced + 1 - share))
        weight[len(task) :] = 0
        self.mixed = torch.lerp(taught, given, weight)

    def loss(self, features: Tensor, batch: Batch) -> Tensor:
        chances = torch.log_softmax(self.logits(features, batch), dim=1).masked_fill(self.absent, 0)
        return -(self.mixed[batch.rows] * chances).sum(dim=1).mean()
