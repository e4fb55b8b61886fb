"""S-CNN: one CNN and one head, fine-tuned on each domain in turn."""

from dataclasses import dataclass, replace

import numpy as np

from l2pg.arrays import Tensors
from l2pg.learning.task import Task
from l2pg.methods.memory import Domain, Memory
from l2pg.methods.sequential import Sequential
from l2pg.network.training import Trainer


@dataclass(frozen=True, kw_only=True)
class SCNN(Sequential):
    l2: float = 0.003

    def head(self, memory: Memory, task: Task) -> Tensors:
        return {} if memory.shared else super().head(memory, task)

    def remember(self, trainer: Trainer, memory: Memory, task: Task) -> Memory:
        memory = memory.learned(task, borrowed_from=memory.domains, classifier={})
        counts = np.sum([domain.counts for domain in memory.domains.values()], axis=0)
        general = Domain(tuple(counts.tolist()), {})
        return replace(memory, shared=trainer.arrays(), general=general)
