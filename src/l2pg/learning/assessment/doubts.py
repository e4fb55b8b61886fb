"""Which labels look wrong."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from l2pg.arrays import Array
from l2pg.data.labels import SENTIMENT, LabelSet
from l2pg.learning.settings import Settings


class Doubt(NamedTuple):
    """The row at `position` has a label that looks wrong. The class at `likelier` fits better."""

    position: int
    likelier: int


def doubted(
    panel: Sequence[Array],
    labels: Array,
    label_set: LabelSet,
    known: Collection[int],
    settings: Settings,
) -> list[Doubt]:
    """The worst first. Of a class that it does not yet know, a model has no view.

    A model has partly memorised its rows, so the `panel` should also have the chances from one
    that never saw them. With many classes even a right label gets little, so the bar falls.
    """
    chances = np.mean(panel, axis=0)
    read = chances.any(axis=1)
    if label_set == SENTIMENT:  # Here that one is good, and a geometric mean lets it object.
        chances = np.exp(np.log(np.add(panel, settings.doubt_floor)).mean(axis=0))
        chances /= chances.sum(axis=1, keepdims=True)
    likeliest, support = chances.argmax(axis=1), chances[np.arange(len(labels)), labels]
    wrong = (support < settings.doubt * min(1, 3 / max(len(known), 1))) & read
    wrong &= np.isin(labels, list(known))
    if label_set != SENTIMENT:
        wrong &= chances.max(axis=1) > 0.5
    if label_set.ratings:  # People differ by a star all the time.
        wrong &= np.abs(likeliest - labels) > min(1, len(label_set) - 2)
    return [Doubt(int(i), int(likeliest[i])) for i in np.argsort(support, stable=True) if wrong[i]]
