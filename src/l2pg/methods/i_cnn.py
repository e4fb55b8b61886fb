"""I-CNN: a network of its own for each domain."""

from dataclasses import dataclass

from l2pg.learning.task import Task
from l2pg.methods.memory import Memory
from l2pg.methods.sequential import Sequential
from l2pg.network.training import Trainer


@dataclass(frozen=True, kw_only=True)
class ICNN(Sequential):
    separable = True

    def lend(self, memory: Memory, task: Task) -> Memory:
        return memory

    def remember(self, trainer: Trainer, memory: Memory, task: Task) -> Memory:
        return memory.learned(task, classifier=trainer.arrays())

    def forget(self, memory: Memory, name: str) -> Memory:
        return memory.without(name)
