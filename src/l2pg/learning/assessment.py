"""Measure a domain while its rows still exist: one held-out split, then learn from all rows."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from l2pg.arrays import Array
from l2pg.learning.knowledge import Domain, Knowledge
from l2pg.learning.learner import Learner, learn_lesson
from l2pg.learning.lesson import Lesson
from l2pg.learning.settings import derive_seed
from l2pg.learning.task import split_rows
from l2pg.models.cascade import Cascade
from l2pg.models.classifier import softmax
from l2pg.models.metrics import Scores, sign_test
from l2pg.parallel import map_threads

MIN_ROWS = 20
CALIBRATION_ROWS = 100
_HELD_SHARE = 0.2
_MAX_HELD = 2000
_TELLING_ROWS = 30  # With fewer held out, only a significant difference is called.
_DOUBT = 0.2  # A label looks wrong when it gets less probability than this.
_MAX_DOUBTED = 5000  # Rows checked for wrong labels, beyond the held-out ones.
_SPREAD = 0.3  # Of the prior over a temperature's logarithm.


@dataclass(frozen=True)
class Assessment:
    """`scores` is what the store keeps. `doubted` holds positions of rows, worst first.

    `scores` has `labels` (how many the domain had), a `verdict`, and a summary for each case
    that applies: `no_labels`, `before` (an addition), `alone` and `transfer`.
    """

    scores: dict[str, Any]
    doubted: list[int] = field(default_factory=list)


def learn_and_assess(
    learner: Learner, knowledge: Knowledge, lesson: Lesson
) -> tuple[Knowledge, Assessment]:
    name, learn = lesson.name, partial(learn_lesson, learner, knowledge)
    kept, held = hold_out(lesson.texts, lesson.labels)
    if len(lesson) < MIN_ROWS or not len(held):
        learned = learn(lesson)
        labels = sum(learned.domains[name].counts)
        return learned, Assessment({"labels": labels, "verdict": "too few rows"})

    adding, part, unseen = name in knowledge.domains, lesson.take(kept), lesson.take(held)
    learned, trial = map_threads(learn, [lesson, part], None if learner.concurrent else 1)
    # Added rows are often the hard cases, so they would make a poor sample to calibrate on.
    if not adding:
        learned, trial = _calibrated([learned, trial], lesson, unseen)
    cases = {
        "before" if adding else "no_labels": cascade_before(knowledge, lesson),
        "alone": cascade_alone(learner, trial, part),
        "transfer": trial.cascade(trial.domains[name]),
    }
    judges = {case: cascade for case, cascade in cases.items() if cascade}
    chances = {case: unseen.answers(judge).probabilities for case, judge in judges.items()}
    scores = {
        case: Scores.of(lesson.label_set, found, unseen.labels).summary()
        for case, found in chances.items()
    }
    verdict = _verdict(chances, unseen.labels, trial.domains[name])

    # The trial has partly memorised its training rows, so a judge that never saw them joins it.
    checked = np.concatenate([held, kept[:_MAX_DOUBTED]])
    seen = lesson.take(kept[:_MAX_DOUBTED])
    panel = [
        np.concatenate([chances[case], seen.answers(judges[case]).probabilities])
        for case in ("transfer", "no_labels")
        if case in judges
    ]
    support = np.mean(panel, axis=0)[np.arange(len(checked)), lesson.labels[checked]]
    doubted = [int(checked[i]) for i in np.argsort(support) if support[i] < _DOUBT]
    labels = sum(learned.domains[name].counts)
    return learned, Assessment({"labels": labels, "verdict": verdict, **scores}, doubted)


def cascade_before(knowledge: Knowledge, lesson: Lesson) -> Cascade | None:
    """What answers for the lesson's domain before it is learned, among the classes it will have."""
    if domain := knowledge.domains.get(lesson.name):
        return knowledge.cascade(replace(domain, distilled=None))
    general = knowledge.general
    return knowledge.cascade(general).among(lesson.classes) if general else None


def cascade_alone(learner: Learner, learned: Knowledge, lesson: Lesson) -> Cascade | None:
    """What the domain's own rows give without any other's, if that can still be known."""
    fits = {
        encoder: fit
        for encoder in learned.domains[lesson.name].fits
        if (fit := learner.alone(learned, encoder, lesson.tasks[encoder]))
    }
    return learned.cascade(Domain(fits, lesson.label_set)) if fits else None


def hold_out(texts: list[str], labels: Array) -> tuple[Array, Array]:
    """A held-out row whose text is also trained on would flatter the scores, so it moves over."""
    share = min(_HELD_SHARE, _MAX_HELD / len(labels))
    kept, held = split_rows(labels, share, derive_seed(0, "held out"))
    plain = [" ".join(text.casefold().split()) for text in texts]
    trained = {plain[row] for row in kept}
    repeated = np.array([plain[row] in trained for row in held], bool)
    return np.union1d(kept, held[repeated]), held[~repeated]


def fit_temperature(probabilities: Array, targets: Array, current: float) -> float:
    """The likeliest temperature, given held-out `probabilities` made at the `current` one.

    `targets` are the right probabilities. A prior around `current` keeps a few dozen rows from
    swinging it far.
    """
    logits = np.log(np.maximum(probabilities, 1e-300))

    def loss(shift: float) -> float:
        surprise = -np.log(np.maximum(softmax(logits / np.exp(shift)), 1e-12))
        return float((targets * surprise).sum() + shift**2 / (2 * _SPREAD**2))

    # A grid is exact enough.
    return float(current * np.exp(min(np.arange(-1.5, 4, 0.02), key=loss)))


def _calibrated(both: list[Knowledge], lesson: Lesson, unseen: Lesson) -> list[Knowledge]:
    """Fit each stage's temperature with the last of `both`, and set it in both."""
    name, trial = lesson.name, both[-1]
    for stage in trial.cascade(trial.domains[name]).stages:
        chances = unseen.score(stage, np.arange(len(unseen)))
        read = chances.any(axis=1)
        if len(lesson.tasks[stage.name]) < CALIBRATION_ROWS or not read.any():
            continue
        current = stage.classifier.temperature
        targets = np.eye(len(lesson.label_set))[unseen.labels[read]]
        temperature = fit_temperature(chances[read], targets, current)
        both = [
            each.with_fit(
                lesson.tasks[stage.name],
                stage.name,
                replace(each.domains[name].fits[stage.name], temperature=temperature),
            )
            for each in both
        ]
    return both


def _verdict(chances: dict[str, Array], labels: Array, domain: Domain) -> str:
    """A two-sided sign test on the rows where transfer and learning alone disagree."""
    own = all(fit.classifier is fit.contribution for fit in domain.fits.values())
    if own or not domain.borrowed_from or "alone" not in chances:
        return "no comparison"
    transfer, alone = (chances[case].argmax(axis=1) == labels for case in ("transfer", "alone"))
    wins, losses = int((transfer & ~alone).sum()), int((alone & ~transfer).sum())
    if 2 * sign_test(max(wins, losses), min(wins, losses)) < 0.05:
        return "helped" if wins > losses else "did not help"
    if len(labels) < _TELLING_ROWS:
        return "too few rows"
    return "within noise" if wins > losses else "did not help"
