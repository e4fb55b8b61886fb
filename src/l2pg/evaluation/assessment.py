"""Measure a domain while its rows still exist: one held-out split, then learn from all rows."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from l2pg.arrays import Array
from l2pg.evaluation.calibration import fit_temperature
from l2pg.evaluation.metrics import Scores, class_probabilities
from l2pg.methods import Memory, Method, Task

MIN_ROWS = 20
CALIBRATION_ROWS = 100
_HELD_SHARE = 0.2
_MAX_HELD = 2000
_TELLING_ROWS = 30  # With fewer held out, only a significant difference is called.
_DOUBT = 0.2  # A label looks wrong when it gets less probability than this.
_MAX_DOUBTED = 5000  # Rows checked for wrong labels, beyond the held-out ones.


@dataclass(frozen=True)
class Assessment:
    """`scores` is what the store keeps. `doubted` holds positions of rows, worst first.

    `scores` has `labels` (how many the domain had), a `verdict`, and a summary for each case
    that applies: `no_labels`, `before` (an addition), `alone` and `transfer`.
    """

    scores: dict[str, Any]
    doubted: list[int] = field(default_factory=list)


def learn_and_assess(method: Method, memory: Memory, task: Task) -> tuple[Memory, Assessment]:
    counts = memory.counts_after(task)
    learned = method.learn(memory, task)
    kept, held = _split(task, method.seed_for("held out"))
    if len(task) < MIN_ROWS or not len(held):
        return learned, Assessment({"labels": sum(counts), "verdict": "too few rows"})

    adding = task.name in memory.domains
    part, unseen = task.take(kept), task.take(held)
    trial = method.learn(memory, part)
    cases = {
        "before" if adding else "no_labels": memory.before(task),
        "alone": method.alone(memory, part),
        "transfer": trial.classifier(trial.domains[task.name]),
    }
    judges = {case: classifier for case, classifier in cases.items() if classifier}
    chances = {case: class_probabilities(judge, unseen.features) for case, judge in judges.items()}
    scores = {case: Scores.of(p, unseen.labels).summary() for case, p in chances.items()}
    verdict = _verdict(chances, unseen.labels, bool(trial.domains[task.name].borrowed_from))

    # Added rows are often the hard cases, so they would make a poor sample to calibrate on.
    if len(task) >= CALIBRATION_ROWS and not adding:
        domain = learned.domains[task.name]
        temperature = fit_temperature(chances["transfer"], unseen.labels, domain.temperature)
        learned = learned.with_domain(task.name, replace(domain, temperature=temperature))
        judges["transfer"] = replace(judges["transfer"], temperature=temperature)

    # The trial has partly memorised its training rows, so a judge that never saw them joins it.
    checked = np.union1d(held, np.random.default_rng(0).permutation(kept)[:_MAX_DOUBTED])
    rows = task.take(checked)
    panel = [judges[case] for case in ("transfer", "no_labels") if case in judges]
    support = np.mean([class_probabilities(judge, rows.features) for judge in panel], axis=0)
    support = support[np.arange(len(rows)), rows.labels]
    doubted = [int(checked[i]) for i in np.argsort(support) if support[i] < _DOUBT]
    return learned, Assessment({"labels": sum(counts), "verdict": verdict, **scores}, doubted)


def _split(task: Task, seed: int) -> tuple[Array, Array]:
    """A held-out row whose text is also trained on would flatter the scores, so it moves over."""
    kept, held = task.split(min(_HELD_SHARE, _MAX_HELD / len(task)), seed)
    trained = {hash(task.features[row].tobytes()) for row in kept}
    repeated = np.array([hash(task.features[row].tobytes()) in trained for row in held], bool)
    return np.union1d(kept, held[repeated]), held[~repeated]


def _verdict(chances: dict[str, Array], labels: Array, borrowed: bool) -> str:
    """A sign test on the rows where transfer and learning alone disagree."""
    from scipy.stats import binomtest

    if not borrowed or "alone" not in chances:
        return "no comparison"
    transfer, alone = (chances[case].argmax(axis=1) == labels for case in ("transfer", "alone"))
    wins, losses = int((transfer & ~alone).sum()), int((alone & ~transfer).sum())
    if wins != losses and binomtest(wins, wins + losses).pvalue < 0.05:
        return "helped" if wins > losses else "did not help"
    if len(labels) < _TELLING_ROWS:
        return "too few rows"
    return "within noise" if wins > losses else "did not help"
