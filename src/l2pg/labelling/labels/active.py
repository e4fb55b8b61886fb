"""The work behind the labelling view, in small jobs: learn, pick, score and doubt."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from l2pg.arrays import Array
from l2pg.labelling.labels.curve import Progress, Step, assess, milestones
from l2pg.labelling.labels.draft import Draft
from l2pg.learning.assessment.doubts import doubted
from l2pg.learning.settings import Settings
from l2pg.models.cascade import Cascade
from l2pg.models.picking import pick

_POOL_TEXTS = 3000  # The picker chooses among at most so many at a time,
_POOL_CHARACTERS = 600_000  # whose token vectors take about 100 MB.
_FIRST_CHARACTERS = 20_000  # The pool grows by doubling, so that the first picks come soon,
_MORE_CHARACTERS = 100_000  # and by no more than this, so that no label waits long to be learned.
_PICKS_AHEAD = 60
_GUESSES = 5


class Label(NamedTuple):
    text: str
    name: str
    random: bool


class Pick(NamedTuple):
    """A text to label, with the model's likeliest classes for it and their probabilities."""

    text: str
    guesses: list[tuple[str, float]]


class Job(NamedTuple):
    description: str
    do: Callable[[], None]


@dataclass(frozen=True)
class _Model:
    taught: list[Label]
    cascade: Cascade | None
    answers: dict[str, Array] = field(default_factory=dict)

    def chances(self, texts: Sequence[str], classes: tuple[str, ...]) -> Array:
        """Among these classes, whichever the model itself has."""
        assert self.cascade
        own = self.cascade.label_set
        found = np.array([self.answers[text] for text in texts]).reshape(len(texts), len(own))
        columns = [own.index(name) if name in own else -1 for name in classes]
        chosen = np.pad(found, [(0, 0), (0, 1)])[:, columns]
        shares: Array = chosen / np.maximum(chosen.sum(axis=1, keepdims=True), 1e-300)
        return shares


class ActiveLearner:
    """Its models learn from the picked rows alone, so that the random ones can score them all.

    One thread does the jobs. Others may read `picks`, `progress` and `doubts` at any time.
    The last has each label that looks wrong and a likelier class, once a model can tell.
    """

    def __init__(self, draft: Draft, pickable: Sequence[str]) -> None:
        self.picks: list[Pick] = []
        self.progress = Progress()
        self.doubts: list[tuple[Label, str]] | None = None
        self._draft = draft
        self._waiting = list(reversed(pickable))
        self._pool: list[str] = []
        self._vectors: dict[str, Array] = {}
        self._viewer: Cascade | None = None
        self._models = {0: _Model([], draft.start)}
        self._picked_by: _Model | None = None
        self._judged: list[Label] | None = None

    def next_job(self, labels: list[Label], shown: Collection[str]) -> Job | None:
        """The most urgent one, given the `labels` in order, and all the texts `shown` so far."""
        *earlier, latest = milestones(len(labels))
        self._models = {count: model for count, model in self._models.items() if count <= latest}
        self._pool = [text for text in self._pool if text not in shown]
        model = self._models.get(latest)
        if not model or model.taught != _picked(labels[:latest]):
            return Job("Learning from your labels", partial(self._learn, labels, latest))
        left = sum(each.text not in shown for each in self.picks)
        if self._pool and (model is not self._picked_by or left < min(10, len(self._pool))):
            return Job("Picking reviews", partial(self._pick, labels, model))
        if labels != self._judged:
            return Job("", partial(self._judge, labels))
        size = sum(map(len, self._pool))
        if self._waiting and max(size / _POOL_CHARACTERS, len(self._pool) / _POOL_TEXTS) < 0.85:
            return Job("Reading more reviews to pick from", partial(self._grow, size))
        if missing := [count for count in earlier if count not in self._models]:
            return Job("Drawing the learning curve", partial(self._learn, labels, missing[-1]))
        return None

    def _learn(self, labels: list[Label], count: int) -> None:
        taught = _picked(labels[:count])
        rows = self._readable(taught)
        cascade = self._draft.learn([row.text for row in rows], [row.name for row in rows])
        self._models[count], self._judged = _Model(taught, cascade), None

    def _grow(self, size: int) -> None:
        room, more = min(max(size, _FIRST_CHARACTERS), _MORE_CHARACTERS), list[str]()
        while self._waiting and room > 0 and len(self._pool) + len(more) < _POOL_TEXTS:
            more.append(self._waiting.pop())
            room -= len(more[-1])
        self._pool += self._draft.read(more)
        self._picked_by = None

    def _pick(self, labels: list[Label], model: _Model) -> None:
        self._viewer = self._viewer or model.cascade
        # Were the picks to keep away from the random rows too, the score would be too low.
        pool, known = self._pool, [row.text for row in self._readable(_picked(labels))]
        for text in {*pool, *known} - self._vectors.keys():
            if (vector := self._draft.vector(text, self._viewer)) is not None:
                self._vectors[text] = vector
        near, vectors = (
            np.array([self._vectors[text] for text in texts if text in self._vectors])
            for texts in (known, pool)
        )
        classes = self._classes(labels, model) if model.cascade else ()
        chances = self._ask(model, pool, classes) if classes else None
        order = range(min(len(pool), _PICKS_AHEAD))
        rows = pick(vectors, chances, near, len(order)) if len(vectors) == len(pool) else order
        self.picks = [
            Pick(pool[row], [] if chances is None else _guesses(chances[row], classes))
            for row in rows
        ]
        self._picked_by = model

    def _judge(self, labels: list[Label]) -> None:
        rows = self._readable(labels)
        models = {count: model for count, model in sorted(self._models.items()) if model.cascade}
        classes = tuple(dict.fromkeys([*self._draft.known, *(row.name for row in rows)]))
        self._judged = labels
        if not models or len(classes) < 2:
            self.progress, self.doubts = Progress(), None
            return
        texts = [row.text for row in rows if row.random]
        truth = np.array([classes.index(row.name) for row in rows if row.random])
        steps = [Step(count, self._ask(model, texts, classes)) for count, model in models.items()]
        self.progress = assess(steps, classes, truth)
        self.doubts = self._doubts(rows, [models[n] for n in (0, max(models)) if n in models])

    def _doubts(self, rows: list[Label], judges: Sequence[_Model]) -> list[tuple[Label, str]]:
        """The latest model has partly memorised its rows, so one that never saw them joins it."""
        texts, names = [row.text for row in rows], [row.name for row in rows]
        label_set, latest = self._draft.label_set(names), judges[-1].cascade
        assert latest
        panel = [self._ask(judge, texts, label_set.names) for judge in judges]
        labels = np.array([label_set.index(name) for name in names], int)
        known = [place for place, name in enumerate(label_set) if name in latest.classes]
        found = doubted(panel, labels, label_set, known, Settings())
        return [(rows[position], label_set[likelier]) for position, likelier in found]

    def _classes(self, labels: list[Label], model: _Model) -> tuple[str, ...]:
        """Once it is plain that the user has no use for a class, the model stops guessing it."""
        assert model.cascade
        used = {*self._draft.known, *(row.name for row in labels)}
        kept = tuple(name for name in model.cascade.classes if name in used)
        return kept if len(kept) > 1 and len(labels) >= 30 else model.cascade.classes

    def _ask(self, model: _Model, texts: list[str], classes: tuple[str, ...]) -> Array:
        if model.cascade and (new := [text for text in texts if text not in model.answers]):
            model.answers.update(zip(new, self._draft.chances(model.cascade, new), strict=True))
        return model.chances(texts, classes)

    def _readable(self, labels: list[Label]) -> list[Label]:
        read = set(self._draft.read([row.text for row in labels]))
        return [row for row in labels if row.text in read]


def _picked(labels: list[Label]) -> list[Label]:
    return [row for row in labels if not row.random]


def _guesses(chances: Array, classes: tuple[str, ...]) -> list[tuple[str, float]]:
    return [(classes[i], float(chances[i])) for i in np.argsort(-chances)[:_GUESSES]]
