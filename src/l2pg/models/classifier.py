"""A classifier: a model, the classes that it chooses among, and its calibration."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Protocol, TypeAlias

import numpy as np

from l2pg.arrays import Array, Tensors
from l2pg.data.labels import LabelSet
from l2pg.parallel import map_threads, single_threaded_blas

#: The tokens of one window that each clause holds, by the clause's number in its text.
Parts: TypeAlias = Mapping[int, slice]

NOWHERE = np.empty(0, int)
_GROUP = 16  # Encoded texts that are read in one call.
_SCORED = 256  # Texts whose logits are worked out together. More would only take memory.


class Reading(NamedTuple):
    """What a model keeps of one window of `length` tokens: what it found, and where.

    A linear head also keeps the `total` of the vectors and each token's `votes` for the classes.
    A `topical` reading is of topic vectors. `parts` has a reading of each clause in the window.
    """

    values: Array
    places: Array
    length: int
    total: Array | None = None
    votes: Array | None = None
    topical: bool = False
    parts: Mapping[int, "Reading"] = {}


class Model(Protocol):
    """Reads a text window by window, so that a long one takes little memory."""

    #: Whether it needs a text's topical readings too, after its own.
    topical: ClassVar[bool]

    @property
    def weights(self) -> Tensors: ...

    def read(
        self, windows: Sequence[Array], parts: Sequence[Parts] = (), explain: bool = False
    ) -> list[Reading]:
        """Only with `explain` do the readings keep what `evidence` needs."""

    def scores(self, texts: Sequence[Sequence[Reading]]) -> Array:
        """Logits: a row for each text, and a column for each class of the label set."""

    def summaries(self, texts: Sequence[Sequence[Reading]]) -> Array:
        """A vector for each text, near those of similar texts."""

    def evidence(self, text: Sequence[Reading], contrast: Array) -> Array:
        """How much each token adds to the logits, weighted by `contrast`."""


@dataclass(frozen=True, eq=False)
class Classifier:
    """Results have a column for each class of `label_set`. Only `classes` can be predicted."""

    model: Model
    label_set: LabelSet
    classes: tuple[str, ...]
    temperature: float = 1.0

    @property
    def present(self) -> Array:
        return np.array([name in self.classes for name in self.label_set])

    def read(
        self, features: Sequence[Array | None], topics: Sequence[Array | None] | None = None
    ) -> list[list[Reading]]:
        """Read encoded texts. One that is None has no readings. A linear head needs `topics`."""
        found = iter(read_encoded(self.model, [text for text in features if text is not None]))
        texts = [[] if text is None else next(found) for text in features]
        if topics is None or not self.model.topical:
            return texts
        return [
            [*text, topic_reading(topic, 1)] if text and topic is not None else []
            for text, topic in zip(texts, topics, strict=True)
        ]

    def probabilities(self, texts: Sequence[Sequence[Reading]]) -> Array:
        """Zeros for a text with no readings."""
        chances = np.zeros((len(texts), len(self.label_set)))
        if read := list(filter(None, texts)):
            groups = (read[start : start + _SCORED] for start in range(0, len(read), _SCORED))
            logits = np.vstack(list(map(self.model.scores, groups)), dtype=float) / self.temperature
            chances[list(map(bool, texts))] = softmax(logits, self.present)
        return chances

    def evidence(self, text: Sequence[Reading], label: str) -> Array:
        """How much each token speaks for `label` against the other classes."""
        contrast = self.present / -max(len(self.classes) - 1, 1)
        contrast[self.label_set.index(label)] = 1
        return self.model.evidence(text, contrast)


def read_encoded(model: Model, features: Sequence[Array]) -> list[list[Reading]]:
    """Read texts that are already encoded."""
    groups = [features[start : start + _GROUP] for start in range(0, len(features), _GROUP)]
    with single_threaded_blas():
        return [[text] for group in map_threads(model.read, groups) for text in group]


def read_alone(model: Model, window: Array, parts: Parts) -> dict[int, Reading]:
    """Each clause on its own, for a model whose features know nothing of their neighbours."""
    if not parts:
        return {}
    return dict(zip(parts, model.read([window[part] for part in parts.values()]), strict=True))


def topic_reading(total: Array, length: int) -> Reading:
    return Reading(NOWHERE, NOWHERE, length, total, None, True)


def total_of(text: Sequence[Reading]) -> Array:
    totals = [window.total for window in text if window.total is not None]
    total: Array = np.sum(totals, axis=0) if totals[1:] else totals[0]
    return total


def softmax(logits: Array, present: Array | bool = True) -> Array:
    """Over the last axis. Classes that are not `present` get zero."""
    logits = np.where(present, logits, -np.inf)
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    probabilities: Array = powers / powers.sum(axis=-1, keepdims=True)
    return probabilities
