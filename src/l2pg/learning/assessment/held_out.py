"""Measure a domain while its rows still exist: one held-out split, then learn from all rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from l2pg.arrays import Array
from l2pg.chance import sign_test
from l2pg.learning.cnn.training import class_weights
from l2pg.learning.kinds.logistic import Problem, Recipe, logits_of, solve
from l2pg.learning.kinds.own_labels import mean_vectors
from l2pg.learning.learner import Learner, learn_lesson, with_room
from l2pg.learning.lesson import Lesson
from l2pg.learning.merge import Merge
from l2pg.learning.settings import derive_seed
from l2pg.learning.snapshot import DEFAULT_METHOD, Domain, Snapshot
from l2pg.learning.task import split_rows
from l2pg.models.cascade import Cascade
from l2pg.models.classifier import softmax
from l2pg.models.linear import FORM
from l2pg.models.metrics import Scores
from l2pg.parallel import map_threads, single_threaded_blas

MIN_ROWS = 20
CALIBRATION_ROWS = 100
_HELD_SHARE = 0.2
_MAX_HELD = 2000
_TELLING_ROWS = 30  # With fewer held out, only a significant difference is called.
_DOUBT = 0.2  # A label looks wrong when it gets less probability than this.
_MAX_DOUBTED = 5000  # Rows checked for wrong labels, beyond the held-out ones.
_PROBE_PENALTY = 0.2
_SPREAD = 0.3  # Of the prior over a temperature's logarithm.


class Doubt(NamedTuple):
    """The row at `position` has a label that looks wrong. The class at `likelier` fits better."""

    position: int
    likelier: int


@dataclass(frozen=True)
class Assessment:
    """`scores` is what the store keeps. `doubted` starts with the worst.

    `scores` has `labels` (how many the domain had), a `verdict`, whether the held-out rows were
    a `random` sample, and a summary for each case that applies: `no_labels`, `before` (an
    addition), `alone` and `transfer`.
    """

    scores: dict[str, Any]
    doubted: list[Doubt] = field(default_factory=list)


def learn_and_assess(
    learner: Learner, snapshot: Snapshot, lesson: Lesson
) -> tuple[Snapshot, Assessment]:
    snapshot = with_room(snapshot, lesson)
    name, learn = lesson.name, partial(learn_lesson, learner, snapshot)
    kept, held = split_lesson(lesson)
    adding, marked = name in snapshot.domains, lesson.random is not None
    # A picker's random rows pool with those of earlier rounds, so even a few are worth scoring.
    if (len(lesson) < MIN_ROWS and not (adding and marked)) or not (len(held) and len(kept)):
        learned = learn(lesson)
        labels = sum(learned.domains[name].counts)
        return learned, Assessment({"labels": labels, "verdict": "too few rows"})

    part, unseen = lesson.take(kept), lesson.take(held)
    learned, trial = map_threads(learn, [lesson, part], None if learner.concurrent else 1)
    # Added rows are often the hard cases, so they would make a poor sample to calibrate on.
    if not adding:
        learned, trial = _calibrated([learned, trial], lesson, unseen)
    cases = {"before" if adding else "no_labels": cascade_before(snapshot, lesson)}
    if adding and marked:
        cases["no_labels"] = cascade_without(snapshot, name)
    cases |= {
        "alone": cascade_alone(learner, trial, part),
        "transfer": trial.cascade(trial.domains[name]),
    }
    judges = {case: cascade for case, cascade in cases.items() if cascade}
    chances = {case: unseen.answers(judge).probabilities for case, judge in judges.items()}
    if "alone" in chances and trial.domains[name].borrowed_from and not adding:
        chances["alone"] = better_alone(chances["alone"], part, unseen)
    scores: dict[str, Any] = {
        "labels": sum(learned.domains[name].counts),
        "verdict": _verdict(chances, unseen.labels, trial.domains[name]),
        "random": marked or not adding,
    }
    for case, found in chances.items():
        scores[case] = Scores.of(lesson.label_set, found, unseen.labels).summary()

    # The trial has partly memorised its training rows, so a judge that never saw them joins it.
    checked = np.concatenate([held, kept[:_MAX_DOUBTED]])
    seen = lesson.take(kept[:_MAX_DOUBTED])
    panel = [
        np.concatenate([chances[case], seen.answers(judges[case]).probabilities])
        for case in ("transfer", "no_labels")
        if case in judges
    ]
    return learned, Assessment(scores, _doubted(np.mean(panel, axis=0), lesson, checked, part))


def _doubted(chances: Array, lesson: Lesson, rows: Array, learned: Lesson) -> list[Doubt]:
    """With many classes even a right label gets little probability, so the bar falls."""
    labels, likeliest = lesson.labels[rows], chances.argmax(axis=1)
    support = chances[np.arange(len(rows)), labels]
    doubt = _DOUBT * min(1, 3 / len(lesson.classes))
    wrong = support < doubt
    if lesson.kind == "labels":
        wrong &= np.isin(labels, learned.labels) & (chances.max(axis=1) > 0.5)
    if lesson.label_set.ratings:  # People differ by a star all the time.
        wrong &= np.abs(likeliest - labels) > 1
    return [Doubt(int(rows[i]), int(likeliest[i])) for i in np.argsort(support) if wrong[i]]


def stored_scores(
    earlier: Mapping[str, Any], new: Mapping[str, Any], lesson: Lesson
) -> Mapping[str, Any]:
    """What a domain keeps after more rows. A picker's random rows pool with earlier random ones."""
    if lesson.random is None or not (earlier.get("random") and new.get("random")):
        # After a small addition, the earlier scores still say more than the new ones.
        return max(new, earlier, key=_held_out_rows)
    pooled = {key: value for key, value in new.items() if key != "before"}
    for case in {"no_labels", "alone", "transfer"} & earlier.keys() & new.keys():
        first, second = (Scores.of_summary(lesson.label_set, each[case]) for each in (earlier, new))
        pooled[case] = (first + second).summary()
    return pooled


def _held_out_rows(scores: Mapping[str, Any]) -> int:
    return max((scores[k]["rows"] for k in ("alone", "transfer") if k in scores), default=0)


def cascade_before(snapshot: Snapshot, lesson: Lesson) -> Cascade | None:
    """What answers for the lesson's domain before it is learned, among the classes it will have."""
    if domain := snapshot.domains.get(lesson.name):
        return snapshot.cascade(replace(domain, distilled=None))
    general = snapshot.general if lesson.kind != "labels" else None
    return snapshot.cascade(general).among(lesson.classes) if general else None


def cascade_without(snapshot: Snapshot, name: str) -> Cascade | None:
    """What would answer for a learned domain if it had given no labels, where that can be known."""
    domain = snapshot.domains[name]
    if snapshot.method != DEFAULT_METHOD or snapshot.predict_only or domain.kind == "labels":
        return None
    others = reduce(Merge().with_general, snapshot.tracks, snapshot.without(name))
    classes = domain.label_set.with_rows(domain.counts)
    return others.cascade(others.general).among(classes) if others.general else None


def cascade_alone(learner: Learner, learned: Snapshot, lesson: Lesson) -> Cascade | None:
    """What the domain's own rows give without any other's, if that can still be known."""
    fits = {
        encoder: fit
        for encoder in learned.domains[lesson.name].fits
        if (fit := learner.alone(learned, encoder, lesson.tasks[encoder]))
    }
    return learned.cascade(Domain(fits, lesson.label_set, kind=lesson.kind)) if fits else None


def better_alone(chances: Array, learned: Lesson, unseen: Lesson) -> Array:
    """These `chances` of learning alone, or a linear probe's if that is more accurate.

    A large network learns little from a few rows, and so would flatter the gain from transfer.
    """
    task, scored = (next(iter(each.tasks.values())) for each in (learned, unseen))
    if (
        learned.kind == "labels"
        or len(scored) < len(unseen)
        or scored.features[0].ndim < 2
        or not len(task)
    ):
        return chances
    counts = np.array(task.counts)
    targets = np.diag(class_weights(counts, 0.5 if len(task) >= 100 else 1))[task.labels]
    problem = Problem({FORM: mean_vectors(task)}, targets, counts > 0, [{}])
    with single_threaded_blas():
        head = solve(problem, Recipe({FORM: 1}, _PROBE_PENALTY))
        logits = logits_of(head, {FORM: mean_vectors(scored)})
    both = chances, softmax(logits, counts > 0)
    return max(both, key=lambda each: np.sum(each.argmax(axis=1) == unseen.labels))


def split_lesson(lesson: Lesson) -> tuple[Array, Array]:
    """A sentence's aspects stay together, or few sentences with several would be left to score."""
    if lesson.kind != "aspects" or lesson.random is not None:
        return hold_out(lesson.texts, lesson.labels, lesson.random)
    firsts = np.array(
        sorted({text: row for row, text in reversed(list(enumerate(lesson.texts)))}.values())
    )
    _, held = hold_out([lesson.texts[row] for row in firsts], lesson.labels[firsts])
    unseen = {lesson.texts[row] for row in firsts[held]}
    marks = np.array([text in unseen for text in lesson.texts])
    return np.flatnonzero(~marks), np.flatnonzero(marks)


def hold_out(texts: list[str], labels: Array, random: Array | None = None) -> tuple[Array, Array]:
    """A held-out row whose text is also trained on would flatter the scores, so it moves over.

    A picker chooses hard rows, so where it marked those that it drew at `random`, only they count.
    """
    if random is None or random.all():
        share = min(_HELD_SHARE, _MAX_HELD / len(labels))
        kept, held = split_rows(labels, share, derive_seed(0, "held out"))
    else:
        held = np.flatnonzero(random)[: min(len(labels) // 2, _MAX_HELD)]
        kept = np.setdiff1d(np.arange(len(labels)), held)
        if len(set(labels[kept])) < 2:  # Nothing could be learned from one class.
            firsts = np.unique(labels, return_index=True)[1]
            kept, held = np.union1d(kept, firsts), np.setdiff1d(held, firsts)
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


def _calibrated(both: list[Snapshot], lesson: Lesson, unseen: Lesson) -> list[Snapshot]:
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
