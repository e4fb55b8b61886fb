"""The complaints that are in no theme, grouped by likeness."""

from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np

from l2pg.data.labels import NEGATIVE
from l2pg.labelling.records import StaleError
from l2pg.labelling.themes.reviews import Reviews
from l2pg.labelling.themes.shown import Shown, lines
from l2pg.labelling.themes.standing import Match, Standing
from l2pg.labelling.themes.work import Work
from l2pg.themes import group

_ON_SHOW = 8  # Clauses of each group.


class Leftovers:
    """Each unhappy review that no theme has is there by its plainest complaint."""

    def __init__(self, reviews: Reviews, standings: Sequence[Standing]) -> None:
        left = reviews.unhappy & (reviews.stands_for > 0) & (np.diff(reviews.starts) > 0)
        for standing in standings:
            left[list(standing.matches)] = False
        self._reviews, self._positions, self.count = (
            reviews,
            np.flatnonzero(left),
            reviews.count(left),
        )

    def shown(self, work: Work) -> Shown:
        reviews = self._reviews
        groups = [
            {
                "name": name,
                "count": reviews.count(reviews.table.owners[rows]),
                "clauses": list(
                    lines(reviews, (Match(n, NEGATIVE) for n in rows[:_ON_SHOW]), work, "")
                ),
            }
            for name, rows in self._groups.items()
        ]
        return {"kind": "uncoded", "groups": groups}

    def rows_of(self, name: str, without: Collection[int]) -> tuple[list[int], list[int]]:
        """A group's clauses, and those of them that are on show."""
        if name not in self._groups:
            raise StaleError("Those complaints have been grouped anew. Here they are.")
        rows = self._groups[name]
        every, on_show = ([n for n in each if n not in without] for each in (rows, rows[:_ON_SHOW]))
        return every, on_show

    @cached_property
    def _groups(self) -> dict[str, list[int]]:
        reviews = self._reviews
        rows = [
            reviews.best(position, reviews.complaining) for position in self._positions.tolist()
        ]
        return (
            {name: list(map(int, each)) for name, each in group(reviews.table, rows)}
            if rows
            else {}
        )
