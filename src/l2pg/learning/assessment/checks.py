"""Notice labels that run against what is already known, before they are learned or scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations

import numpy as np

from l2pg.arrays import Array
from l2pg.data.cells import NUMBER
from l2pg.data.labels import NEGATIVE, NEUTRAL, POSITIVE, LabelSet
from l2pg.data.rows import Labelled
from l2pg.errors import InputError, option
from l2pg.learning.lesson import Lesson
from l2pg.learning.settings import Settings
from l2pg.learning.snapshot import Domain, Snapshot


def check_labels(snapshot: Snapshot, lesson: Lesson, rows: Labelled, settings: Settings) -> None:
    """A private domain never judges another's labels, since a refusal would tell about it."""
    sample = lesson.take(np.arange(min(len(lesson), settings.checked_rows)))  # It is shuffled.
    judges = [earlier := snapshot.domains.get(lesson.name)]
    if not lesson.kind.own_classes:  # What own labels mean, only their own domain knows.
        lenders = [each for name, each in snapshot.domains.items() if name in snapshot.lenders()]
        judges += [snapshot.general, *lenders[-1:]]
    readable = [
        each for each in judges if each and each.fits and each.fits.keys() <= set(sample.features)
    ]
    if not readable:
        return

    def knows(judge: Domain) -> Array:
        return np.isin(lesson.label_set.names, judge.label_set.with_rows(judge.counts))

    # The first that knows the most of these classes: a domain has no view of one that is new to it.
    judge = max(readable, key=lambda each: knows(each)[np.unique(sample.labels)].sum())
    chances = sample.answers(snapshot.cascade(replace(judge, distilled=None))).probabilities
    judged = chances.any(axis=1) & (knows(judge)[sample.labels] if earlier else True)
    if judged.any():
        check = LabelCheck(rows, sample.label_set, sample.labels[judged], chances[judged], settings)
        if earlier:
            check.check_addition(earlier.counts)
        else:
            check.check_order()


@dataclass(frozen=True, eq=False)
class LabelCheck:
    """Some of the `rows`' labels, beside the probabilities that the store gives their texts."""

    rows: Labelled
    label_set: LabelSet
    labels: Array
    chances: Array
    settings: Settings = field(default_factory=Settings)

    def check_order(self) -> None:
        """Stop if the classes fit clearly better in another order.

        Numbers whose meaning was only assumed may come in any order. Other labels can only be
        the wrong way round.
        """
        gains = [(*self._gain(order), order) for order in self._orders()]
        if not any(gain > clear for gain, clear, _ in gains):
            return
        *_, best = max(gains, key=lambda each: each[0])
        renamed = dict(zip(self.label_set, (self.label_set[i] for i in best), strict=True))
        raise InputError(
            f"The labels run against what the store knows. As they were read, "
            f"{self._agreeing(self.labels)} of {len(self.labels)} rows checked agree with it, and "
            f"with {option('label_map', _label_map(self.rows, renamed))}, "
            f"{self._agreeing(best[self.labels])} would. Give that if it is what the labels "
            f"mean. If they were read rightly, confirm them with {option('trust_labels', True)}."
        )

    def check_addition(self, counts: Sequence[int]) -> None:
        """Corrections contradict their domain by nature, but mostly where it was unsure.

        `counts` are the domain's labels so far, by class.
        """
        margins = -self._support(self.labels)
        against = margins > 0
        neutral = np.array(self.label_set)[self.labels] == NEUTRAL
        neutral |= self.rows.mapping.own  # Own classes are often as easily confused.
        excess = (
            margins - np.where(neutral, self.settings.neutral_margin, self.settings.mistake_margin)
        )[against].sum()
        spoiled = against.sum() > self.settings.few_corrections and (
            excess > self.settings.margin_slack * max(len(against), 30) ** 0.5
            or self._filled_down(against, counts)
        )
        if len(set(self.labels)) > 1 and (
            spoiled or 1 - against.mean() >= self.settings.least_agreement
        ):
            self.check_order()
        if spoiled:
            raise InputError(
                f"The labels run against what the domain knows: it gives another class to "
                f"{against.sum()} of {len(against)} rows checked, and is surer of that than of "
                "its usual mistakes. Look for a column that was filled down, shifted or sorted "
                f"on its own. If the labels are right, confirm them with "
                f"{option('trust_labels', True)}."
            )

    def _filled_down(self, against: Array, counts: Sequence[int]) -> bool:
        """Whether rows that share one label are likelier a mixed lot than truly of that class.

        By Bayes' rule, a text is `p(class | text) / p(class)` times as likely within the class.
        """
        label = self.labels[0]
        if (self.labels != label).any() or against.all():  # Only corrections never agree.
            return False
        weighed = np.sqrt(counts)  # As training weighed the classes.
        share = max(weighed[label] / weighed.sum(), self.settings.rarest * min(1, 3 / len(counts)))
        odds = self.settings.blind + (1 - self.settings.blind) * self.chances[:, label] / share
        missed = (
            self.settings.neutral_missed
            if self.label_set[label] == NEUTRAL
            else self.settings.missed
        )
        corrected = np.array(self.settings.corrected)[:, None]
        picked = 1 - corrected + corrected * against / missed
        return bool(np.log(odds * picked).sum(axis=1).max() < 0)

    def _support(self, labels: Array) -> Array:
        """How far each label lies below the likeliest class: zero or less."""
        ratios = self.chances[np.arange(len(labels)), labels] / self.chances.max(axis=1)
        support: Array = np.log(np.maximum(ratios, np.exp(-self.settings.most_margin)))
        return support

    def _agreeing(self, labels: Array) -> int:
        return int((self.chances.argmax(axis=1) == labels).sum())

    def _orders(self) -> list[Array]:
        if self.rows.mapping.own:
            return []
        groups = [np.flatnonzero(np.isin(self.label_set, (NEGATIVE, POSITIVE)))]
        if _numbers_classes(self.rows):
            groups.append(np.unique(self.labels))
        orders = []
        for movable in groups:
            for chosen in permutations(movable):
                orders.append(np.arange(len(self.label_set)))
                orders[-1][movable] = chosen
        return orders

    def _gain(self, order: Array) -> tuple[float, float]:
        """How much better this order fits, and from what gain that would be clear.

        Every class weighs the same, so the store's leaning towards some classes cancels out,
        and so do the shares of the classes in the file.
        """
        gains = self._support(order[self.labels]) - self._support(self.labels)
        moved = [gains[self.labels == each] for each in set(self.labels) if order[each] != each]
        error = np.sqrt(
            sum(max(each.var(), self.settings.least_spread**2) / len(each) for each in moved)
        )
        clear = self.settings.order_errors * error
        return float(sum(each.mean() for each in moved)), float(clear)


def has_assumed_numbers(rows: Labelled) -> bool:
    """Whether only custom says what the labels mean: no label map did, and nor did the file."""
    return rows.assumed and any(map(NUMBER.fullmatch, set(rows.values)))


def _numbers_classes(rows: Labelled) -> bool:
    """Whether each class is one bare number, as in 0/1/2, and not a span of a rating scale."""
    classes = [name for value, name in rows.mapping.classes.items() if NUMBER.fullmatch(value)]
    return has_assumed_numbers(rows) and len(classes) == len(set(classes))


def _label_map(rows: Labelled, renamed: Mapping[str, str]) -> str:
    """The whole scale, so that the domain remembers it, and any class that is given by name."""
    named = {name: name for name in renamed if name in rows.values}
    return ",".join(
        f"{key}={renamed[name]}" for key, name in (named | rows.mapping.classes).items()
    )
