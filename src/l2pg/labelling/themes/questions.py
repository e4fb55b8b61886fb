"""Which review to ask about next."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from l2pg.arrays import Array
from l2pg.labelling.themes.reviews import Reviews
from l2pg.labelling.themes.work import SKIP, USER, Answer
from l2pg.models.picking import RANDOM_EVERY
from l2pg.models.themes import Themes
from l2pg.tables.table import RANDOM

# These were chosen on the development rows of five coded sets.
_EVEN = 1.0  # The strength at which a match is as likely wrong as right.
_CANDIDATES, _IN_DOUBT = 100, 400  # Reviews that may be asked about, and those that it should help.
_PENALTY = 0.12  # The precision of the prior on each of a rule's weights.
_WEIGHT = 0.2  # The precision of one answer.
_BIAS = 0.7  # The feature that all clauses share.


class Question(NamedTuple):
    """A clause, as a row of the table."""

    row: int
    random: bool


class Questions:
    """One in three is a match drawn at random, for the precision. The others teach the rule.

    Of the reviews that it is least sure of, each is the one whose answer would most narrow its
    doubt about the others (Cohn, Ghahramani and Jordan 1996).
    """

    def __init__(self, rule: Themes, reviews: Reviews, strengths: Array, highest: Array) -> None:
        self._rule, self._reviews, self._strengths = rule, reviews, strengths
        first = reviews.firsts == np.arange(len(highest))
        askable = np.flatnonzero(first & (reviews.stands_for > 0) & np.isfinite(highest))
        # The order depends on the texts alone, so a changed rule's new matches take their turn.
        matches = askable[highest[askable] > 0].tolist()
        self._drawn = sorted(matches, key=lambda position: reviews.keys[position][::-1])
        self._unsure = askable[np.argsort(np.abs(highest[askable] - _EVEN), stable=True)].tolist()
        doubted = self._unsure[:_IN_DOUBT]
        self._points = self._features(doubted)
        self._doubt = 0.25 / np.cosh((highest[doubted] - _EVEN) / 2) ** 2

    def next(self, answers: Sequence[Answer], checking: bool = False) -> Question | None:
        """These `answers` may be newer than the rule, so that no key waits for it.

        While the user is `checking` the theme, every question is a random one.
        """
        reviews, judged = self._reviews, [each for each in answers if each.judges]
        known = [n for n in map(reviews.position_of, judged) if n is not None]
        asked = {*known, *(reviews.position_of(each) for each in answers if each.answer == SKIP)}
        offered = [each.picked == RANDOM for each in judged if each.picked != USER]
        if checking or RANDOM_EVERY * (sum(offered) + 1) <= len(offered) + 1:
            for position in self._drawn:
                if position not in asked:
                    return Question(reviews.best(position, self._strengths), True)
        places = [place for place, n in enumerate(self._unsure) if n not in asked][:_CANDIDATES]
        if not places:
            return None
        near = [place for place in places if place < _IN_DOUBT]
        place = near[self._telling(near, known)] if near else places[0]
        return Question(reviews.best(self._unsure[place], self._strengths), False)

    def _telling(self, places: list[int], known: list[int]) -> int:
        """As for a Gaussian process with a linear kernel, given the reviews that are `known`."""
        candidates, seen = self._points[places], self._features(known)
        noise = _PENALTY / _WEIGHT * np.eye(len(seen))
        gains = np.linalg.solve(seen @ seen.T + noise, seen @ candidates.T)
        unexplained = (candidates - gains.T @ seen).astype(np.float32)
        variances = (unexplained * candidates).sum(axis=1) + _PENALTY / self._doubt[places]
        return int(((unexplained @ self._points.T) ** 2 @ self._doubt / variances).argmax())

    def _features(self, positions: list[int]) -> Array:
        rows = [self._reviews.best(position, self._strengths) for position in positions]
        points = self._rule.points(self._reviews.table.take(rows))
        return np.pad(points, [(0, 0), (0, 1)], constant_values=_BIAS)
