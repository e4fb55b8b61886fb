"""The one forward pass, in NumPy, that runs every method's result."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from l2pg.arrays import Array, Tensors
from l2pg.data.labels import SENTIMENT

WIDTHS = (3, 4, 5)
FILTERS = 100  # For each width.
_STRETCH = 2048  # Tokens multiplied at once, which bounds the memory that a long text takes.


@dataclass(frozen=True, eq=False)
class Classifier:
    """Arrays, classes and a calibration temperature.

    The CNN has `filters` (12, 100, dimensions), one slice for each position of each width,
    `filter_bias` (300), `head` (3, 300) and `head_bias` (3). Over word hashes it also has a
    sorted `vocabulary` and its `table`, and perhaps a `table_scale` for each dimension.
    Naive Bayes has `vocabulary`, `log_likelihood` (words, 3) and `log_prior` (3).
    """

    arrays: Tensors
    classes: tuple[str, ...]
    temperature: float = 1.0

    def logits(self, features: Array) -> Array:
        """One text's scores for `classes`, before the temperature."""
        arrays = self.arrays
        if "log_likelihood" in arrays:
            scores = arrays["log_prior"] + self._look_up("log_likelihood", features).sum(axis=0)
        else:
            scores = arrays["head"] @ self._pool(features) + arrays["head_bias"]  # Eq. 4
        logits: Array = scores[self._head_rows].astype(np.float64)
        return logits

    def probabilities(self, features: Array) -> Array:
        return softmax(self.logits(features) / self.temperature)

    def summary(self, features: Array) -> Array:
        """One vector for a text: the pooled filters, or for naive Bayes its words in buckets."""
        if "log_likelihood" in self.arrays:
            return np.bincount(features % FILTERS, minlength=FILTERS) / max(len(features), 1)
        return self._pool(features)

    def evidence(self, features: Array, label: str) -> Array:
        """How much each token speaks for `label` against the other classes."""
        contrast = np.zeros(len(SENTIMENT))
        contrast[self._head_rows] = -1 / (len(self.classes) - 1)
        contrast[SENTIMENT.index(label)] = 1
        if "log_likelihood" in self.arrays:
            by_word: Array = self._look_up("log_likelihood", features) @ contrast
            return by_word
        pooled, starts = self._winners(features)
        widths = np.repeat(WIDTHS, FILTERS)
        shares = (contrast @ self.arrays["head"]) * pooled / widths
        evidence = np.zeros(len(features) + max(WIDTHS))
        for offset in range(max(WIDTHS)):
            np.add.at(evidence, starts + offset, shares * (offset < widths))
        return evidence[: len(features)]

    @property
    def _head_rows(self) -> list[int]:
        return [SENTIMENT.index(name) for name in self.classes]

    def _look_up(self, name: str, hashes: Array) -> Array:
        """The rows of an array for these words; zeros for words never seen."""
        rows, known = find_words(self.arrays["vocabulary"], hashes)
        found = np.zeros((len(hashes), self.arrays[name].shape[1]), self.arrays[name].dtype)
        found[known] = self.arrays[name][rows[known]]
        return found

    def _vectors(self, features: Array) -> Array:
        if "table" not in self.arrays:
            return features.astype(np.float32)
        vectors: Array = self._look_up("table", features) * self.arrays.get("table_scale", 1)
        return vectors

    def _pool(self, features: Array) -> Array:
        """Eq. 3: each filter's largest response."""
        peaks = (each.max(axis=0) for each in self._responses(features))
        return self._activate(reduce(np.maximum, peaks))

    def _winners(self, features: Array) -> tuple[Array, Array]:
        """The same as `_pool`, and where each filter's best window starts."""
        stretches = [(each.max(axis=0), each.argmax(axis=0)) for each in self._responses(features)]
        peaks, starts = map(np.array, zip(*stretches, strict=True))
        best = peaks.argmax(axis=0)
        where = best * _STRETCH + starts[best, np.arange(len(best))]
        return self._activate(peaks.max(axis=0)), where

    def _activate(self, peaks: Array) -> Array:
        """Bias and ReLU keep order, so they can follow the max."""
        pooled: Array = np.maximum(peaks + self.arrays["filter_bias"], 0)
        return pooled

    def _responses(self, features: Array) -> Iterator[Array]:
        """Eq. 1 and 2, a stretch at a time: a row for each window's start, a column per filter."""
        filters = self.arrays["filters"]
        overlap = max(WIDTHS) - 1
        for start in range(0, max(len(features) - overlap, 1), _STRETCH):
            vectors = self._vectors(features[start : start + _STRETCH + overlap])
            if len(vectors) < max(WIDTHS):
                vectors = np.pad(vectors, ((0, max(WIDTHS) - len(vectors)), (0, 0)))
            products = vectors @ filters.reshape(-1, filters.shape[2]).T
            products = products.reshape(len(vectors), -1, FILTERS)
            responses = np.full((len(vectors), len(WIDTHS), FILTERS), -np.inf, np.float32)
            for i, width in enumerate(WIDTHS):
                first, windows = sum(WIDTHS[:i]), len(vectors) - width + 1
                total = products[:windows, first].copy()
                for offset in range(1, width):
                    total += products[offset : offset + windows, first + offset]
                responses[:windows, i] = total
            yield responses.reshape(len(vectors), -1)


def find_words(vocabulary: Array, hashes: Array) -> tuple[Array, Array]:
    """Each hash's row in a sorted vocabulary, and whether it is there at all."""
    rows = np.searchsorted(vocabulary, hashes)
    known = rows < len(vocabulary)
    known[known] = vocabulary[rows[known]] == hashes[known]
    return rows, known


def softmax(logits: Array) -> Array:
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    probabilities: Array = powers / powers.sum(axis=-1, keepdims=True)
    return probabilities
