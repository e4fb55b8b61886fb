"""A domain that is learned again and again in memory, while its labels arrive."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from l2pg.arrays import Array
from l2pg.data.labels import SENTIMENT, LabelSet
from l2pg.data.own_labels import in_order, ratings_of
from l2pg.learning.fitting import fit
from l2pg.learning.kinds import Kind
from l2pg.learning.learner import Learner
from l2pg.learning.lesson import Lesson, encode_lesson
from l2pg.learning.snapshot import Snapshot
from l2pg.learning.task import fixed_order
from l2pg.models.cascade import Cascade
from l2pg.models.predictor import mark_foreign


class Draft:
    """It encodes each text once, and writes nothing.

    If `snapshot` has the domain, labels are added to it, and its classes are `known`. `start` is
    what answers before any of these labels, if anything does. Ratings are encoded in another way
    than other classes, so they count as ratings only if they are known or `offered` at the start.
    """

    def __init__(
        self,
        learner: Learner,
        snapshot: Snapshot,
        name: str,
        kind: Kind,
        any_language: bool = False,
        device: str = "cpu",
        offered: Sequence[str] = (),
    ) -> None:
        self._learner, self._snapshot, self._name, self._kind = learner, snapshot, name, kind
        self._any_language, self._device = any_language, device
        domain = snapshot.domains.get(name)
        first = domain or (None if kind.own_classes else snapshot.general)
        self.start = snapshot.cascade(replace(first, distilled=None)) if first else None
        self.known = self.start.classes if self.start and domain else ()
        first_classes = self.known or offered
        self._rated = kind.own_classes and bool(ratings_of(in_order(first_classes)))
        self._first = self.label_set(first_classes) if self._rated else SENTIMENT
        self._encoded: Lesson | None = None
        self._rows: dict[str, int | None] = {}  # In `_encoded`, for the texts that can be read.

    def read(self, texts: Sequence[str]) -> list[str]:
        """Encode the texts that are new, and give those that can be read."""
        if new := [text for text in texts if text not in self._rows]:
            encoders = self._snapshot.encoders_for(self._name)
            more = encode_lesson(
                self._name,
                new,
                self._first[:1] * len(new),
                encoders,
                foreign=mark_foreign(encoders, new, self._any_language),
                label_set=self._first,
                kind=self._kind,
                device=self._device,
            ).lesson
            self._encoded = self._encoded.join(more) if self._encoded else more
            places = {text: row for row, text in enumerate(self._encoded.texts)}
            self._rows |= {text: places.get(text) for text in new}
        return [text for text in texts if self._rows[text] is not None]

    def label_set(self, classes: Sequence[str]) -> LabelSet:
        """That of the domain, once it has these classes too."""
        names = in_order([*self.known, *classes])
        ratings = ratings_of(names) if self._rated else None
        return LabelSet(names, ratings) if self._kind.own_classes else SENTIMENT

    def learn(self, texts: Sequence[str], classes: Sequence[str]) -> Cascade | None:
        """What these labels make of the start. A new domain needs two classes."""
        if len(set(classes)) < (1 if self.known else 2):
            return self.start
        label_set = self.label_set(classes)
        labels = np.array([label_set.index(name) for name in classes])
        lesson = replace(self._lesson(texts), labels=labels, label_set=label_set)
        lesson = lesson.take(fixed_order(texts, labels))
        learned = fit(self._learner, self._snapshot, lesson, self._device)
        return learned.cascade(learned.domains[self._name])

    def chances(self, cascade: Cascade, texts: Sequence[str]) -> Array:
        """Probabilities over the cascade's label set, for texts that have been read."""
        lesson = replace(self._lesson(texts), label_set=cascade.label_set)
        return lesson.answers(cascade).probabilities

    def vector(self, text: str, cascade: Cascade | None) -> Array | None:
        """Near those of similar texts: by topic for own labels, and else as `cascade` sees it."""
        lesson = self._lesson([text])
        for [topic] in lesson.topics.values():
            if topic is not None:
                return topic
        for stage in cascade.stages if cascade else ():
            if (tokens := lesson.features[stage.encoder.name][0]) is not None:
                classifier = stage.classifier
                summary: Array = classifier.model.summaries(classifier.read([tokens]))[0]
                return summary
        return None

    def _lesson(self, texts: Sequence[str]) -> Lesson:
        assert self._encoded
        return self._encoded.take(np.array([self._rows[text] for text in texts], int))
