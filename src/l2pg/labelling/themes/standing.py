"""Where one theme stands after its answers: its reviews, and its precision."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from l2pg.chance import wilson
from l2pg.data.labels import NEGATIVE
from l2pg.labelling.themes.questions import Questions
from l2pg.labelling.themes.reviews import TONES, Reviews
from l2pg.labelling.themes.work import LEARNED, MOVED, USER, YES, Answer, Work
from l2pg.models.mentions import find_opinions
from l2pg.models.themes import Themes
from l2pg.tables.table import RANDOM
from l2pg.themes import teach

_LEAST_CHECKED = 3  # With fewer random answers, the interval is all there is to see.
_FOLDS = 16  # Up to so many random answers, each is left out on its own.
_HEAD_START = 5  # A rule that nobody has corrected is worth about so many answers.


class Match(NamedTuple):
    """The clause in which a review speaks of the theme."""

    row: int
    tone: str


@dataclass(frozen=True)
class Precision:
    """The `share` of a theme's reviews that are right, and its 95% interval."""

    share: float
    low: float
    high: float
    checked: int

    @classmethod
    def of(cls, right: Sequence[bool]) -> "Precision":
        """With so few answers, Wilson's interval needs its correction for continuity."""
        hits, count = sum(right), len(right)
        low, high = wilson(max(hits - 0.5, 0), count)[0], wilson(min(hits + 0.5, count), count)[1]
        return cls(hits / count, low, high, count)


def taught(themes: Themes, name: str, reviews: Reviews, answers: Iterable[Answer]) -> Themes:
    """An answer is for the whole review, unless it is a yes to a clause that the user chose."""
    clauses, whole = dict[int, bool](), dict[int, bool]()
    for each in answers:
        position = reviews.position_of(each)
        if each.judges and each.note != LEARNED and position is not None:
            chosen = each.picked == USER or each.note == MOVED
            if each.answer == YES and chosen and (row := reviews.row_of(each)) is not None:
                clauses[row] = True
            else:
                whole[position] = each.answer == YES
    if not (clauses or whole):
        return themes
    return teach(themes, name, reviews.table, clauses=clauses, reviews=whole)


class Standing:
    """`start` has just this theme. A review that the user has judged keeps that judgement."""

    def __init__(self, start: Themes, reviews: Reviews, answers: Sequence[Answer]) -> None:
        [self.name] = start.names
        self.start, self.reviews, self.answers = start, reviews, answers
        self.rule = taught(start, self.name, reviews, answers)
        self.strengths = reviews.strengths(self.rule)
        self.highest = reviews.table.highest(self.strengths)
        self.questions = Questions(self.rule, reviews, self.strengths, self.highest)
        self.precision: Precision | None = None
        self.checked = False

    @classmethod
    def of(cls, work: Work, name: str, reviews: Reviews, earlier: "Standing | None") -> "Standing":
        """Until it is checked, it shows the precision of the `earlier` one."""
        standing = cls(work.themes.only([name]), reviews, work.about(name))
        standing.precision = earlier.precision if earlier else None
        return standing

    def is_for(self, work: Work, reviews: Reviews) -> bool:
        same_rule = work.themes.fingerprint(self.name) == self.start.fingerprint(self.name)
        return same_rule and self.reviews is reviews and self.answers == work.about(self.name)

    @property
    def weight(self) -> tuple[int, int]:
        """It sorts the themes with the most complaints first."""
        return -self.tones[NEGATIVE], -sum(self.tones.values())

    @cached_property
    def tones(self) -> dict[str, int]:
        """How many of the file's rows speak of the theme in each tone."""
        return {
            tone: self.reviews.count([n for n, each in self.matches.items() if each.tone == tone])
            for tone in TONES
        }

    @cached_property
    def worth(self) -> float:
        """The mistakes that the rule expects to make, over the answers that it has had."""
        mistakes = self.reviews.stands_for @ (0.5 - 0.5 * np.tanh(np.abs(self.highest) / 2))
        judged = sum(each.judges and each.note != LEARNED for each in self.answers)
        return float(mistakes) / (_HEAD_START + judged + max(r.rows for r in self.start.rules))

    def check(self) -> None:
        """Find the `precision`. Each random answer is scored by a rule that has not learned it."""
        reviews, right = self.reviews, list[bool]()
        random = [
            (each, position)
            for each in self.answers
            if each.judges and each.picked == RANDOM and each.note != LEARNED
            if (position := reviews.position_of(each)) is not None
        ]
        for fold in range(_FOLDS if len(random) >= _LEAST_CHECKED else 0):
            if held := dict(random[fold::_FOLDS]):
                others = [each for each in self.answers if each not in held]
                rule = taught(self.start, self.name, reviews, others)
                found = reviews.table.highest(reviews.strengths(rule)) > 0
                right += [each.answer == YES for each, n in held.items() if found[n]]
        self.precision = Precision.of(right) if len(right) >= _LEAST_CHECKED else None
        self.checked = True

    @cached_property
    def matches(self) -> dict[int, Match]:
        """By the review's position, the surest first."""
        reviews = self.reviews
        table, strengths = reviews.table, self.strengths[:, None]
        opinions = find_opinions(self.rule, table, reviews.label_set, strengths)
        matches = {
            each.position: Match(
                reviews.row_at(each.position, each.start), reviews.tone(each.label)
            )
            for each in sorted(opinions, key=lambda each: -each.strength)
        }
        for each in self.answers:
            if each.judges and (position := reviews.position_of(each)) is not None:
                for copy in np.flatnonzero(reviews.firsts == position).tolist():
                    if each.answer != YES:
                        matches.pop(copy, None)
                    elif copy not in matches:
                        row = reviews.best(copy, self.strengths)
                        matches[copy] = Match(row, reviews.tone(reviews.label_of(row)))
        return matches
