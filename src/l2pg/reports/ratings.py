"""The reviewers' own ratings: what they measure, and the Net Promoter score."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from l2pg.arrays import Array
from l2pg.chance import Z
from l2pg.data.labels import NEGATIVE, NEUTRAL, POSITIVE, SENTIMENT
from l2pg.reports.breakdowns import Outcome
from l2pg.reports.impact import Measure
from l2pg.tables import names

_NET = {NEGATIVE: -100, NEUTRAL: 0, POSITIVE: 100}


class NetPromoter(NamedTuple):
    """The share of promoters less that of detractors, in points, with its 95% interval."""

    score: float
    interval: tuple[float, float]
    promoters: int
    passives: int
    detractors: int


@dataclass(frozen=True, eq=False)
class Ratings:
    """Each row's rating as written and as a sentiment class. Both are "" where it has none."""

    column: str
    values: list[str]
    classes: list[str]
    net_promoter: bool = False

    @cached_property
    def scale(self) -> dict[str, str]:
        """The class of each value that occurs, from the worst to the best."""
        classes = dict(zip(self.values, self.classes, strict=True))
        classes.pop("", None)
        order = sorted(classes, key=lambda v: (SENTIMENT.index(classes[v]), _number(v) or 0))
        return {value: classes[value] for value in order}

    @property
    def where(self) -> str:
        """Names the column, unless it is simply called the ratings."""
        return "" if names.only(names.words(self.column), names.RATING) else f" in “{self.column}”"

    def measure(self) -> Measure:
        """The mean rating if the values are numbers that rise, and otherwise a share."""
        numbers = {value: n for value in self.scale if (n := _number(value)) is not None}
        rising = all(a <= b for a, b in pairwise(numbers.values()))
        if self.net_promoter:
            name, scores = "the Net Promoter score", self._by_class(_NET)
        elif len(numbers) == len(self.scale) and rising and max(numbers.values()) > 2:
            values = np.array([numbers.get(value, np.nan) for value in self.values])
            return Measure("the mean rating", values, points=False)
        else:
            name = f"the share of {self._kind(POSITIVE)}"
            scores = self._by_class({NEGATIVE: 0, NEUTRAL: 0, POSITIVE: 100})
        return Measure(name, scores, points=True)

    def outcomes(self) -> list[Outcome]:
        """With only two classes, the low ratings would say no more than the high ones."""
        classes = np.array(self.classes)
        tones = (POSITIVE, NEGATIVE) if NEUTRAL in self.scale.values() else (POSITIVE,)
        return [
            Outcome(
                name := self._kind(tone),
                classes == tone,
                classes != "",
                heading=name[0].upper() + name[1:].removesuffix(f" in “{self.column}”"),
                key=f"{tone} ratings in {self.column}",
                good=tone == POSITIVE,
            )
            for tone in tones
        ]

    def score(self) -> NetPromoter:
        """The interval is the adjusted Wald (3, T) of Rocks (2016)."""
        counts = Counter(self.classes)
        up, level, down = counts[POSITIVE], counts[NEUTRAL], counts[NEGATIVE]
        rows = up + level + down + 3
        middle = (up - down) / rows
        margin = Z * math.sqrt(((up + down + 1.5) / rows - middle**2) / rows)
        ends = 100 * max(middle - margin, -1), 100 * min(middle + margin, 1)
        return NetPromoter(100 * (up - down) / (rows - 3), ends, up, level, down)

    def _by_class(self, scores: dict[str, int]) -> Array:
        return np.array([scores.get(name, np.nan) for name in self.classes], float)

    def _kind(self, tone: str) -> str:
        if self.net_promoter:
            return "promoters" if tone == POSITIVE else "detractors"
        values = [value for value, name in self.scale.items() if name == tone]
        if len(values) == 1 and (_number(values[0]) is None or set(self.scale) <= {"0", "1"}):
            return f"“{values[0]}” answers in “{self.column}”"
        return f"{'high' if tone == POSITIVE else 'low'} ratings{self.where}"


def _number(value: str) -> float | None:
    number = re.match(r"-?\d+(\.\d+)?", value)
    return float(number[0]) if number else None
