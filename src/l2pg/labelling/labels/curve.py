"""The running score, the learning curve, and whether more labels would pay."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from l2pg.arrays import Array
from l2pg.chance import sign_test
from l2pg.data.labels import LabelSet
from l2pg.models.metrics import Scores

Advice = Literal["too early", "go on", "paying", "enough", "none needed"]

_LEAST_SCORED = 5  # Random rows. With fewer, the interval is all there is to see.
# The advice to stop. These were chosen on Sentences-10's training rows.
_TELLING = 56  # Random rows. With fewer, a slow rise cannot be told from none,
_TELLING_IF_GOOD = 30  # unless there is little left to gain:
_GOOD = 0.8  # the accuracy is surely above this.
_GAIN = 0.02  # Doubling the labels has gained less than this,
_CHANGED = 0.1  # and has changed no more than this share of the answers.
_MOSTLY = 0.6
_CHANCE = 0.1  # A gain is called one if luck would give it less often.


class Step(NamedTuple):
    """The model after so many `labels`, and its `chances` for each of the random rows."""

    labels: int
    chances: Array


@dataclass(frozen=True)
class Point:
    """An accuracy on the random rows, with its 95% interval."""

    labels: int
    accuracy: float
    low: float
    high: float


@dataclass(frozen=True)
class Progress:
    """Every point of the `curve` is `scored` on the same random rows, which none has learned."""

    advice: Advice = "too early"
    scored: int = 0
    curve: list[Point] = field(default_factory=list)


def milestones(labels: int) -> list[int]:
    """The numbers of labels, up to this one, at which the model is learned again."""
    found = [0]
    while (later := found[-1] + 10 * (1 + found[-1] // 50)) <= labels:
        found.append(later)
    return found


def assess(steps: Sequence[Step], classes: tuple[str, ...], truth: Array) -> Progress:
    """`truth` has the random rows' labels, and each step a column for each of the `classes`."""
    if len(truth) < _LEAST_SCORED or not steps:
        return Progress()
    curve = []
    for step in steps:
        scores = Scores.of(LabelSet(classes), step.chances, truth)
        curve.append(Point(step.labels, scores.accuracy, *scores.accuracy_interval))
    return Progress(_advise(steps, curve, truth), len(truth), curve)


def _advise(steps: Sequence[Step], curve: Sequence[Point], truth: Array) -> Advice:
    """Compare the latest model with the one that had half of its labels."""
    labels, now = steps[-1].labels, steps[-1].chances.argmax(axis=1)

    def since(step: Step) -> tuple[int, int, float]:
        """The rows that have come right, those that have gone wrong, and the share that changed."""
        then = step.chances.argmax(axis=1)
        changed = then != now
        wins, losses = ((changed & (each == truth)).sum() for each in (now, then))
        return int(wins), int(losses), float(changed.mean())

    earlier = [step for step in steps[:-1] if 2 * step.labels <= labels]
    # If most labels went to random rows, the model has stood still for want of any to learn.
    if not earlier or len(truth) > _MOSTLY * labels:
        return "go on"
    wins, losses, changed = since(earlier[-1])
    if wins > losses and sign_test(wins, losses) < _CHANCE:
        return "paying"
    settled = wins - losses < _GAIN * len(truth) and changed <= _CHANGED
    if not settled or len(truth) < (_TELLING_IF_GOOD if curve[-1].low >= _GOOD else _TELLING):
        return "go on"
    wins, losses, changed = since(steps[0])
    unmoved = wins <= losses and (curve[0].low >= _GOOD or changed <= _CHANGED / 2)
    return "none needed" if unmoved and not steps[0].labels else "enough"
