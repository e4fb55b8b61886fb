"""One method over one seeded task order: the lifelong and the continual setting."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from l2pg.bench.experiment import ALL, Experiment, draw_labels, split_domains
from l2pg.bench.schedules import SCHEDULES, Order
from l2pg.evaluation.assessment import CALIBRATION_ROWS, learn_and_assess
from l2pg.evaluation.metrics import Scores, class_probabilities
from l2pg.inference import Classifier
from l2pg.methods import Memory, Method, Task
from l2pg.methods.mtl import MTL


class Replicate:
    def __init__(self, experiment: Experiment, method: Method) -> None:
        self.protocol = experiment.protocol
        self.method = method
        self.encoder = method.fixed_encoder or self.protocol.encoder
        self.splits = split_domains(experiment, self.encoder, method.seed)
        names = list(self.splits)
        self.order: Order = tuple(
            names[i] for i in np.random.default_rng(method.seed).permutation(len(names))
        )
        self.calibrate = method.seed < self.protocol.calibrate
        start = Memory()
        for name, rows in experiment.extra_past.items():
            start = method.lend(start, experiment.task(name, rows, self.encoder))
        # The memory after each beginning of the sequence in hand.
        self.memories: dict[Order, Memory] = {(): start}

    def run(self) -> dict[str, Any]:
        if isinstance(self.method, MTL):
            memory = self.method.learn_together([split.new for split in self.splits.values()])
            runs = [self._record(name, ALL, _own(memory, name)) for name in self.splits]
            return {"order": self.order, "runs": runs}
        whole_domains = all(split.new is split.past for split in self.splits.values())
        continual = whole_domains and self.method.seed < self.protocol.continual
        matrix = list(self._continual()) if continual else None
        runs = [
            run
            for sequence in SCHEDULES[self.protocol.schedule](self.order)
            for run in self._last_task(sequence[-1:] if self.protocol.isolated else sequence)
        ]
        return {"order": self.order, "matrix": matrix, "calibrated": self.calibrate, "runs": runs}

    def _continual(self) -> Iterator[list[float]]:
        """After each domain, the accuracy on it and on every earlier one."""
        for end, name in enumerate(self.order, start=1):
            memory = self.method.learn(self.memories[self.order[: end - 1]], self.splits[name].new)
            self.memories[self.order[:end]] = memory
            scores = (self._score(old, _own(memory, old))[0] for old in self.order[:end])
            yield [round(score.accuracy, 5) for score in scores]

    def _past(self, sequence: Order) -> Memory:
        if sequence not in self.memories:
            before = self._past(sequence[:-1])
            self.memories[sequence] = self.method.lend(before, self.splits[sequence[-1]].past)
        return self.memories[sequence]

    def _last_task(self, sequence: Order) -> Iterator[dict[str, Any]]:
        self.memories = {k: v for k, v in self.memories.items() if k == sequence[: len(k)]}
        name, past = sequence[-1], self._past(sequence[:-1])
        split = self.splits[name]
        for labels in self.protocol.labels:
            if labels == "0":
                if general := self.method.finish(past).before(split.new):
                    yield self._record(name, labels, general)
            elif labels == ALL:
                ready = None if self.calibrate else self.memories.get(sequence)
                memory = ready or self._learn(past, split.new)
                if split.new is split.past:
                    self.memories[sequence] = memory
                yield from self._labelled(labels, memory, split.new)
            else:
                for draw in range(self.protocol.draws):
                    task = draw_labels(split.new, int(labels), self.method.seed_for(name, draw))
                    yield from self._labelled(labels, self._learn(past, task), task)

    def _learn(self, past: Memory, task: Task) -> Memory:
        if self.calibrate and len(task) >= CALIBRATION_ROWS:
            return learn_and_assess(self.method, past, task)[0]
        return self.method.learn(past, task)

    def _labelled(self, labels: str, memory: Memory, task: Task) -> Iterator[dict[str, Any]]:
        yield self._record(task.name, labels, _own(memory, task.name))
        # Without a frozen encoder, learning alone is a method of its own: i-cnn, or nb-t.
        if self.encoder.frozen and (alone := self.method.alone(Memory(), task)):
            yield self._record(task.name, labels, alone, alone=True)

    def _record(
        self, name: str, labels: str, classifier: Classifier, alone: bool = False
    ) -> dict[str, Any]:
        scores, fresh = self._score(name, classifier)
        return {
            "domain": name,
            "labels": labels,
            "alone": alone,
            "confusion": scores.confusion.tolist(),
            "fresh": [int(fresh.confusion.trace()), fresh.rows],
            "bins": scores.bins.round(2).tolist(),
        }

    def _score(self, name: str, classifier: Classifier) -> tuple[Scores, Scores]:
        split = self.splits[name]
        probabilities = class_probabilities(classifier, split.scored.features)
        labels = split.scored.labels
        fresh = Scores.of(probabilities[split.fresh], labels[split.fresh])
        return Scores.of(probabilities, labels), fresh


def _own(memory: Memory, name: str) -> Classifier:
    return memory.classifier(memory.domains[name])
