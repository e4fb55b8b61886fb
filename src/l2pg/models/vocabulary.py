"""Tables with a row for each word hash, and the naive Bayes model that is one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from l2pg.arrays import Array, Tensors
from l2pg.models.classifier import Parts, Reading, read_alone

_BUCKETS = 100


def find_words(vocabulary: Array, hashes: Array) -> tuple[Array, Array]:
    """Each hash's row in a sorted vocabulary, and whether it is there at all."""
    rows = np.searchsorted(vocabulary, hashes)
    known = rows < len(vocabulary)
    known[known] = vocabulary[rows[known]] == hashes[known]
    return rows, known


def look_up(vocabulary: Array, table: Array, hashes: Array) -> Array:
    """The table's rows for these words; zeros for words never seen."""
    rows, known = find_words(vocabulary, hashes)
    found = np.zeros((len(hashes), table.shape[1]), table.dtype)
    found[known] = table[rows[known]]
    return found


@dataclass(frozen=True, eq=False)
class NaiveBayes:
    """Has a sorted `vocabulary`, `log_likelihood` (words, classes) and `log_prior` (classes)."""

    weights: Tensors
    topical: ClassVar[bool] = False

    def read(
        self, windows: Sequence[Array], parts: Sequence[Parts] = (), explain: bool = False
    ) -> list[Reading]:
        table = self.weights["vocabulary"], self.weights["log_likelihood"]
        return [
            Reading(
                look_up(*table, words),
                words % _BUCKETS,
                len(words),
                parts=read_alone(self, words, parts[i] if parts else {}),
            )
            for i, words in enumerate(windows)
        ]

    def summaries(self, texts: Sequence[Sequence[Reading]]) -> Array:
        """Each text's words, in buckets."""
        words = [np.concatenate([window.places for window in text]) for text in texts]
        return np.stack([np.bincount(each, None, _BUCKETS) / max(len(each), 1) for each in words])

    def scores(self, texts: Sequence[Sequence[Reading]]) -> Array:
        sums = np.stack([_by_word(text).sum(axis=0) for text in texts])
        scores: Array = self.weights["log_prior"] + sums
        return scores

    def evidence(self, text: Sequence[Reading], contrast: Array) -> Array:
        evidence: Array = _by_word(text) @ contrast
        return evidence


def _by_word(text: Sequence[Reading]) -> Array:
    return np.concatenate([window.values for window in text])
