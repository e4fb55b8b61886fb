"""Tables of word counts, and the naive Bayes model that one defines."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from l2pg.arrays import Array, Tensors
from l2pg.models.vocabulary import find_words


@dataclass(frozen=True, eq=False)
class Counts:
    """A sorted `vocabulary` of hashes, `occurrences` (words, classes) and `documents` (classes).

    Every word occurs at least once, so equal rows give equal arrays however they were batched.
    """

    vocabulary: Array
    occurrences: Array
    documents: Array

    @classmethod
    def of(cls, features: Sequence[Array], labels: Array, width: int) -> "Counts":
        vocabulary, rows = np.unique(_joined(features), return_inverse=True)
        occurrences = np.zeros((len(vocabulary), width), dtype=np.int64)
        np.add.at(occurrences, (rows, np.repeat(labels, [len(text) for text in features])), 1)
        return cls(vocabulary, occurrences, np.bincount(labels, minlength=width))

    @classmethod
    def load(cls, kept: Tensors) -> "Counts":
        return cls(kept["vocabulary"], kept["occurrences"], kept["documents"])

    @classmethod
    def total(cls, tables: Sequence["Counts"], width: int) -> "Counts":
        """The sum of any number of tables of `width` classes, over all their words."""
        # A stable sort merges runs that are sorted already, which `np.unique` would not exploit.
        words = np.sort(_joined([table.vocabulary for table in tables]), kind="stable")
        vocabulary = np.delete(words, np.flatnonzero(words[1:] == words[:-1]))
        occurrences = np.zeros((len(vocabulary), width), dtype=np.int64)
        documents = np.zeros(width, dtype=np.int64)
        for table in tables:
            occurrences[np.searchsorted(vocabulary, table.vocabulary)] += table.occurrences
            documents += table.documents
        return cls(vocabulary, occurrences, documents)

    def __add__(self, other: "Counts") -> "Counts":
        return Counts.total([self, other], len(self.documents))

    def tensors(self) -> Tensors:
        return dict(vars(self))

    def of_classes(self, classes: Array) -> "Counts":
        """The table as if the documents of other classes had never been counted."""
        occurrences = self.occurrences[:, classes]
        used = occurrences.any(axis=1)
        return Counts(self.vocabulary[used], occurrences[used], self.documents[classes])

    def spread(self, values: Array, vocabulary: Array) -> Array:
        """Move `values`, a row per word of this table, to another vocabulary. Gaps are zero."""
        rows, known = find_words(vocabulary, self.vocabulary)
        moved = np.zeros((len(vocabulary), *values.shape[1:]), dtype=values.dtype)
        moved[rows[known]] = values[known]
        return moved

    def normalisers(self, smoothing: float) -> Array:
        """Each class's denominator in eq. 12 of LSC: λ|V| plus the sum of its counts."""
        totals: Array = smoothing * len(self.vocabulary) + self.occurrences.sum(axis=0)
        return totals

    def likelihood(self, smoothing: float) -> Array:
        """P(word | class), eq. 1 of LSC."""
        likelihood: Array = (smoothing + self.occurrences) / self.normalisers(smoothing)
        return likelihood

    def log_prior(self) -> Array:
        smoothed = self.documents + 0.5
        log_prior: Array = np.log(smoothed / smoothed.sum())
        return log_prior


def lead(likelihood: Array) -> Array:
    """How many times as likely each word is in its best class as in the runner-up."""
    if likelihood.shape[1] < 2:
        return np.zeros(len(likelihood))
    ranked = np.sort(likelihood, axis=1)
    ratio: Array = ranked[:, -1] / ranked[:, -2]
    return ratio


def classifier_arrays(
    vocabulary: Array, likelihood: Array, log_prior: Array, classes: Array, width: int
) -> Tensors:
    """What `NaiveBayes` reads. It never uses the columns of absent classes, which stay zero."""
    arrays = {
        "vocabulary": vocabulary,
        "log_likelihood": np.zeros((len(vocabulary), width)),
        "log_prior": np.zeros(width),
    }
    arrays["log_likelihood"][:, classes] = np.log(likelihood)
    arrays["log_prior"][classes] = log_prior
    return arrays


def _joined(hashes: Sequence[Array]) -> Array:
    return np.concatenate([np.empty(0, dtype=np.int64), *hashes])
