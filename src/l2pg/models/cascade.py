"""A cascade: a row stops at the first stage that is sure enough."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, get_args

import numpy as np

from l2pg.arrays import Array
from l2pg.data.labels import LabelSet
from l2pg.encoders import EncoderSpec
from l2pg.errors import InputError, option
from l2pg.models.classifier import Classifier
from l2pg.models.cnn import EmbeddingCNN

Effort = Literal["low", "normal", "high"]
EFFORTS: tuple[Effort, ...] = get_args(Effort)
#: Whether a cascade can, or must, be asked about a term in each text.
Terms = Literal["refused", "optional", "required"]
DISTILLED = "distilled"
UNREAD = -1


@dataclass(frozen=True, eq=False)
class Stage:
    """One encoder with one classifier.

    `sure` gives, for low and normal effort, the confidence from which a row stops here.
    A `fallback` stage takes only the rows that the others cannot read.
    """

    name: str
    encoder: EncoderSpec
    classifier: Classifier
    sure: Mapping[Effort, float] = field(default_factory=dict)
    fallback: bool = False

    @property
    def distilled(self) -> bool:
        """Not by its name, since an encoder's folder may be called anything."""
        return isinstance(self.classifier.model, EmbeddingCNN)


class Answers(NamedTuple):
    """For each row, its probabilities, and the position of the stage that gave them or `UNREAD`."""

    probabilities: Array
    stages: Array


@dataclass(frozen=True, eq=False)
class Cascade:
    """`predates_multilingual` marks a domain that lacks that stage, though its store has it."""

    stages: tuple[Stage, ...]
    terms: Terms = "optional"
    predates_multilingual: bool = False

    @property
    def label_set(self) -> LabelSet:
        return self.stages[0].classifier.label_set

    @property
    def classes(self) -> tuple[str, ...]:
        known = {name for stage in self.stages for name in stage.classifier.classes}
        return tuple(name for name in self.label_set if name in known)

    @property
    def english_only(self) -> bool:
        return all(stage.encoder.english_only for stage in self.stages)

    def among(self, classes: Collection[str]) -> "Cascade":
        """The same cascade, choosing among these classes wherever it knows any of them."""

        def narrowed(stage: Stage) -> Stage:
            known = stage.classifier.classes
            chosen = tuple(name for name in known if name in classes) or known
            return replace(stage, classifier=replace(stage.classifier, classes=chosen))

        return replace(self, stages=tuple(map(narrowed, self.stages)))

    def route(self, foreign: bool, effort: Effort) -> list[int]:
        """The positions of the stages that a row may pass through."""
        stages = list(enumerate(self.stages))
        readers = [i for i, stage in stages if not (foreign and stage.encoder.english_only)]
        route = [i for i in readers if not self.stages[i].fallback] or readers
        if effort == "high":
            return [i for i in route[:-1] if self._has_a_say(i)] + route[-1:]
        return route

    def answer(
        self, foreign: Array, effort: Effort, score: Callable[[Stage, Array], Array]
    ) -> Answers:
        """`score` gives a stage's probabilities for some rows, or zeros for one past its limit."""
        check_effort(effort)
        probabilities = np.zeros((len(foreign), len(self.label_set)))
        stages = np.full(len(foreign), UNREAD)
        for kind in (False, True):
            rows = np.flatnonzero(foreign == kind)
            earlier = None
            for position in self.route(kind, effort):
                if not len(rows):
                    break
                stage = self.stages[position]
                found = score(stage, rows)
                confidence = found.max(axis=1)
                read = confidence > 0
                if earlier is not None and self._has_a_say(earlier):
                    found = (found + probabilities[rows]) / 2
                probabilities[rows[read]], stages[rows[read]] = found[read], position
                sure = np.inf if effort == "high" else stage.sure.get(effort, 0)
                rows, earlier = rows[read & (confidence < sure)], position
        return Answers(probabilities, stages)

    def _has_a_say(self, position: int) -> bool:
        """The bundled encoder is about as good as a larger one, and their mean beats either."""
        stage = self.stages[position]
        return stage.encoder.bundled and not stage.distilled


def check_effort(effort: str) -> None:
    if effort not in EFFORTS:
        raise InputError(f"{option('effort')} is low, normal or high, not {effort!r}.")
