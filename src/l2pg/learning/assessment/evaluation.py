"""A predictor's results on labelled rows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from l2pg.arrays import Array
from l2pg.data.cells import listed
from l2pg.data.rows import Labelled
from l2pg.encoders.batching import chunks_of, remembering
from l2pg.errors import InputError
from l2pg.learning.assessment.checks import LabelCheck, has_assumed_numbers
from l2pg.models.cascade import Effort
from l2pg.models.metrics import Scores
from l2pg.models.predictor import Predictor, unread_notices
from l2pg.progress import track


@dataclass(frozen=True)
class Mistake:
    row: int
    text: str
    label: str
    prediction: str
    confidence: float
    term: str | None = None


@dataclass(frozen=True)
class Evaluation:
    """`left_out` counts rows of a class that the domain lacks, and `unread` unreadable ones.

    `stages` counts the rows that each stage answered. `mistakes` start with the most confident.
    `baselines` score the same rows by always guessing their `commonest` class and, where the store
    can tell, by what it would say with `no_labels` of this domain.
    """

    classes: tuple[str, ...]
    scores: Scores
    left_out: int
    unread: int
    stages: dict[str, int]
    notices: list[str]
    mistakes: list[Mistake] = field(repr=False)
    baselines: dict[str, Scores] = field(default_factory=dict, repr=False)
    skipped: dict[str, int] = field(default_factory=dict)  # Rows of the file, by the cause.

    @property
    def accuracy(self) -> float:
        return self.scores.accuracy

    @property
    def macro_f1(self) -> float:
        return self.scores.macro_f1

    @property
    def mean_absolute_error(self) -> float | None:
        """Of the predicted rating, if the classes are ratings."""
        return self.scores.mean_absolute_error

    @property
    def ece(self) -> float:
        return self.scores.ece

    @property
    def confusion(self) -> dict[str, dict[str, int]]:
        """Rows by label, then by prediction."""
        cells, index = self.scores.confusion.tolist(), self.scores.label_set.index
        return {a: {b: cells[index(a)][index(b)] for b in self.classes} for a in self.classes}

    def to_json(self) -> dict[str, Any]:
        return self.scores.summary() | {
            "ece": self.ece,
            "left_out": self.left_out,
            "unread": self.unread,
            "stages": self.stages,
            "per_class": self.scores.per_class,
            "confusion": self.confusion,
            "baselines": {name: each.summary() for name, each in self.baselines.items()},
        }


def evaluate(
    predictor: Predictor,
    rows: Labelled,
    effort: Effort,
    trust_labels: bool,
    any_language: bool,
    without_labels: Predictor | None = None,
) -> Evaluation:
    """Stops if numbered classes fit clearly better in another order."""
    label_set, classes = predictor.cascade.label_set, predictor.classes
    both = [predictor, *filter(None, [without_labels])]
    results = track(_results(both, rows, effort, any_language), "Scoring", len(rows.texts))
    found, stages, notes, others = zip(*results, strict=True)
    places = {name: place for place, name in enumerate(label_set)}
    chances, labels = np.array(found), np.array([places.get(label, -1) for label in rows.labels])
    read, unread = chances.any(axis=1), Counter(filter(None, notes))
    if read.any() and not trust_labels and has_assumed_numbers(rows):
        LabelCheck(rows, label_set, labels[read], chances[read]).check_order()
    known = np.isin(rows.labels, classes)
    usable, notices = (
        np.flatnonzero(read & known).tolist(),
        unread_notices(unread, "left out", predictor.cascade),
    )
    if not usable:
        cause = f"No row that can be read has one of this domain's classes: {listed(classes)}."
        raise InputError(" ".join([cause, *notices]))
    if left_out := int((read & ~known).sum()):
        notices.append(f"Rows left out, of a class that the domain lacks: {left_out:,}.")
    guesses = chances.argmax(axis=1)
    mistakes = [
        Mistake(
            rows.row_numbers[i],
            rows.texts[i],
            rows.labels[i],
            label_set[guesses[i]],
            float(chances[i].max()),
            rows.terms[i] if rows.terms else None,
        )
        for i in usable
        if guesses[i] != labels[i]
    ]
    mistakes.sort(key=lambda mistake: -mistake.confidence)
    scores = Scores.of(label_set, chances[usable], labels[usable])
    answered = Counter(stages[i].name for i in usable)
    commonest = np.eye(len(label_set))[[np.bincount(labels[usable]).argmax()] * len(usable)]
    baselines = {"commonest": Scores.of(label_set, commonest, labels[usable])}
    if without_labels and (guessed := np.array(others)[usable]).any(axis=1).all():
        baselines["no_labels"] = Scores.of(label_set, guessed, labels[usable])
    blank = Counter({"a blank text": rows.blank_texts, "a blank label": rows.blank_labels})
    skipped = dict(blank + rows.skipped)
    return Evaluation(
        classes,
        scores,
        left_out,
        unread.total(),
        dict(answered),
        notices,
        mistakes,
        baselines,
        skipped,
    )


def _results(
    predictors: Sequence[Predictor], rows: Labelled, effort: Effort, any_language: bool
) -> Iterator[tuple[Array, Any, str | None, Array]]:
    """The first predictor's probabilities, stage and note, and the last one's probabilities.

    They share each run of the encoder. Readings are large, so each is let go at once.
    """
    for span in chunks_of(rows.texts):
        texts, terms, runner = rows.texts[span], rows.terms and rows.terms[span], remembering()
        results = [
            each.score(texts, effort, any_language, None, runner, terms) for each in predictors
        ]
        for found in zip(*results, strict=True):
            yield found[0].probabilities, found[0].stage, found[0].note, found[-1].probabilities
