"""Notice labels that run against what is already known, before they are learned or scored."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from l2pg.arrays import Array
from l2pg.data.cells import NUMBER
from l2pg.data.labels import NEGATIVE, POSITIVE, LabelSet
from l2pg.data.mapping import LabelMapping
from l2pg.errors import InputError, option
from l2pg.models.metrics import sign_test

SAMPLE = 500  # Rows enough to tell.
_CHANCE = 0.02
_SURE = 0.07  # A row's label is surely wrong when it gets less probability than this.
_SURE_BY_NATURE = 0.3  # The share of a domain's real mistakes that are so sure.


@dataclass(frozen=True, eq=False)
class Hearing:
    """Some rows' labels, beside the probabilities that the store gives them."""

    label_set: LabelSet
    labels: Array
    chances: Array

    def refuse_other_order(self, mapping: LabelMapping) -> None:
        """Stop if the classes fit clearly better in another order.

        Numbered classes may come in any order. Other labels can only be the wrong way round.
        """
        orders = self._orders(_numbers_classes(mapping))
        guesses = self._guesses()
        best = max(orders, key=lambda order: (order[self.labels] == guesses).sum(), default=None)
        if best is None or not self._clearly_better(best, guesses):
            return
        renamed = dict(zip(self.label_set, (self.label_set[i] for i in best), strict=True))
        raise InputError(
            f"The labels run against what the store knows. As they were read, "
            f"{(self.labels == guesses).sum()} of {len(guesses)} rows checked agree with it, and "
            f"with {option('label_map', _label_map(mapping, renamed))}, "
            f"{(best[self.labels] == guesses).sum()} would. Give that if it is what the labels "
            f"mean. If they were read rightly, confirm them with {option('trust_labels', True)}."
        )

    def is_spoiled(self) -> bool:
        """Whether added rows contradict their domain more surely than corrections would.

        Corrections contradict it by nature, but mostly where it was unsure.
        """
        against, sure = self._contradictions()
        return (
            sure >= max(against / 2, len(self.labels) / 10)
            and sign_test(sure, against - sure, _SURE_BY_NATURE) < _CHANCE
        )

    def spoiled(self) -> InputError:
        return InputError(
            f"The labels run against what the domain knows: it is sure of another class for "
            f"{self._contradictions()[1]} of {len(self.labels)} rows checked. Look for a column "
            "that was filled down, shifted or sorted on its own. If the labels are right, "
            f"confirm them with {option('trust_labels', True)}."
        )

    def _contradictions(self) -> tuple[int, int]:
        given = self.chances[np.arange(len(self.labels)), self.labels]
        return int((given < self.chances.max(axis=1)).sum()), int((given < _SURE).sum())

    def _guesses(self) -> Array:
        """Among the classes that the rows have."""
        present = np.bincount(self.labels, minlength=len(self.label_set)) > 0
        guesses: Array = (self.chances * (present | self._polar())).argmax(axis=1)
        return guesses

    def _polar(self) -> Array:
        return np.isin(self.label_set, (NEGATIVE, POSITIVE))

    def _orders(self, any_order: bool) -> list[Array]:
        movable = self._polar()
        if any_order:
            movable |= np.bincount(self.labels, minlength=len(self.label_set)) > 0
        orders = []
        for chosen in list(permutations(np.flatnonzero(movable)))[1:]:
            orders.append(np.arange(len(self.label_set)))
            orders[-1][movable] = chosen
        return orders

    def _clearly_better(self, order: Array, guesses: Array) -> bool:
        """Twice as often right where the two differ, also if every class weighed the same.

        Otherwise one large class that the store finds hard could pass for another order.
        """
        given, other = self.labels == guesses, order[self.labels] == guesses
        wins, losses = other & ~given, given & ~other
        balanced = 1 / np.bincount(self.labels)[self.labels]
        return bool(
            wins.sum() >= 2 * losses.sum()
            and balanced[wins].sum() >= 2 * balanced[losses].sum()
            and sign_test(int(wins.sum()), int(losses.sum())) < _CHANCE
        )


def _numbers_classes(mapping: LabelMapping) -> bool:
    """Whether each class is one bare number, as in 0/1/2, whose order is only a custom."""
    classes = [name for value, name in mapping.classes.items() if NUMBER.fullmatch(value)]
    return len(classes) == len(set(classes)) > 1


def _label_map(mapping: LabelMapping, renamed: Mapping[str, str]) -> str:
    return ",".join(f"{value}={renamed[name]}" for value, name in mapping.classes.items())
