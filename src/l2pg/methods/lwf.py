"""LWF-T: learning without forgetting, for text. It is L2PG without the gates."""

from dataclasses import dataclass

from l2pg.methods.memory import Memory, Task
from l2pg.methods.sequential import Sequential
from l2pg.network.cnn import Network
from l2pg.network.lifelong import Gating, LifelongTrainer
from l2pg.network.training import Trainer


@dataclass(frozen=True, kw_only=True)
class LWF(Sequential):
    distillation: float = 1.0

    @property
    def gating(self) -> Gating | None:
        return None

    def trainer(self, network: Network, memory: Memory, task: Task) -> Trainer:
        if not memory.latest:
            return super().trainer(network, memory, task)
        return LifelongTrainer(
            network,
            task.labels,
            task.counts,
            self.schedule(memory, task),
            teacher=memory.classifier(memory.latest),
            distillation=self.distillation,
            gating=self.gating,
            carried=memory.state,
        )
