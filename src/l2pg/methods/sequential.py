"""What the paper's neural methods share: one network that passes from domain to domain."""

from dataclasses import dataclass, replace

import numpy as np

from l2pg.arrays import Array, Tensors
from l2pg.learning.task import Task
from l2pg.methods.addition import add_rows
from l2pg.methods.base import Method
from l2pg.methods.memory import Memory
from l2pg.models.cnn import HEAD, random_body, random_head
from l2pg.network.cnn import Network
from l2pg.network.inputs import dimensions, grow_vocabulary, is_hashed
from l2pg.network.training import Schedule, Trainer

FEW_ROWS = 100  # Below this there is nothing to spare for early stopping.


@dataclass(frozen=True, kw_only=True)
class Sequential(Method):
    """Fine-tunes the shared CNN under a new head. Subclasses add their way of holding the past.

    Training stops after `patience` epochs without a better development score. A network
    that starts untrained gains more slowly, and gets twice as many.
    """

    epochs: int = 20
    patience: int = 3
    rate: float = 1e-3
    l2: float = 0.0

    def learn(self, memory: Memory, task: Task) -> Memory:
        seed = self.seed_for(task.name, memory.counts_after(task))
        if task.name in memory.domains:
            return self.add(memory, task, seed)
        rows, development = self.split(task)
        start = {**self.start(memory, task), **self.head(memory, task)}
        if is_hashed(task.features):
            start |= grow_vocabulary(start, task.take(rows).features, seed)
        network = Network(start, task.features, seed, self.device)
        trainer = self.trainer(network, memory, task)
        trainer.fit(rows, development)
        return self.remember(trainer, memory, task)

    def add(self, memory: Memory, task: Task, seed: int) -> Memory:
        """Added rows train a copy of the network, which becomes the domain's own."""
        domain = memory.domains[task.name]
        start = memory.weights(domain)
        if is_hashed(task.features):
            start["table"] = start["table"] * start.pop("table_scale", 1)
            start |= grow_vocabulary(start, task.features, seed)
        classifier = add_rows(start, domain.counts, task, seed, self.device)
        return memory.learned(task, classifier=classifier)

    def schedule(self, memory: Memory, task: Task) -> Schedule:
        patience = self.patience if memory.shared else 2 * self.patience
        # An epoch of so few rows is a step or two.
        epochs = self.epochs if self.split(task)[1] is not None else 3 * self.epochs
        return Schedule(epochs, patience, self.rate, l2=self.l2)

    def split(self, task: Task) -> tuple[Array, Array | None]:
        """Training rows, and development rows for early stopping."""
        every = np.arange(len(task))
        if task.development is not None:
            return np.setdiff1d(every, task.development), task.development
        return (every, None) if len(task) < FEW_ROWS else task.split(1 / 8, self.seed_for("stop"))

    def start(self, memory: Memory, task: Task) -> Tensors:
        return memory.shared or random_body(dimensions(task.features), self.seed_for("cnn"))

    def head(self, memory: Memory, task: Task) -> Tensors:
        return random_head(len(task.label_set), self.seed_for("head", task.name))

    def trainer(self, network: Network, memory: Memory, task: Task) -> Trainer:
        return Trainer(network, task.labels, task.counts, self.schedule(memory, task))

    def remember(self, trainer: Trainer, memory: Memory, task: Task) -> Memory:
        """The head is the domain's for good; the rest passes on."""
        shared = trainer.arrays()
        head = {name: shared.pop(name) for name in HEAD}
        memory = memory.learned(task, borrowed_from=memory.domains, classifier=head)
        return replace(memory, shared=shared, state=trainer.carried())
