"""Add rows to one of the papers' networks, by the same plan as the default method."""

import numpy as np
import torch
from torch import Tensor

from l2pg.arrays import Array, Tensors
from l2pg.encoders import SCRATCH
from l2pg.learning.cnn.addition import Rehearsal, rehearsal
from l2pg.learning.settings import Settings
from l2pg.learning.task import Task
from l2pg.models.classifier import Classifier
from l2pg.models.cnn import CNN, WordCNN
from l2pg.network.cnn import Network
from l2pg.network.convolution import Batch
from l2pg.network.inputs import is_hashed
from l2pg.network.lifelong import Gating, LifelongTrainer
from l2pg.network.training import Schedule


def add_rows(
    start: Tensors, earlier: tuple[int, ...], task: Task, seed: int, device: str
) -> dict[str, Array]:
    """`earlier` counts the labels behind `start`, which is both the past and the teacher."""
    model = WordCNN(start) if is_hashed(task.features) else CNN(start)
    teacher = Classifier(model, task.label_set, task.label_set.with_rows(earlier))
    plan = rehearsal(task, earlier, teacher, Settings().on(SCRATCH))
    counts = tuple(np.add(earlier, task.counts).tolist())
    trainer = AdditionTrainer(Network(start, plan.features, seed, device), plan, counts)
    trainer.fit(plan.rows)
    return trainer.arrays()


class AdditionTrainer(LifelongTrainer):
    """The plan's targets already hold the teacher's part of the loss."""

    def __init__(self, network: Network, plan: Rehearsal, counts: tuple[int, ...]) -> None:
        steps = plan.schedule
        super().__init__(
            network,
            plan.targets.argmax(axis=1),
            counts,
            Schedule(steps.epochs(len(plan.rows)), rate=steps.rate, anneal=True),
            teacher={},
            distillation=0,
            gating=steps.gating and Gating(*steps.gating),
        )
        self.mixed = torch.tensor(plan.targets, dtype=torch.float32, device=network.device)

    def loss(self, features: Tensor, batch: Batch) -> Tensor:
        chances = torch.log_softmax(self.logits(features, batch), dim=1).masked_fill(self.absent, 0)
        return -(self.mixed[batch.rows] * chances).sum(dim=1).mean()
