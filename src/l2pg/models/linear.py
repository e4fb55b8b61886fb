"""The model of a client's own labels: a linear head over three views of a text.

They are its `topic`, from the topic encoder, its `form`, which is the mean of the store's own
token vectors, and its `sentiment`, which is the logits of the merge's CNN. The weights have a
matrix for each view, with a row for each class, and a `bias`. A head that uses the sentiment
holds the CNN's weights too.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from l2pg.arrays import Array, Tensors
from l2pg.models.classifier import NOWHERE, Parts, Reading, total_of
from l2pg.models.cnn import CNN
from l2pg.models.topics import unit

TOPIC, FORM, SENTIMENT = VIEWS = ("topic", "form", "sentiment")


@dataclass(frozen=True, eq=False)
class LinearHead:
    """A text's readings are those of `read`, and then its topical ones."""

    weights: Tensors
    topical: ClassVar[bool] = True

    @cached_property
    def cnn(self) -> CNN | None:
        return CNN(self.weights) if "filters" in self.weights else None

    def read(
        self, windows: Sequence[Array], parts: Sequence[Parts] = (), explain: bool = False
    ) -> list[Reading]:
        found = self.cnn.read(windows, parts, explain) if self.cnn else None
        return [
            self._pooled(found[i] if found else None, window, parts[i] if parts else {}, explain)
            for i, window in enumerate(windows)
        ]

    def scores(self, texts: Sequence[Sequence[Reading]]) -> Array:
        """Text by text, since a matrix product's last bits could depend on the other rows."""
        logits = np.tile(self.weights["bias"], (len(texts), 1))
        for view, vectors in self.views(texts).items():
            logits += np.stack([self.weights[view] @ vector for vector in vectors])
        return logits

    def views(self, texts: Sequence[Sequence[Reading]]) -> dict[str, Array]:
        """For each view, a row for each text."""
        own = [_windows(text, FORM) for text in texts]
        views = {
            TOPIC: unit(np.stack([total_of(_windows(text, TOPIC)) for text in texts])),
            FORM: unit(np.stack(list(map(total_of, own)))),
        }
        return views | {SENTIMENT: centred(self.cnn.scores(own))} if self.cnn else views

    def summaries(self, texts: Sequence[Sequence[Reading]]) -> Array:
        return self.views(texts)[TOPIC]

    def evidence(self, text: Sequence[Reading], contrast: Array) -> Array:
        """A mean's logits are a sum over its tokens. Each token counts by how far it stands out."""
        parts = []
        for view in (FORM, TOPIC):
            windows = _windows(text, view)
            votes = np.concatenate([each.votes for each in windows if each.votes is not None])
            shares = votes @ contrast / max(float(np.linalg.norm(total_of(windows))), 1e-12)
            parts.append(shares - shares.mean())
        if self.cnn:
            towards = centred(contrast @ self.weights[SENTIMENT])
            parts[0] += self.cnn.evidence(_windows(text, FORM), towards)
        return np.concatenate(parts)

    def _pooled(self, found: Reading | None, window: Array, parts: Parts, explain: bool) -> Reading:
        """The CNN's reading, if there is one, with the totals added."""
        vectors = window.astype(np.float32, copy=False)
        clauses = {
            clause: self._pooled(found and found.parts[clause], vectors[part], {}, False)
            for clause, part in parts.items()
        }
        return (found or Reading(NOWHERE, NOWHERE, len(window)))._replace(
            total=vectors.sum(axis=0),
            votes=votes_of(vectors, self.weights[FORM]) if explain else None,
            parts=clauses,
        )


def votes_of(vectors: Array, head: Array) -> Array:
    votes: Array = (vectors @ head.T).astype(np.float16)
    return votes


def centred(logits: Array) -> Array:
    """Only the differences between logits mean anything."""
    differences: Array = logits - logits.mean(axis=-1, keepdims=True)
    return differences


def _windows(text: Sequence[Reading], view: str) -> list[Reading]:
    return [window for window in text if window.topical == (view == TOPIC)]
