"""`l2pg-merge`: L2PG's learning step, with the average of the other domains as its past.

A domain keeps a contribution, trained from the base on its own rows and nothing else, and a
classifier. Nothing about a contribution depends on another domain, so one can be taken out.
"""

from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

import numpy as np

from l2pg.arrays import Array, Tensors
from l2pg.inference import Classifier
from l2pg.methods import frozen_steps
from l2pg.methods.addition import add_rows
from l2pg.methods.average import average, rebuild
from l2pg.methods.base import Method
from l2pg.methods.memory import Domain, Memory, Task, classes_of
from l2pg.network.cnn import Network, random_cnn, random_head
from l2pg.network.inputs import dimensions
from l2pg.network.lifelong import LifelongTrainer
from l2pg.network.training import Trainer


@dataclass(frozen=True, kw_only=True)
class Merge(Method):
    needs_frozen_encoder = True
    separable = True
    temperature = 1.1

    # A benchmark lends the same rows many times, and `learn` also scores them alone.
    _contributions: WeakKeyDictionary[Task, Tensors] = field(
        default_factory=WeakKeyDictionary, init=False, repr=False, compare=False
    )

    def learn(self, memory: Memory, task: Task) -> Memory:
        earlier, lenders = memory.domains.get(task.name), memory.lenders(task.name)
        memory = self.lend(memory, task)
        if earlier:
            classifier = self._add(earlier.classifier, earlier, task)
        elif lenders:
            classifier = self._transfer(average(lenders.values(), task.counts), task)
        else:
            classifier = memory.domains[task.name].kept
        borrowed_from = earlier.borrowed_from if earlier else tuple(lenders)
        domain = replace(
            memory.domains[task.name], classifier=classifier, borrowed_from=borrowed_from
        )
        return self.finish(memory.with_domain(task.name, domain))

    def lend(self, memory: Memory, task: Task) -> Memory:
        memory = replace(memory, state=self._base(memory, task))
        contribution = self._contribution(memory, task)
        return memory.learned(task, classifier={}, kept=contribution)

    def finish(self, memory: Memory) -> Memory:
        lenders = memory.lenders()
        if not lenders:
            return replace(memory, general=None)
        counts = tuple(np.sum([domain.counts for domain in lenders.values()], axis=0).tolist())
        general = Domain(counts, average(lenders.values()), temperature=self.temperature)
        return replace(memory, general=general)

    def alone(self, memory: Memory, task: Task) -> Classifier:
        return Classifier(self._contribution(memory, task), classes_of(memory.counts_after(task)))

    def forget(self, memory: Memory, name: str) -> Memory:
        """Rebuild each borrower from the contributions that remain, its own included."""
        memory = memory.without(name)
        for other, domain in memory.domains.items():
            if name in domain.borrowed_from:
                lenders = memory.lenders(other)
                classifier = rebuild(domain, list(lenders.values()))
                rebuilt = replace(domain, classifier=classifier, borrowed_from=tuple(lenders))
                memory = memory.with_domain(other, rebuilt)
        return self.finish(memory)

    def _base(self, memory: Memory, task: Task) -> Tensors:
        seed = self.seed_for("base")
        return memory.state or random_cnn(dimensions(task.features), seed) | random_head(seed + 1)

    def _contribution(self, memory: Memory, task: Task) -> Tensors:
        if task not in self._contributions:
            if earlier := memory.domains.get(task.name):
                self._contributions[task] = self._add(earlier.kept, earlier, task)
            else:
                network = self._network(self._base(memory, task), task)
                schedule = frozen_steps.from_base(len(task))
                trainer = Trainer(network, task.labels, task.counts, schedule)
                self._contributions[task] = _trained(trainer, task)
        return self._contributions[task]

    def _transfer(self, past: Tensors, task: Task) -> Tensors:
        schedule, gating, distillation = frozen_steps.from_merge(len(task))
        trainer = LifelongTrainer(
            self._network(past, task),
            task.labels,
            task.counts,
            schedule,
            teacher=Classifier(past, classes_of(task.counts)),
            distillation=distillation,
            gating=gating,
        )
        return _trained(trainer, task)

    def _add(self, start: Tensors, earlier: Domain, task: Task) -> Tensors:
        seed = self.seed_for(earlier.counts)
        return add_rows(start, earlier.counts, task, seed, self.device)

    def _network(self, start: Tensors, task: Task) -> Network:
        return Network(start, task.features, self.seed_for("training"), self.device)


def _trained(trainer: Trainer, task: Task) -> dict[str, Array]:
    trainer.fit(np.arange(len(task)))
    return trainer.arrays()
