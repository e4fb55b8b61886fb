"""Notice labels that run against what is already known, before they are learned or scored.

The numbers were chosen by simulation on development rows of Sentences-10 and Mix-16.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from l2pg.arrays import Array
from l2pg.data.cells import NUMBER
from l2pg.data.labels import NEGATIVE, NEUTRAL, POSITIVE, LabelSet
from l2pg.data.rows import Labelled
from l2pg.errors import InputError, option

SAMPLE = 500  # Rows enough to tell.

# All of these are differences of log-probabilities.
_MOST = 5.0  # That one row can count for.
_LEAST_SPREAD = 1.5  # Of rows within a class. A few rows cannot show it.
_LEAST_GAIN = 0.2  # From another order, for each class that it moves.
# Real mistakes seldom exceed these on average. Real neutrals often look like clear opinions.
_MISTAKE, _NEUTRAL_MISTAKE = 1.8, 2.7
_SLACK = 0.8  # Allowed beyond those, times the root of the number of rows.

_STANDARD_ERRORS = 2.0
_FEW_CORRECTIONS = 7  # So many may all be of the most confident mistakes.
_LEAST_AGREEMENT = 0.25  # A file that agrees less than this may be one of corrections.
_MISSED, _NEUTRAL_MISSED = 0.3, 0.5  # The share of a class's rows that a domain gets wrong.
_CORRECTED = np.array([[0], [0.5], [0.97]])  # Shares of corrections that a sound file may have.
_RAREST = 0.15  # The least share that a class is taken to have, even a new one.
_BLIND = 0.1  # The share of rows for which a domain's probabilities mean nothing.


@dataclass(frozen=True, eq=False)
class LabelCheck:
    """Some of the `rows`' labels, beside the probabilities that the store gives their texts."""

    rows: Labelled
    label_set: LabelSet
    labels: Array
    chances: Array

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
        excess = (margins - np.where(neutral, _NEUTRAL_MISTAKE, _MISTAKE))[against].sum()
        spoiled = against.sum() > _FEW_CORRECTIONS and (
            excess > _SLACK * max(len(against), 30) ** 0.5 or self._filled_down(against, counts)
        )
        if len(set(self.labels)) > 1 and (spoiled or 1 - against.mean() >= _LEAST_AGREEMENT):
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
        share = max(weighed[label] / weighed.sum(), _RAREST * min(1, 3 / len(counts)))
        odds = _BLIND + (1 - _BLIND) * self.chances[:, label] / share
        missed = _NEUTRAL_MISSED if self.label_set[label] == NEUTRAL else _MISSED
        picked = 1 - _CORRECTED + _CORRECTED * against / missed
        return bool(np.log(odds * picked).sum(axis=1).max() < 0)

    def _support(self, labels: Array) -> Array:
        """How far each label lies below the likeliest class: zero or less."""
        ratios = self.chances[np.arange(len(labels)), labels] / self.chances.max(axis=1)
        support: Array = np.log(np.maximum(ratios, np.exp(-_MOST)))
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
        error = np.sqrt(sum(max(each.var(), _LEAST_SPREAD**2) / len(each) for each in moved))
        clear = _STANDARD_ERRORS * error + _LEAST_GAIN * len(moved)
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
