"""A domain that is learned again and again in memory, while its labels arrive."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from l2pg.arrays import Array
from l2pg.data.corpus import anchor_sample
from l2pg.data.labels import SENTIMENT, Kind
from l2pg.data.own_labels import in_order
from l2pg.data.tones import label_set_of
from l2pg.encoders import EncoderSpec
from l2pg.learning.learner import Learner, learn_lesson
from l2pg.learning.lesson import Lesson, encode_lesson, fixed_order
from l2pg.learning.snapshot import Snapshot
from l2pg.models.cascade import Cascade
from l2pg.models.predictor import mark_foreign


class Features(NamedTuple):
    """One row of a `Lesson`."""

    foreign: bool
    tokens: Mapping[str, Array | None]
    topics: Mapping[str, Array]


@dataclass(frozen=True, eq=False)
class Student:
    """It takes the steps of `learn`, but encodes each text once, and writes nothing.

    If `snapshot` has the domain, labels are added to it. `features` holds None for a text that
    cannot be read.
    """

    learner: Learner
    snapshot: Snapshot = field(repr=False)
    name: str
    kind: Kind = "sentiment"
    any_language: bool = False
    device: str = "cpu"
    features: dict[str, Features | None] = field(default_factory=dict, repr=False)

    @cached_property
    def start(self) -> Cascade | None:
        """What answers before any of these labels, if anything does."""
        if domain := self.snapshot.domains.get(self.name):
            return self.snapshot.cascade(replace(domain, distilled=None))
        general = self.snapshot.general if self.kind == "sentiment" else None
        return self.snapshot.cascade(general) if general else None

    @cached_property
    def known_classes(self) -> tuple[str, ...]:
        """The classes of the domain that labels are added to."""
        return self.start.classes if self.start and self.name in self.snapshot.domains else ()

    def read(self, texts: Sequence[str]) -> list[str]:
        """Encode the texts that are new, and give those that can be read."""
        if new := [text for text in texts if text not in self.features]:
            lesson = encode_lesson(
                self.name,
                new,
                SENTIMENT[:1] * len(new),
                self._encoders,
                foreign=mark_foreign(self._encoders, new, self.any_language),
                kind=self.kind,
                device=self.device,
            ).lesson
            self.features.update(dict.fromkeys(new))
            for row, text in enumerate(lesson.texts):
                self.features[text] = Features(
                    lesson.foreign[row],
                    {name: each[row] for name, each in lesson.features.items()},
                    {name: each[row] for name, each in lesson.topics.items()},
                )
        return [text for text in texts if self.features[text]]

    def learn(self, texts: Sequence[str], classes: Sequence[str]) -> Cascade | None:
        """What these labels make of the start. A new domain needs two classes."""
        if len(set(classes)) < (1 if self.known_classes else 2):
            return self.start
        own = self.kind == "labels"
        label_set = label_set_of(in_order([*self.known_classes, *classes])) if own else SENTIMENT
        labels = np.array([label_set.index(name) for name in classes])
        lesson = replace(self._lesson(texts), labels=labels, label_set=label_set)
        lesson = lesson.take(fixed_order(texts, labels))
        if self.known_classes and not own:
            lesson = replace(lesson, anchors=self._anchors)
        learned = learn_lesson(self.learner, self.snapshot, lesson)
        return learned.cascade(replace(learned.domains[self.name], distilled=None))

    def chances(self, cascade: Cascade, texts: Sequence[str]) -> Array:
        """Probabilities over the cascade's label set, for texts that have been read."""
        lesson = replace(self._lesson(texts), label_set=cascade.label_set)
        return lesson.answers(cascade).probabilities

    def vector(self, text: str, cascade: Cascade | None) -> Array | None:
        """Near those of similar texts: by topic for own labels, and else as `cascade` sees it."""
        [features] = self._rows([text])
        if features.topics:
            return next(iter(features.topics.values()))
        for stage in cascade.stages if cascade else ():
            if (tokens := features.tokens[stage.encoder.name]) is not None:
                summary: Array = stage.classifier.model.summaries(stage.classifier.read([tokens]))[
                    0
                ]
                return summary
        return None

    @cached_property
    def _encoders(self) -> list[EncoderSpec]:
        domain = self.snapshot.domains.get(self.name)
        return [each for each in self.snapshot.encoders if not domain or each.name in domain.fits]

    @cached_property
    def _anchors(self) -> Lesson:
        return encode_lesson(self.name, *anchor_sample(), self._encoders, device=self.device).lesson

    def _rows(self, texts: Sequence[str]) -> list[Features]:
        return [features for text in texts if (features := self.features[text])]

    def _lesson(self, texts: Sequence[str]) -> Lesson:
        rows = self._rows(texts)
        return Lesson(
            self.name,
            list(texts),
            np.zeros(len(rows), int),
            np.array([row.foreign for row in rows], bool),
            {name: [row.tokens[name] for row in rows] for name in rows[0].tokens},
            kind=self.kind,
            topics={name: np.stack([row.topics[name] for row in rows]) for name in rows[0].topics},
        )
