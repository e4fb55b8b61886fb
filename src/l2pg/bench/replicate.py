"""One method over one seeded task order: the lifelong and the continual setting."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from l2pg.arrays import Array
from l2pg.bench.experiment import ALL, Experiment, split_domains
from l2pg.bench.methods import Entrant, MergeEntrant, PaperEntrant
from l2pg.bench.probe import Probe
from l2pg.bench.schedules import SCHEDULES, Order, task_order
from l2pg.learning.assessment.baselines import cascade_before, domain_alone, probe
from l2pg.learning.fitting import fit, fit_and_assess
from l2pg.learning.lesson import Lesson
from l2pg.learning.settings import Settings, derive_seed
from l2pg.learning.snapshot import STARTER, Snapshot
from l2pg.learning.task import draw_rows, fixed_order
from l2pg.learning.upgrade import empty_snapshot
from l2pg.methods.learner import absorb
from l2pg.models.cascade import EFFORTS, Cascade
from l2pg.models.metrics import Scores


class Replicate:
    """What all methods share: the splits, the drawn rows, and the form of a record."""

    def __init__(self, experiment: Experiment, entrant: Entrant) -> None:
        self.protocol, self.seed = experiment.protocol, entrant.settings.seed
        self.splits = split_domains(experiment, entrant, self.seed)

    def draws(self, name: str, labels: int) -> Iterator[Array]:
        """Samples of a domain's rows. Every method gets the same texts, however it orders them."""
        new = self.splits[name].new
        order = fixed_order(new.texts, new.labels)
        for draw in range(self.protocol.draws):
            yield order[draw_rows(new.labels[order], derive_seed(self.seed, name, draw))[:labels]]

    def record(
        self, name: str, labels: str, chances: Array, alone: bool, calibrated: bool = False
    ) -> dict[str, Any]:
        scored, fresh = self.splits[name].scored, self.splits[name].fresh
        scores = Scores.of(scored.label_set, chances, scored.labels)
        right = chances.argmax(axis=1) == scored.labels
        return {
            "domain": name,
            "labels": labels,
            "alone": alone,
            "confusion": scores.confusion.tolist(),
            "fresh": [int(right[fresh].sum()), int(fresh.sum())],
            **({"bins": scores.bins.round(2).tolist()} if calibrated and not alone else {}),
        }


class ProbeReplicate(Replicate):
    def __init__(self, experiment: Experiment, entrant: Probe) -> None:
        super().__init__(experiment, entrant)
        self.settings = entrant.settings

    def run(self) -> dict[str, Any]:
        return {"runs": [run for name in self.splits for run in self._domain(name)]}

    def _domain(self, name: str) -> Iterator[dict[str, Any]]:
        [new], [scored] = (
            self.splits[name].new.tasks.values(),
            self.splits[name].scored.tasks.values(),
        )
        for labels in (each for each in self.protocol.labels if each != "0"):
            for rows in [np.arange(len(new))] if labels == ALL else self.draws(name, int(labels)):
                chances = probe(new.take(rows), scored, self.settings)
                yield self.record(name, labels, chances, alone=True)


class LifelongReplicate(Replicate):
    def __init__(self, experiment: Experiment, entrant: MergeEntrant | PaperEntrant) -> None:
        super().__init__(experiment, entrant)
        self.entrant, self.encoders = entrant, entrant.encoders(self.protocol.encoder)
        self.order = task_order(self.splits, self.seed)
        self.calibrate = self.seed < self.protocol.calibrate
        self.settings = Settings() if isinstance(entrant, PaperEntrant) else entrant.settings
        start = empty_snapshot(self.encoders, self.settings)
        for name, rows in experiment.extra_past.items():
            lesson = replace(experiment.lesson(name, rows, self.encoders), public=name == STARTER)
            start = entrant.lend(start, entrant.arrange(lesson))
        # What is known after each beginning of the sequence in hand.
        self.known: dict[Order, Snapshot] = {(): start}

    def run(self) -> dict[str, Any]:
        if together := getattr(self.entrant.settings, "learn_together", None):  # MTL
            tasks = [task for split in self.splits.values() for task in split.new.tasks.values()]
            known = absorb(self.known[()], together(tasks))
            runs = [
                run for name in self.splits for run in self._records(name, ALL, _own(known, name))
            ]
            return {"order": self.order, "runs": runs}
        whole_domains = all(split.new is split.past for split in self.splits.values())
        continual = whole_domains and self.seed < self.protocol.continual
        matrix = list(self._continual()) if continual else None
        runs = [
            run
            for sequence in SCHEDULES[self.protocol.schedule](self.order)
            for run in self._last_task(sequence[-1:] if self.protocol.isolated else sequence)
        ]
        return {"order": self.order, "matrix": matrix, "runs": runs}

    def _continual(self) -> Iterator[list[float]]:
        """After each domain, the accuracy on it and on every earlier one."""
        for end, name in enumerate(self.order, start=1):
            past = self.known[self.order[: end - 1]]
            known = fit(self.entrant, past, self.splits[name].new)
            self.known[self.order[:end]] = known
            scores = (self.splits[old].scored.scores(_own(known, old)) for old in self.order[:end])
            yield [round(score.accuracy, 5) for score in scores]

    def _past(self, sequence: Order) -> Snapshot:
        if sequence not in self.known:
            before = self._past(sequence[:-1])
            self.known[sequence] = self.entrant.lend(before, self.splits[sequence[-1]].past)
        return self.known[sequence]

    def _last_task(self, sequence: Order) -> Iterator[dict[str, Any]]:
        self.known = {k: v for k, v in self.known.items() if k == sequence[: len(k)]}
        name, past = sequence[-1], self._past(sequence[:-1])
        split = self.splits[name]
        for labels in self.protocol.labels:
            if labels == "0":
                if general := cascade_before(self.entrant.finish(past), split.new):
                    yield from self._records(name, labels, general)
            elif labels == ALL:
                ready = None if self.calibrate else self.known.get(sequence)
                known = ready or self._learn(past, split.new)
                if split.new is split.past:
                    self.known[sequence] = known
                yield from self._labelled(labels, known, split.new)
            else:
                for rows in self.draws(name, int(labels)):
                    lesson = self.entrant.arrange(split.new.take(rows))
                    yield from self._labelled(labels, self._learn(past, lesson), lesson)

    def _learn(self, past: Snapshot, lesson: Lesson) -> Snapshot:
        if self.calibrate and len(lesson) >= self.settings.calibration_rows:
            return fit_and_assess(self.entrant, past, lesson, self.settings)[0]
        return fit(self.entrant, past, lesson)

    def _labelled(self, labels: str, known: Snapshot, lesson: Lesson) -> Iterator[dict[str, Any]]:
        yield from self._records(lesson.name, labels, _own(known, lesson.name))
        # Without a frozen encoder, learning alone is a method of its own: i-cnn, or nb-t.
        if self.encoders[0].frozen and (alone := domain_alone(self.entrant, known, lesson)):
            yield from self._records(lesson.name, labels, known.cascade(alone), alone=True)

    def _records(
        self, name: str, labels: str, cascade: Cascade, alone: bool = False
    ) -> Iterator[dict[str, Any]]:
        """One record or, if the cascade has several stages, one for each effort."""
        scored = self.splits[name].scored
        chances = {stage: scored.score(stage, np.arange(len(scored))) for stage in cascade.stages}
        several = len(cascade.stages) > 1
        for effort in EFFORTS if several else EFFORTS[:1]:
            found, stages = cascade.answer(scored.foreign, effort, lambda s, rows: chances[s][rows])
            staged = {"effort": effort, "last_stage": int((stages > 0).sum())} if several else {}
            yield self.record(name, labels, found, alone, self.calibrate) | staged


def _own(snapshot: Snapshot, name: str) -> Cascade:
    return snapshot.cascade(snapshot.domains[name])
