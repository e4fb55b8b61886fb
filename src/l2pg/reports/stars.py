"""Stars against words: the reviews whose text disagrees with their own rating."""

from dataclasses import dataclass, field

import numpy as np

from l2pg.arrays import Array
from l2pg.data.labels import NEGATIVE, POSITIVE
from l2pg.reports.breakdowns import Part, split
from l2pg.reports.ratings import Ratings
from l2pg.reports.tones import Tones

_MOST_VALUES = 11


@dataclass(frozen=True, eq=False)
class Stars:
    """`parts` go from the best rating to the worst.

    `harsher` holds the positions of high ratings with unhappy words, surest first, and `kinder`
    those of low ratings with happy words. `low` and `high` each count the ratings of that kind
    whose words agree, and all of them.
    """

    column: str
    parts: list[Part]
    harsher: Array = field(repr=False)
    kinder: Array = field(repr=False)
    low: tuple[int, int]
    high: tuple[int, int]


def stars_against_words(ratings: Ratings, labels: Array, confidence: Array, tones: Tones) -> Stars:
    values, names = ratings.values, list(ratings.scale)[::-1]
    if len(names) > _MOST_VALUES:
        values, names = ratings.classes, list(dict.fromkeys(ratings.scale.values()))[::-1]
    rated = np.where(labels >= 0, ratings.classes, "")
    high, low = rated == POSITIVE, rated == NEGATIVE
    bad, good = tones.among(labels, tones.bad), tones.among(labels, tones.good)
    surest = np.argsort(-confidence, kind="stable")
    return Stars(
        ratings.column,
        split(values, names, labels, tones.classes),
        surest[(high & bad)[surest]],
        surest[(low & good)[surest]],
        (int((low & bad).sum()), int(low.sum())),
        (int((high & good).sum()), int(high.sum())),
    )
