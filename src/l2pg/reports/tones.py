"""Which of a domain's classes are bad news, and which good."""

from dataclasses import dataclass

import numpy as np

from l2pg.arrays import Array
from l2pg.data.labels import NEGATIVE, POSITIVE, LabelSet


@dataclass(frozen=True)
class Tones:
    """Labels such as a bank's subjects have neither tone, and then this is false.

    `classes` run from bad to good. `ratings` gives their numbers, if they are ratings.
    """

    classes: tuple[str, ...]
    bad: tuple[str, ...] = ()
    good: tuple[str, ...] = ()
    ratings: dict[str, float] | None = None

    def __bool__(self) -> bool:
        return bool(self.bad)

    @classmethod
    def of(cls, label_set: LabelSet, classes: tuple[str, ...]) -> "Tones":
        """Of those `classes` of the label set that the domain has learned."""
        order, bad, good = (
            tuple(name for name in names if name in classes)
            for names in (label_set.order, label_set.unhappy, label_set.happy)
        )
        numbers = dict(zip(label_set, label_set.ratings or (), strict=False))
        return cls(order, bad, good, {name: numbers[name] for name in order} if numbers else None)

    def among(self, labels: Array, classes: tuple[str, ...]) -> Array:
        """Which `labels`, as places in `self.classes`, are of these classes."""
        return np.isin(labels, [self.classes.index(name) for name in classes])

    def say(self, classes: tuple[str, ...]) -> str:
        """`bad` or `good` as an adjective: "negative", or "unhappy (1 to 2)"."""
        if self.ratings:
            span = " to ".join(dict.fromkeys([classes[0], classes[-1]]))
            return f"{'unhappy' if classes == self.bad else 'happy'} ({span})"
        return " or ".join(
            name if name in (NEGATIVE, POSITIVE) else f"“{name}”" for name in classes
        )
