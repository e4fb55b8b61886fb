"""One method over one seeded task order: the lifelong and the continual setting."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from l2pg.bench.experiment import ALL, Experiment, split_domains
from l2pg.bench.methods import Entrant, PaperEntrant
from l2pg.bench.schedules import SCHEDULES, Order
from l2pg.learning.assessment import (
    CALIBRATION_ROWS,
    cascade_alone,
    cascade_before,
    learn_and_assess,
)
from l2pg.learning.knowledge import STARTER, Knowledge
from l2pg.learning.learner import learn_lesson
from l2pg.learning.lesson import Lesson
from l2pg.learning.settings import Settings
from l2pg.learning.task import draw_rows
from l2pg.learning.upgrade import empty_knowledge
from l2pg.methods.learner import absorb
from l2pg.models.cascade import EFFORTS, Cascade
from l2pg.models.metrics import Scores


class Replicate:
    def __init__(self, experiment: Experiment, entrant: Entrant) -> None:
        self.protocol, self.entrant, self.seed = experiment.protocol, entrant, entrant.settings.seed
        self.encoders = entrant.encoders(self.protocol.encoder)
        self.splits = split_domains(experiment, entrant, self.seed)
        names = list(self.splits)
        self.order: Order = tuple(
            names[i] for i in np.random.default_rng(self.seed).permutation(len(names))
        )
        self.calibrate = self.seed < self.protocol.calibrate
        settings = Settings() if isinstance(entrant, PaperEntrant) else entrant.settings
        start = empty_knowledge(self.encoders, settings)
        for name, rows in experiment.extra_past.items():
            lesson = replace(experiment.lesson(name, rows, self.encoders), public=name == STARTER)
            start = entrant.lend(start, entrant.arrange(lesson))
        # What is known after each beginning of the sequence in hand.
        self.known: dict[Order, Knowledge] = {(): start}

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
        return {"order": self.order, "matrix": matrix, "calibrated": self.calibrate, "runs": runs}

    def _continual(self) -> Iterator[list[float]]:
        """After each domain, the accuracy on it and on every earlier one."""
        for end, name in enumerate(self.order, start=1):
            past = self.known[self.order[: end - 1]]
            known = learn_lesson(self.entrant, past, self.splits[name].new)
            self.known[self.order[:end]] = known
            scores = (self.splits[old].scored.scores(_own(known, old)) for old in self.order[:end])
            yield [round(score.accuracy, 5) for score in scores]

    def _past(self, sequence: Order) -> Knowledge:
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
                for draw in range(self.protocol.draws):
                    rows = draw_rows(split.new.labels, self.entrant.settings.seed_for(name, draw))
                    lesson = self.entrant.arrange(split.new.take(rows[: int(labels)]))
                    yield from self._labelled(labels, self._learn(past, lesson), lesson)

    def _learn(self, past: Knowledge, lesson: Lesson) -> Knowledge:
        if self.calibrate and len(lesson) >= CALIBRATION_ROWS:
            return learn_and_assess(self.entrant, past, lesson)[0]
        return learn_lesson(self.entrant, past, lesson)

    def _labelled(self, labels: str, known: Knowledge, lesson: Lesson) -> Iterator[dict[str, Any]]:
        yield from self._records(lesson.name, labels, _own(known, lesson.name))
        # Without a frozen encoder, learning alone is a method of its own: i-cnn, or nb-t.
        if self.encoders[0].frozen and (alone := cascade_alone(self.entrant, known, lesson)):
            yield from self._records(lesson.name, labels, alone, alone=True)

    def _records(
        self, name: str, labels: str, cascade: Cascade, alone: bool = False
    ) -> Iterator[dict[str, Any]]:
        """One record or, if the cascade has several stages, one for each effort."""
        scored, fresh = self.splits[name].scored, self.splits[name].fresh
        chances = {stage: scored.score(stage, np.arange(len(scored))) for stage in cascade.stages}
        several = len(cascade.stages) > 1
        for effort in EFFORTS if several else EFFORTS[:1]:
            found, stages = cascade.answer(scored.foreign, effort, lambda s, rows: chances[s][rows])
            scores = Scores.of(scored.label_set, found, scored.labels)
            right = found.argmax(axis=1) == scored.labels
            yield {
                "domain": name,
                "labels": labels,
                "alone": alone,
                **({"effort": effort, "last_stage": int((stages > 0).sum())} if several else {}),
                "confusion": scores.confusion.tolist(),
                "fresh": [int(right[fresh].sum()), int(fresh.sum())],
                "bins": scores.bins.round(2).tolist(),
            }


def _own(knowledge: Knowledge, name: str) -> Cascade:
    return knowledge.cascade(knowledge.domains[name])
