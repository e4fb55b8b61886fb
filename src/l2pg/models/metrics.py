"""Scores of predictions against labels."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from l2pg.arrays import Array
from l2pg.chance import wilson
from l2pg.data.labels import LabelSet

BINS = 10


@dataclass(frozen=True, eq=False)
class Scores:
    """Two tables of sums, from which every score follows, and which pool by adding.

    `confusion[true, predicted]` follows `label_set`. `bins[i]` holds the rows, the summed
    confidence and the right answers in the i-th tenth of confidence.
    """

    label_set: LabelSet
    confusion: Array
    bins: Array

    @classmethod
    def of(cls, label_set: LabelSet, probabilities: Array, labels: Array) -> "Scores":
        """`probabilities` has a column for each class of `label_set`, which `labels` index."""
        predicted, confidence = probabilities.argmax(axis=1), probabilities.max(axis=1)
        confusion = np.zeros((len(label_set), len(label_set)), dtype=int)
        np.add.at(confusion, (labels, predicted), 1)
        where = np.minimum(confidence * BINS, BINS - 1).astype(int)
        sums = [np.bincount(where, w, BINS) for w in (None, confidence, predicted == labels)]
        return cls(label_set, confusion, np.stack(sums, axis=1))

    @classmethod
    def of_summary(cls, label_set: LabelSet, summary: Mapping[str, Any]) -> "Scores":
        """Undo `summary`, which keeps no confidences."""
        cells = summary["confusion"]
        confusion = [[cells.get(a, {}).get(b, 0) for b in label_set] for a in label_set]
        return cls(label_set, np.array(confusion), np.zeros((BINS, 3)))

    def __add__(self, other: "Scores") -> "Scores":
        return Scores(self.label_set, self.confusion + other.confusion, self.bins + other.bins)

    @property
    def rows(self) -> int:
        return int(self.confusion.sum())

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / self.rows)

    @property
    def accuracy_interval(self) -> tuple[float, float]:
        """Wilson's 95% interval."""
        return wilson(int(self.confusion.trace()), self.rows)

    @property
    def per_class(self) -> dict[str, dict[str, float]]:
        """Precision, recall, F1 and rows, for each class that is a label or a prediction."""
        right, true = self.confusion.diagonal().tolist(), self.confusion.sum(axis=1).tolist()
        guessed = self.confusion.sum(axis=0).tolist()
        return {
            name: {
                "precision": right[i] / max(guessed[i], 1),
                "recall": right[i] / max(true[i], 1),
                "f1": 2 * right[i] / (true[i] + guessed[i]),
                "rows": true[i],
            }
            for i, name in enumerate(self.label_set)
            if true[i] or guessed[i]
        }

    @property
    def macro_f1(self) -> float:
        """The mean F1 of the classes that occur among the labels."""
        return float(np.mean([row["f1"] for row in self.per_class.values() if row["rows"]]))

    @property
    def macro_f1_interval(self) -> tuple[float, float]:
        """A seeded Bayesian bootstrap's 95% interval.

        Its prior of half a row for each class and outcome keeps a few rows without an error
        from looking certain.
        """
        present = self.confusion.sum(axis=1) > 0
        prior = np.outer(present, present) / (2 * max(present.sum() - 1, 1))
        np.fill_diagonal(prior, present / 2)
        prior *= min(1, 3 / present.sum())  # With many classes, it would outweigh the rows.
        count = min(1000, 4_000_000 // prior.size)  # Hundreds of classes would fill the memory.
        draws = np.random.default_rng(0).gamma(self.confusion + prior, size=(count, *prior.shape))
        right, spread = draws.diagonal(axis1=1, axis2=2), draws.sum(axis=1) + draws.sum(axis=2)
        scores = (2 * right[:, present] / spread[:, present]).mean(axis=1)
        low, high = np.percentile(scores, [2.5, 97.5])
        return min(float(low), self.macro_f1), max(float(high), self.macro_f1)

    @property
    def ece(self) -> float:
        """Expected calibration error."""
        return float(np.abs(self.bins[:, 1] - self.bins[:, 2]).sum() / self.rows)

    @property
    def mean_absolute_error(self) -> float | None:
        """How far the predicted rating lies from the true one, if the classes are ratings."""
        if not (ratings := self.label_set.ratings):
            return None
        return float(
            (self.confusion * np.abs(np.subtract.outer(ratings, ratings))).sum() / self.rows
        )

    def summary(self) -> dict[str, Any]:
        """The scores as JSON. Its `confusion` goes by true class, then by prediction."""
        names, error = self.label_set, self.mean_absolute_error
        confusion: dict[str, dict[str, int]] = {}
        for true, guess in np.argwhere(self.confusion).tolist():
            confusion.setdefault(names[true], {})[names[guess]] = int(self.confusion[true, guess])
        return {
            "rows": self.rows,
            "accuracy": self.accuracy,
            "accuracy_interval": list(self.accuracy_interval),
            "macro_f1": self.macro_f1,
            "macro_f1_interval": list(self.macro_f1_interval),
            **({} if error is None else {"mean_absolute_error": error}),
            "confusion": confusion,
        }
