"""All that a report knows about one question's answers, before it is put into words or charts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

import numpy as np

from l2pg.arrays import Array
from l2pg.reports.breakdowns import Breakdown, Outcome
from l2pg.reports.changes import Comparison, Record, tallies_of
from l2pg.reports.impact import Measure
from l2pg.reports.questions import Asks
from l2pg.reports.ratings import NetPromoter
from l2pg.reports.reading import Reviews
from l2pg.reports.shares import Share
from l2pg.reports.stars import Stars
from l2pg.reports.summaries import LEAST_REVIEWS, Summary
from l2pg.reports.tones import Tones
from l2pg.reports.trust import Trust


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """`labels` give each row's place in `tones.classes`, or -1 if it has no class.

    `complains` marks the unhappy rows, or the answers that ask for something, and `copies` those
    that repeat an earlier one. `unread` counts rows by their note. `themes` stand in the order of
    what to fix first. Where the classes have no tones, `subjects` sums up each, commonest first.
    `comparisons` is the number of tests made between groups and between periods.
    """

    reviews: Reviews
    asks: Asks
    tones: Tones
    model: str
    labels: Array
    confidence: Array
    complains: Array
    copies: Array
    non_answers: int
    unread: dict[str, int]
    shares: dict[str, Share]
    trust: Trust
    themes: list[Summary]
    subjects: list[Summary]
    measure: Measure | None
    stars: Stars | None
    barred: frozenset[str] = frozenset()
    groups: list[Breakdown] = field(default_factory=list)
    periods: Breakdown | None = None
    comparisons: int = 0
    since: list[Comparison] = field(default_factory=list)

    @property
    def rows(self) -> int:
        return len(self.labels)

    @property
    def noun(self) -> str:
        """What one row is called."""
        return "answer" if self.reviews.question else "review"

    @cached_property
    def read(self) -> int:
        return sum(share.count for share in self.shares.values())

    @property
    def blank(self) -> int:
        return self.rows - self.read - self.non_answers - sum(self.unread.values())

    @property
    def corrected(self) -> bool:
        return self.trust.confusion is not None

    @property
    def mean_rating(self) -> float:
        ratings = self.tones.ratings or {}
        return sum(number * self.shares[name].share for name, number in ratings.items())

    @cached_property
    def net_promoter(self) -> NetPromoter | None:
        return next((each.score() for each in self.reviews.ratings if each.net_promoter), None)

    @cached_property
    def span(self) -> tuple[date, date] | None:
        days = list(filter(None, self.reviews.dates))
        return (min(days), max(days)) if days else None

    @cached_property
    def faults(self) -> list[Summary]:
        return [theme for theme in self.themes if theme.is_faulted]

    @cached_property
    def praise(self) -> list[Summary]:
        praised = [theme for theme in self.themes if theme.is_praised]
        return sorted(praised, key=lambda theme: -len(theme.praise.rows))

    @property
    def priorities(self) -> list[Summary]:
        """What the report opens with."""
        if not self.tones:
            return [each for each in self.subjects if each.others.evidence >= LEAST_REVIEWS]
        return self.praise if self.asks == "praise" else self.faults

    @property
    def by_impact(self) -> bool:
        """Whether the order is that of impact. If no impact is clear, it is that of volume."""
        return any(theme.impact and theme.impact.is_clear for theme in self.faults)

    @cached_property
    def uncoded(self) -> Array:
        """The rows that complain and are in no theme, surest first."""
        left = self.complains.copy()
        for theme in self.themes:
            left[theme.rows] = False
        rows = np.flatnonzero(left)
        surest: Array = rows[np.argsort(-self.confidence[rows], kind="stable")]
        return surest

    @cached_property
    def overall(self) -> list[Outcome]:
        """The complaining rows, or else each of the client's own labels."""
        if not self.tones:
            return [
                self._outcome(f"reviews labelled “{s.name}”", s.rows, s.name, f"label {s.name}")
                for s in self.subjects
            ]
        name = f"{self.tones.say(self.tones.bad)} {self.noun}s"
        name = "answers that ask for something" if self.asks == "faults" else name
        heading = name[0].upper() + name[1:]
        return [self._outcome(name, np.flatnonzero(self.complains), heading, "complaints", False)]

    @cached_property
    def of_themes(self) -> dict[Summary, Outcome]:
        return {theme: self._theme_outcome(theme) for theme in self.themes}

    @cached_property
    def of_ratings(self) -> list[Outcome]:
        return [outcome for ratings in self.reviews.ratings for outcome in ratings.outcomes()]

    @property
    def outcomes(self) -> list[Outcome]:
        """What is compared with an earlier report."""
        return [*self.overall, *self.of_ratings, *self.of_themes.values()]

    @cached_property
    def compared(self) -> list[Outcome]:
        """What is compared between groups and between periods."""
        themes = self.priorities if self.tones else ()
        return [*self.overall, *self.of_ratings, *(self.of_themes[theme] for theme in themes)]

    @cached_property
    def record(self) -> Record:
        tallies = tallies_of(self.outcomes, self.copies)
        return Record(1, self.reviews.question, self.model, self.span, tallies)

    def is_proposed(self, outcome: Outcome) -> bool:
        return any(theme.proposed and own is outcome for theme, own in self.of_themes.items())

    def label(self, position: int) -> str | None:
        return self.tones.classes[place] if (place := self.labels[position]) >= 0 else None

    def _theme_outcome(self, theme: Summary) -> Outcome:
        if not self.tones:
            kind, rows, good = "mentions of", theme.rows, None
        elif self.asks == "praise":
            kind, rows, good = "compliments on", theme.praise.rows, True
        else:
            kind, rows, good = "complaints about", theme.complaints.rows, False
        name, key = f"{kind} “{theme.name}”", f"{kind} {theme.rule}"
        return self._outcome(name, rows, theme.name, key, good, self._marked(theme.rows))

    def _outcome(
        self,
        name: str,
        rows: Array,
        heading: str,
        key: str,
        good: bool | None = None,
        mentions: Array | None = None,
    ) -> Outcome:
        hits, known = self._marked(rows), self.labels >= 0
        return Outcome(name, hits, known, heading, key, good, True, mentions)

    def _marked(self, rows: Array) -> Array:
        marks = np.zeros(self.rows, bool)
        marks[rows] = True
        return marks


def total(counts: Mapping[str, int], classes: Sequence[str]) -> int:
    return sum(counts[name] for name in classes)
