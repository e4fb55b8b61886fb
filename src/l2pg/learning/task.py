"""What one method is given to learn: a domain's rows, as one encoder read them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from l2pg.arrays import Array
from l2pg.data.labels import SENTIMENT, LabelSet
from l2pg.models.topics import unit


@dataclass(frozen=True, eq=False)
class Task:
    """Encoded texts, and labels as indices into `label_set`.

    `development` lists the rows that a data set reserves for early stopping, if it does.
    `anchors` are public texts on which added rows must not change the domain's answers.
    A `public` task holds the starter's texts. For own labels, `topics` has a vector for each row.
    """

    name: str
    features: Sequence[Array] = field(repr=False)
    labels: Array
    private: bool = False
    development: Array | None = None
    anchors: "Task | None" = None
    label_set: LabelSet = SENTIMENT
    public: bool = False
    topics: Array | None = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def counts(self) -> tuple[int, ...]:
        return tuple(np.bincount(self.labels, minlength=len(self.label_set)).tolist())

    def mean_vectors(self) -> Array:
        """The mean of each text's token vectors, at length one."""
        return unit(np.stack([text.sum(axis=0, dtype=np.float32) for text in self.features]))

    def take(self, rows: Array) -> "Task":
        features = [self.features[i] for i in rows]
        topics = None if self.topics is None else self.topics[rows]
        return replace(
            self, features=features, labels=self.labels[rows], development=None, topics=topics
        )

    def split(self, share: float, seed: int) -> tuple[Array, Array]:
        return split_rows(self.labels, share, seed)


def split_rows(labels: Array, share: float, seed: int) -> tuple[Array, Array]:
    """Rows to keep and rows to hold out. Every class keeps at least one row."""
    random = np.random.default_rng(seed)
    held = np.zeros(len(labels), dtype=bool)
    for label in np.unique(labels):
        rows = random.permutation(np.flatnonzero(labels == label))
        held[rows[: min(round(share * len(rows)), len(rows) - 1)]] = True
    return np.flatnonzero(~held), np.flatnonzero(held)


def classes_first(labels: Array, order: Array) -> Array:
    """The rows in that order, but one of each class first, so that any sample has them all."""
    firsts = np.unique(labels[order], return_index=True)[1]
    return np.concatenate([order[firsts], np.delete(order, firsts)])


def fixed_order(texts: Sequence[str], labels: Array) -> Array:
    """A shuffle that depends on the rows alone, so that the order of a file cannot matter."""
    keys = [hashlib.blake2b(text.encode(), digest_size=8).digest() for text in texts]
    return classes_first(labels, np.lexsort([labels, np.frombuffer(b"".join(keys), ">u8")]))


def draw_rows(labels: Array, seed: int) -> Array:
    """All rows at random, from which any number can be taken from the front."""
    return classes_first(labels, np.random.default_rng(seed).permutation(len(labels)))
