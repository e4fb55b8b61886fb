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

_WINNING = 0.55  # The least that a label's target may be, so that a correction takes.


def add_rows(
    start: Tensors, earlier: tuple[int, ...], task: Task, seed: int, device: str
) -> dict[str, Array]:
    """`earlier` counts the labels behind `start`, which is both the past and the teacher."""
    trainer = AdditionTrainer(Network(start, task.features, seed, device), start, earlier, task)
    trainer.fit(np.arange(len(task)))
    return trainer.arrays()


class AdditionTrainer(LifelongTrainer):
    """Eq. 12 at temperature 1, with the labels and the teacher weighed by their rows.

    Two cross-entropies then add up to one, against a mixed target. A label that the teacher
    gets wrong weighs just enough more to win. So a file of one class, or of nothing but
    corrections, moves the network no further than its own rows ask.
    """

    def __init__(
        self, network: Network, start: Tensors, earlier: tuple[int, ...], task: Task
    ) -> None:
        share = len(task) / (len(task) + sum(earlier))
        schedule, gating = frozen_steps.addition(len(task), share)
        counts = tuple(np.add(earlier, task.counts).tolist())
        teacher = Classifier(start, classes_of(earlier))
        super().__init__(
            network, task.labels, counts, schedule, teacher=teacher, distillation=1, gating=gating
        )
        given = nn.functional.one_hot(self.labels, len(counts)).float()
        taught = torch.zeros_like(given)
        taught[:, np.flatnonzero(earlier)] = torch.softmax(self.targets, dim=1)
        agreement = (taught * given).sum(dim=1, keepdim=True)
        needed = (_WINNING - agreement) / (1 - agreement).clamp(min=1e-6)
        weight = share * self.class_weights[self.labels, None]
        self.mixed = torch.lerp(taught, given, needed.maximum(weight / (weight + 1 - share)))

    def loss(self, features: Tensor, batch: Batch) -> Tensor:
        chances = torch.log_softmax(self.logits(features, batch), dim=1).masked_fill(self.absent, 0)
        return -(self.mixed[batch.rows] * chances).sum(dim=1).mean()
