"""The complaints that are in no theme, grouped by likeness."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from l2pg.data.labels import NEGATIVE
from l2pg.labelling.records import StaleError
from l2pg.labelling.themes.reviews import Reviews
from l2pg.labelling.themes.shown import Shown, lines
from l2pg.labelling.themes.standing import Match, Standing
from l2pg.labelling.themes.work import Work
from l2pg.themes import group

_ON_SHOW = 60  # Clauses of each group.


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

    def rows_of(self, name: str) -> list[int]:
        if name not in self._groups:
            raise StaleError("Those complaints have been grouped anew. Here they are.")
        return self._groups[name]

    @cached_property
    def _groups(self) -> dict[str, list[int]]:
        """Those that are in no group come last, with no name."""
        reviews = self._reviews
        rows = [reviews.best(n, reviews.complaining) for n in self._positions.tolist()]
        groups = dict(group(reviews.table, rows)) if rows else {}
        others = sorted(set(rows).difference(*groups.values()))
        return groups | ({"": others} if others else {})
