"""Measure a domain while its rows still exist, by a trial that has learned only some of them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from l2pg.arrays import Array
from l2pg.chance import LEVEL, sign_test
from l2pg.learning.assessment.baselines import better_alone, cascade_before, cascade_without
from l2pg.learning.assessment.doubts import Doubt, doubted
from l2pg.learning.calibration import fit_temperature
from l2pg.learning.lesson import Lesson
from l2pg.learning.settings import Settings, derive_seed
from l2pg.learning.snapshot import Domain, Snapshot
from l2pg.learning.task import split_rows
from l2pg.models.cascade import Answers, Cascade
from l2pg.models.metrics import Scores

HURT = "hurt"


@dataclass(frozen=True)
class Assessment:
    """`scores` is what the store keeps. `doubted` starts with the worst.

    `scores` has `labels` (how many the domain had), a `verdict`, whether the held-out rows were
    a `random` sample, how many of them each of the `stages` answered, and a summary for each case
    that applies: `no_labels`, `before` (an addition), `alone` and `transfer`, which is the
    classifier that was kept. If borrowing hurt, the one that borrowed is `rejected`.
    """

    scores: dict[str, Any]
    doubted: list[Doubt] = field(default_factory=list)


class Trial(NamedTuple):
    """The `snapshot` that learned a lesson's `kept` rows, and its domain when learned `alone`."""

    snapshot: Snapshot
    alone: Domain | None
    kept: Array
    held: Array
    rejected: Cascade | None = None


def split_lesson(lesson: Lesson, adding: bool, settings: Settings) -> tuple[Array, Array] | None:
    """The rows to keep and those to hold out, if they are enough.

    A picker's random rows pool with those of earlier rounds, so even a few are worth scoring.
    """
    if len(lesson) < settings.scored_rows and not (adding and lesson.random is not None):
        return None
    if lesson.kind.terms != "required" or lesson.random is not None:
        kept, held = hold_out(lesson.texts, lesson.labels, settings, lesson.random)
    else:  # A sentence's aspects stay together, or few with several would be left to score.
        firsts = np.sort(np.unique(np.array(lesson.texts, object), return_index=True)[1])
        _, some = hold_out([lesson.texts[row] for row in firsts], lesson.labels[firsts], settings)
        unseen = {lesson.texts[row] for row in firsts[some]}
        marks = np.array([text in unseen for text in lesson.texts])
        kept, held = np.flatnonzero(~marks), np.flatnonzero(marks)
    return (kept, held) if len(kept) and len(held) else None


def hold_out(
    texts: list[str], labels: Array, settings: Settings, random: Array | None = None
) -> tuple[Array, Array]:
    """A held-out row whose text is also trained on would flatter the scores, so it moves over.

    A picker chooses hard rows, so where it marked those that it drew at `random`, only they count.
    """
    if random is None or random.all():
        share = min(settings.held_share, settings.most_held / len(labels))
        kept, held = split_rows(labels, share, derive_seed(0, "held out"))
    else:
        held = np.flatnonzero(random)[: min(len(labels) // 2, settings.most_held)]
        kept = np.setdiff1d(np.arange(len(labels)), held)
        if len(set(labels[kept])) < 2:  # Nothing could be learned from one class.
            firsts = np.unique(labels, return_index=True)[1]
            kept, held = np.union1d(kept, firsts), np.setdiff1d(held, firsts)
    plain = [" ".join(text.casefold().split()) for text in texts]
    trained = {plain[row] for row in kept}
    repeated = np.array([plain[row] in trained for row in held], bool)
    return np.union1d(kept, held[repeated]), held[~repeated]


def borrowing_hurts(trial: Trial, lesson: Lesson, settings: Settings) -> bool:
    """Whether the domain alone is clearly right more often, on the held-out rows."""
    domain, unseen = trial.snapshot.domains[lesson.name], lesson.take(trial.held)
    if not (trial.alone and _borrowed(domain)):
        return False
    alone, borrowed = (unseen.answers(trial.snapshot.cascade(d))[0] for d in (trial.alone, domain))
    return sign_test(*_contest(alone, borrowed, unseen)) < settings.hurt


def temperatures(trial: Trial, lesson: Lesson, settings: Settings) -> dict[str, float]:
    """For each of the trial's encoders that has rows enough to be calibrated."""
    found, unseen = {}, lesson.take(trial.held)
    for stage in trial.snapshot.cascade(trial.snapshot.domains[lesson.name]).stages:
        if len(lesson.tasks[stage.name]) >= settings.calibration_rows:
            chances = unseen.score(stage, np.arange(len(unseen)))
            if (read := chances.any(axis=1)).any():
                targets = np.eye(len(lesson.label_set))[unseen.labels[read]]
                current = stage.classifier.temperature
                found[stage.name] = fit_temperature(chances[read], targets, current, settings)
    return found


def assess(before: Snapshot, trial: Trial, lesson: Lesson, settings: Settings) -> Assessment:
    """`before` is the store that had not learned the lesson."""
    name, after = lesson.name, trial.snapshot
    adding, marked, domain = name in before.domains, lesson.random is not None, after.domains[name]
    cases = {
        "before" if adding else "no_labels": cascade_before(before, lesson),
        **({"no_labels": cascade_without(before, name)} if adding and marked else {}),
        "alone": trial.alone and after.cascade(trial.alone),
        "transfer": after.cascade(domain),
        "rejected": trial.rejected,
    }
    judges = {case: cascade for case, cascade in cases.items() if cascade}
    part, unseen = lesson.take(trial.kept), lesson.take(trial.held)
    answers = {case: unseen.answers(judge) for case, judge in judges.items()}
    chances = {case: each.probabilities for case, each in answers.items()}
    if "alone" in chances and domain.borrowed_from and not adding:
        chances["alone"] = better_alone(chances["alone"], part, unseen, settings)
    scores: dict[str, Any] = {
        "labels": sum(domain.counts) + len(unseen),
        "verdict": HURT if trial.rejected else verdict(chances, unseen, domain, settings),
        "random": marked or not adding,
        "stages": _by_stage(answers["transfer"], judges["transfer"]),
    }
    for case, found in chances.items():
        scores[case] = Scores.of(lesson.label_set, found, unseen.labels).summary()

    seen = trial.kept[: settings.doubted_rows]
    rows = np.concatenate([trial.held, seen])
    panel = [
        np.concatenate([chances[case], lesson.take(seen).answers(judges[case]).probabilities])
        for case in ("transfer", "no_labels")
        if case in judges
    ]
    known = np.flatnonzero(domain.counts).tolist()
    doubts = doubted(panel, lesson.labels[rows], lesson.label_set, known, settings)
    return Assessment(scores, [Doubt(int(rows[place]), likelier) for place, likelier in doubts])


def verdict(chances: dict[str, Array], unseen: Lesson, domain: Domain, settings: Settings) -> str:
    """A two-sided sign test on the rows where transfer and learning alone disagree."""
    if not _borrowed(domain) or "alone" not in chances:
        return "no comparison"
    wins, losses = _contest(chances["transfer"], chances["alone"], unseen)
    if 2 * sign_test(max(wins, losses), min(wins, losses)) < LEVEL:
        return "helped" if wins > losses else "did not help"
    if len(unseen) < settings.telling_rows:
        return "too few rows"
    return "within noise" if wins > losses else "did not help"


def stored_scores(
    earlier: Mapping[str, Any], new: Mapping[str, Any], lesson: Lesson
) -> Mapping[str, Any]:
    """What a domain keeps after more rows. A picker's random rows pool with earlier random ones."""
    if lesson.random is None or not (earlier.get("random") and new.get("random")):
        # After a small addition, the earlier scores still say more than the new ones.
        return max(new, earlier, key=_held_out_rows)
    pooled = {key: value for key, value in new.items() if key != "before"}
    pooled["stages"] = dict(Counter(earlier.get("stages")) + Counter(new["stages"]))
    for case in {"no_labels", "alone", "transfer"} & earlier.keys() & new.keys():
        first, second = (Scores.of_summary(lesson.label_set, each[case]) for each in (earlier, new))
        pooled[case] = (first + second).summary()
    return pooled


def _held_out_rows(scores: Mapping[str, Any]) -> int:
    return max((scores[k]["rows"] for k in ("alone", "transfer") if k in scores), default=0)


def _borrowed(domain: Domain) -> bool:
    return bool(domain.borrowed_from) and not domain.stands_alone


def _contest(one: Array, other: Array, unseen: Lesson) -> tuple[int, int]:
    """How many rows only the one gets right, and how many only the other."""
    first, second = (each.argmax(axis=1) == unseen.labels for each in (one, other))
    return int((first & ~second).sum()), int((second & ~first).sum())


def _by_stage(answers: Answers, cascade: Cascade) -> dict[str, int]:
    return dict(Counter(cascade.stages[i].name for i in np.sort(answers.stages) if i >= 0))
