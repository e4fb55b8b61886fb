"""A predictor's results on labelled rows."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from l2pg.data.labels import SENTIMENT
from l2pg.errors import InputError
from l2pg.evaluation.metrics import Scores
from l2pg.inference import Prediction, Predictor
from l2pg.progress import track
from l2pg.tables import Labelled

_BATCH = 256


@dataclass(frozen=True)
class Mistake:
    row: int
    text: str
    label: str
    prediction: str
    confidence: float


@dataclass(frozen=True)
class Evaluation:
    """`left_out` counts rows of a class that the domain lacks. `mistakes` start most confident."""

    classes: tuple[str, ...]
    scores: Scores
    left_out: int
    mistakes: list[Mistake] = field(repr=False)

    @property
    def accuracy(self) -> float:
        return self.scores.accuracy

    @property
    def macro_f1(self) -> float:
        return self.scores.macro_f1

    @property
    def ece(self) -> float:
        return self.scores.ece

    @property
    def confusion(self) -> dict[str, dict[str, int]]:
        """Rows by label, then by prediction."""
        cells, index = self.scores.confusion.tolist(), SENTIMENT.index
        return {a: {b: cells[index(a)][index(b)] for b in self.classes} for a in self.classes}

    def to_json(self) -> dict[str, Any]:
        return self.scores.summary() | {
            "ece": self.ece,
            "left_out": self.left_out,
            "per_class": self.scores.per_class,
            "confusion": self.confusion,
        }


def evaluate(predictor: Predictor, rows: Labelled) -> Evaluation:
    usable = [i for i, label in enumerate(rows.labels) if label in predictor.classes]
    if not usable:
        raise InputError(
            f"No row has one of this domain's classes: {', '.join(predictor.classes)}."
        )
    batches = [usable[start : start + _BATCH] for start in range(0, len(usable), _BATCH)]
    predictions: list[Prediction] = []
    for batch in track(batches, "Scoring", len(batches)):
        predictions += predictor.predict([rows.texts[i] for i in batch], any_language=True)
    chances = [[each.probabilities.get(name, 0) for name in SENTIMENT] for each in predictions]
    scores = Scores.of(
        np.array(chances), np.array([SENTIMENT.index(rows.labels[i]) for i in usable])
    )
    mistakes = [
        Mistake(rows.row_numbers[i], rows.texts[i], rows.labels[i], each.label, each.confidence)
        for i, each in zip(usable, predictions, strict=True)
        if each.label and each.confidence and each.label != rows.labels[i]
    ]
    mistakes.sort(key=lambda mistake: -mistake.confidence)
    return Evaluation(predictor.classes, scores, len(rows.labels) - len(usable), mistakes)
